"""A player's seat: what it may do, and that it neither learns nor disturbs a secret."""

import json
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.campaigns import Story, a_step_with_a_pool, started, take
from tracker import Campaign, Refusal
from tracker.commands import Asker, interpret
from tracker.commands.interpreter import VOCABULARY, complete
from tracker.errors import Forbidden


@pytest.fixture
def pat(gm):
    gm("character add Abomination --npc", "seat add Pat ada")
    with Campaign.open(gm.db) as campaign:
        asker = Asker(seat=campaign.seats()[0])

        def line(typed):
            return interpret(campaign, asker, typed)

        line.complete = lambda typed: [one.text for one in complete(campaign, asker, typed)]
        yield line


def test_a_player_records_for_their_own_character_under_their_own_name(gm, pat):
    done = pat("spend a 2 qp --note light")
    assert "QP 10 -> 8/10" in done.text and done.json["seal"] is None
    assert gm.json("log --limit 1")["log"][0]["author"] == "Pat"


@pytest.mark.parametrize(
    "line",
    [
        *("spend bram 1 qp", "spend party 1 qp", "heal ada 1", "undo", "wait 1h", "session start", "seat list", "next"),
        *("dispute close 2 no", "rules set dread all", "recap --gm", "explain 2 --ripple", "audit ada --csv x"),
        *(f"spend ada 1 qp {option}" for option in ("--by gm", "--secret", "--at 0", "--after 2", "--DRY-RUN")),
        *(
            "roll ada --mod 9",
            "roll ada --mod 0",
            "strain ada --mod=9",
            "check ada dx --ask",
            "cast ada Might 0 --mod st=9",
        ),
    ],
)
def test_all_else_is_forbidden(gm, pat, line):
    seal = gm("seal")
    with pytest.raises(Forbidden):
        pat(line)
    assert gm("seal") == seal


def test_npcs_do_not_exist_in_names_hints_or_completions(gm, pat):
    with pytest.raises(Refusal, match=r"No character is called 'abomination'.* The characters are Ada, Bram"):
        pat("sheet abomination")
    assert pat.complete("spend a") == ["Ada"]
    assert pat.complete("roll ada --m") == [] and "amend" not in pat("help").text
    refusals = []
    for number in (4, 99):
        with pytest.raises(Refusal) as refused:
            pat(f"dispute open {number} why")
        refusals.append(str(refused.value).replace(f"#{number}", ""))
    assert refusals[0] == refusals[1]


def test_a_player_gets_only_the_players_seal(gm, pat):
    assert pat("seal").text == gm("seal --players") != gm("seal")


def test_a_secret_name_is_neither_shown_nor_lost(gm, pat):
    gm("character rename ada Changeling --secret")
    assert "Changeling" not in pat("spend ada 1 qp").text
    assert gm.pool("Changeling", "qp") == "9/10"
    gm("verify")


def test_secret_rolls_stay_owed(gm, pat):
    gm("fright ada whispers --ask --secret", "fright ada rats --ask --mod 9", "fright ada voices --ask --secret")
    assert len(pat("roll ada").json["events"]) == 1
    with pytest.raises(Refusal, match="No roll is owed"):
        pat("roll ada --roll 9")
    assert gm.character("Ada")["owed"] == {"fright": 2}


def test_a_fugue_drops_only_the_crisis_rolls_that_the_player_knows_of(gm, pat):
    gm("set ada sp --to 1", "lose ada 1 sp --secret")
    secret = gm.character("Ada")["owed"]
    assert secret == {"crisis": 1}
    pat("fugue ada")
    assert gm.character("Ada")["owed"] == secret and "fugue" in gm.character("Ada")["states"]


def test_a_cast_only_repeats_an_open_one_of_the_gms(gm, pat):
    spell = "cast ada Armor 2 --on bram --mod dr=3 --for 1m"
    hidden = gm.event(f"{spell} --secret")
    with pytest.raises(Forbidden):
        pat(spell)
    gm(f"undo {hidden} {hidden + 1}", spell)
    for other in (spell.replace("dr=3", "dr=4"), spell.replace("1m", "1h"), spell.replace("Armor 2", "Armor 1")):
        with pytest.raises(Forbidden):
            pat(other)
    assert len(pat(spell.replace("Armor", "armor")).json["events"]) == 2
    gm("condition add bram Armor --mod dr=-5")
    with pytest.raises(Forbidden, match="would replace"):
        pat(spell)
    gm("condition add bram Armor --mod dr=-5 --secret")
    pat(spell)
    assert gm.character("Bram")["conditions"] == ["Armor", "Armor"]
    gm("verify")


