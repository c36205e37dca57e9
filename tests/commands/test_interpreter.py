"""The interpreter, as a chat bot would call it."""

import pytest

from tracker import Campaign, Refusal
from tracker.commands import Asker, interpret
from tracker.errors import Forbidden


@pytest.fixture
def say(gm):
    with Campaign.open(gm.db) as campaign:
        yield lambda line: interpret(campaign, Asker("Sam"), line)


@pytest.mark.parametrize(
    "line", ["status", "sheet party", "log", "audit ada", "explain 4", "replay", "odds ada", "rules"]
)
def test_an_answer_is_the_terminals_in_words_and_in_json(gm, say, line):
    gm("fright ada ghoul --roll 14")
    answer = say(line)
    assert (answer.json, answer.text + "\n") == (gm.json(line), gm.raw(line).out)


def test_an_event_is_recorded_under_the_askers_name(gm, say):
    assert say("injure ada 3").json["events"] == [4]
    assert gm.json("explain 4")["told"]["author"] == "Sam"


@pytest.mark.parametrize(
    "line", ["export x", "backup x", "character import x", "run x", "audit ada --csv x", "--db x status", "init X", ""]
)
def test_no_line_names_a_file_or_a_database(say, line, tmp_path):
    with pytest.raises(Refusal):
        say(line)
    assert not list(tmp_path.iterdir())


def test_a_refusal_speaks_of_options_as_the_line_did(say):
    with pytest.raises(Refusal, match="with --force"):
        say("character add Ogre --hp 20")


def test_someone_whose_seat_was_not_found_is_not_the_gm(gm):
    with Campaign.open(gm.db) as campaign:
        with pytest.raises(Forbidden, match="no seat"):
            Asker("stranger", seat=campaign.tokens.holding("no such token"))
        assert interpret(campaign, Asker("Sam"), "character add Ghoul --npc").json["events"] == [4]