def test_a_player_passes_on_only_their_own_turn(gm, pat):
    gm("character edit ada --dx 14", "character edit abom --dx 12", "battle start all")
    turn = gm.json("next")["events"][-1]
    done = pat(f"next --from {turn}")
    assert (done.text, done.json["turn"]) == ("Round 1: the GM's turn", {"name": None, "round": 1})
    with pytest.raises(Forbidden, match="not your turn"):
        pat("next")
    assert gm.json("status")["turn"]["name"] == "Abomination"


def test_links_are_renewed_and_ended_and_in_no_copy(either):
    first = either.json("seat add Pat ada,bram")["token"]
    second = either.json("seat link pat")["token"]
    assert either.json("seat list") == {"seats": [{"name": "Pat", "characters": ["Ada", "Bram"]}]}
    either("backup copy.db", "export copy.jsonl")
    assert not any(second.encode() in Path(file).read_bytes() for file in ("copy.db", "copy.jsonl"))
    assert "another seat's" in either.refused("seat add PAT bram")
    with Campaign.open(either.db) as campaign:
        assert (campaign.tokens.holding(first), campaign.tokens.holding(second).name) == (None, "Pat")
        either("seat remove Pat")
        assert campaign.tokens.holding(second) is None


THEIRS = {
    "maintain",
    "roll",
    "spend",
    "cast",
    "condition-add",
    "indulge",
    "check",
    "strain",
    "fugue",
    "note",
    "dispute-open",
}
OF_TURNS = {"next", "round", "turns-join"}
LIKELY = [
    *("roll ada", "roll ada --roll 12", "spend ada 1 fp", "cast ada light 1 --on bram", "indulge ada tea", "next"),
    *("check ada dodge", "strain ada", "fugue ada", "note hello", "status", "sheet all", "initiative", "log", "stats"),
    *("audit ada", "replay", "recap", "group list", "dispute list", "session list", "sheet gh", "roll all"),
    *("spend ada 1 luck", "spend ada 1", "spend ada 1 hus", "pool list", "audit ada hus", "log --state hus"),
]
WORDS = ["ada", "bram", "g", "all", "npcs", "'*'", "1", "qp", "--secret", "--full", "--mod 3", "--by x", "--help"]


@settings(max_examples=8)
@given(seed=st.integers(0, 10**6))
def test_whatever_a_seat_sends_it_does_only_what_it_may_and_learns_no_secret(new_file, seed):
    random = Random(seed)
    with started(new_file(), seed) as campaign, campaign.transaction():
        asker, story = Asker(seat=campaign.add_seat("Pat", "ada")), Story(random)
        commands = list(VOCABULARY.offered(campaign.system))
        for _ in range(50):
            secret = random.random() < 0.4
            take(campaign, story.step("hush" if secret else "mist"), secret=secret)
            step = a_step_with_a_pool(random, "gurps", "hush")
            take(campaign, step, secret=step[0] == "add_pool")
            last = next(campaign.log(limit=1)).id
            number = random.randint(1, last + 1)
            garbled = " ".join([random.choice(commands), *random.sample(WORDS, random.randint(0, 3))])
            for line in (
                random.choice(LIKELY),
                garbled,
                random.choice((f"explain {number}", f"dispute open {number} x")),
            ):
                try:
                    answer = interpret(campaign, asker, line)
                    said = json.dumps(answer.json) + answer.text
                except Refusal as refusal:
                    said = str(refusal)
                said += str(complete(campaign, asker, f"{line} "))
                assert "hush" not in said.lower() and "Ghoul" not in said, line
            for one in (line for line in campaign.log(limit=200) if line.id > last):
                assert (one.author, one.secret) == ("Pat", False) and one.event.kind in THEIRS | OF_TURNS
                assert one.event.kind in OF_TURNS or one.name in ("", "Ada")
        assert campaign.verify().ok


def test_a_players_modifier_is_not_put_down_to_the_gm(gm, pat):
    assert "against 20: passed by 4 (Will 10, the player's modifier +10)" in " ".join(
        pat("check ada will --mod 10 --roll 16").text.split()
    )
    assert "the player's modifier +1" in gm("amend 5 --mod 1", "verify", "explain 6")


def test_a_player_maintains_an_open_casting_at_a_cost_that_the_gm_has_recorded(gm, pat):
    gm("cast ada Hush 1 --for 1m --secret", "cast ada Light 3 --on bram --for 1m")
    with pytest.raises(Refusal, match="has cast no spell called 'hush'"):
        pat("maintain ada hush")
    with pytest.raises(Refusal, match="has not recorded that cost"):
        pat("maintain ada light 1")
    gm("maintain ada light 1", "wait 90s")
    pat("maintain ada light")
    gm("wait 89s")
    assert (gm.pool("Ada", "qp"), gm.character("Bram")["conditions"]) == ("4/10", ["Light"])
