"""No text of a secret event, or of an NPC's record, reaches any output for the players."""

import re
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.campaigns import Story, a_correction, a_definition, a_step_with_a_pool, started, take
from tests.support import Gm, report_text, sql
from tracker.systems.gurps.events import Frightened, Indulged


def everything_for_players(gm, events, who="ada"):
    lines = ["status", "log", "log --search x", "session list", f"audit {who}", "audit bram --csv", "status --as-of 9"]
    lines += [f"status all --as-of {number}" for number in events]
    sessions = [one["number"] for one in gm.json("session list")["sessions"]] or [""]
    lines += [f"replay {n} {how}" for n in sessions for how in ("", "--corrected", "--markdown")]
    lines += [f"explain {number}" for number in events] + ["status nobody", "audit g", "log --who '*'"]
    lines += ["stats", "stats all --full", "audit all", "audit all --csv", "log --search failed", "replay --full"]
    lines += ["pool list", "pool list ada", f"audit {who} x", "log --state x", "log --kind pool-add", "log --kind gain"]
    lines += [f"log --state {state}" for state in ("shock", "crisis", "afflicted", "reeling", "dead", "down")]
    lines += [f"recap {n}" for n in sessions] + [f"stats --session {n}" for n in sessions]
    results = [gm.raw(f"{form} {line} --players") for line in lines for form in ("", "--json")]
    gm("report page.html --force")
    seal = gm.json("export players.jsonl --players --force")["seal"]
    results += [gm.raw("export --players")]
    results += [gm.raw(f"verify players.jsonl --seal {seal} --session {n or 1}") for n in sessions]
    return "".join(result.out + result.err for result in results) + report_text("page.html")


def names_a_secret_pool(campaign, step):
    own = [one.definition.name for one in campaign.own_pools() if one.secret]
    return any(name in repr(step).replace("_", "-") for name in (*own, "curse", "hex"))


@settings(max_examples=settings().max_examples // 3)
@given(st.integers(0, 10**6), st.sampled_from(["gurps", "gurps", "prime", "diving"]))
def test_nothing_hidden_is_shown(new_file, seed, system):
    random, path, hidden, shown = Random(seed), new_file(system), {"Ghoul"}, set()
    with started(path, seed) as campaign, campaign.transaction():
        story = Story(random, system)
        for number in range(45):
            word = f"word{number}x"
            secret, later = random.random() < 0.3, random.random() < 0.2
            step = story.step(word)
            later = later and step[0] not in ("set_rule", "set_calendar")
            if not (done := take(campaign, step, secret=secret, note=f"note{word}")):
                continue
            for line in done.lines if later else ():
                # A cast takes its condition along.
                if campaign.explain(line.id).line.standing == "in force":
                    campaign.amend(line.id, secret=not secret, reason=f"why{word}")
            if secret != later or all(line.name == "Ghoul" for line in done.lines):
                hidden.add(word)
                if random.random() < 0.3 and not later:
                    campaign.undo(reason=f"why{word}")
            elif all(line.name == "Ghoul" for line in done.lines if line.note):
                hidden.add(f"note{word}")
            elif not (done.lines[0].event.ending or names_a_secret_pool(campaign, step)):
                shown.add(word)
            take(campaign, ("roll", ("all",), {}))
        unseen = {(one.character, one.definition.name) for one in campaign.own_pools() if one.secret}
        unseen |= {(name, pool) for name in ("Ada", "Bram") for pool in ("curse", "blight")}
        true = [
            {name: pool for name, pool in status.pools.items() if (status.name, name) not in unseen}
            for status in campaign.status("ada,bram").characters
        ]
        assert [status.pools for status in campaign.status(players=True).characters] == true
        events = random.sample(range(1, campaign.status().as_of + 1), 12)
    said = everything_for_players(Gm(path), events)
    found = set(re.findall(r"word\d+x|Ghoul", said) + re.findall(r"noteword\d+x", said))
    assert not found & hidden
    assert found >= shown


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(0, 10**6), st.sampled_from(["gurps", "gurps", "prime", "diving"]))
def test_no_correction_shows_words_that_were_only_ever_secret(new_file, seed, system):
    random, path = Random(seed), new_file(system)
    with started(path, seed) as campaign, campaign.transaction():
        story = Story(random, system)
        for number in range(70):
            word, line = f"word{number}x", random.choice(list(campaign.log(limit=10)))
            secret = random.random() < 0.4
            if (chance := random.random()) < 0.4:
                rename = ("rename_character", (random.choice(("*a", "*m")), f"{word} {random.choice('am')}"), {})
                arrive = ("add_character", (word,), {"npc": random.random() < 0.5})
                step = random.choice([rename, arrive, *[story.step(word)] * 6])
                take(campaign, step, secret=secret, note=f"note{word}")
            elif chance < 0.7:
                texts = {key: word for key in ("name", "threat", "text", "what", "title") if hasattr(line.event, key)}
                inputs = random.choice([texts, texts, {}, {"npc": secret} if hasattr(line.event, "npc") else {}])
                take(campaign, ("amend", (line.id, inputs), {"secret": secret, "note": f"note{word}"}))
            else:
                take(campaign, a_correction(random, campaign))
        lines = list(campaign.log())
    stored = sql(path, "SELECT body || ' ' || note, secret OR body LIKE '%\"npc\":true%', who FROM events ORDER BY id")
    npcs = {line.who for line in lines if line.standing == "in force" and getattr(line.event, "npc", False)}
    words = re.compile(r"(?:note)?word\d+x")
    open_words = {
        word for text, covert, who in stored if not covert and who not in npcs for word in words.findall(text)
    }
    assert (
        set(words.findall(everything_for_players(Gm(path), random.sample(range(1, len(lines) + 1), 12), "*a")))
        <= open_words
    )


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(0, 10**6), st.sampled_from(["gurps", "gurps", "prime", "diving"]))
def test_a_secret_pool_is_in_no_output_though_what_is_done_to_it_is_not_marked(new_file, seed, system):
    random, path = Random(seed), new_file(system)
    with started(path, seed) as campaign, campaign.transaction():
        story, later = Story(random, system), random.random() < 0.3
        given = campaign.add_pool("all", "hush", **a_definition(random, system, "hush"), secret=not later).events
        for _ in range(60):
            if (chance := random.random()) < 0.35:
                method, arguments, options = a_step_with_a_pool(random, system, "hush")
                take(campaign, (method, arguments, options), secret=method == "add_pool")
            else:
                take(campaign, story.step() if chance < 0.75 else a_correction(random, campaign))
        for number in given if later else ():
            take(campaign, ("redo", (number,), {}))
            held = next(line for line in campaign.log() if line.origin == number and line.standing == "in force")
            campaign.amend(held.id, secret=True)
        events = random.sample(range(1, campaign.status().as_of + 1), 12)
    assert "hush" in Gm(path)("log")
    assert re.findall(".{0,200}hush.{0,60}", everything_for_players(Gm(path), events), re.IGNORECASE)[:1] == []


def test_a_name_that_only_a_secret_amendment_gave_a_pool_stays_hidden_when_that_is_undone(gm):
    gm('pool add ada luck --max 3 --recovers "1 per 1h"', "amend 4 --name hush --state 'hushed<=1' --secret")
    gm("lose ada 2 hush", "wait 1h", "undo 5", "lose ada 1 luck")
    said = everything_for_players(gm, range(1, 10))
    assert "hush" not in said.lower() and "Luck 3 -> 2/3" in said


def test_a_field_or_an_event_is_hidden_until_it_is_declared_public(gm, monkeypatch):
    gm("lose ada 2 sp", "fright ada ghoul --roll 9 --dark", "indulge ada laudanum")
    monkeypatch.setattr(Frightened, "public", ("roll", "dark"))
    monkeypatch.delattr(Indulged, "public")
    shown = everything_for_players(gm, range(1, 7))
    assert "Fright Check" in shown and not re.search("ghoul|laudanum|indulge", shown)


@pytest.mark.parametrize(
    "lines",
    [
        "character add Vampire --note vampire; amend 4 --npc; undo 5 4",
        "character add Cleo --npc --note vampire; amend 4 --no-npc --note ''",
        "character add Vampire --secret; amend 4 --name Cleo --no-secret; undo 5 4",
        "character add Vampire --secret; character rename vampire Cleo; amend 4 --name Cy --no-secret",
        "fright ada vampire --secret --note vampire; amend 4 --threat 'a shadow' --note '' --no-secret",
        "fright ada vampire; amend 4 --secret; amend 5 --threat 'a shadow' --no-secret",
        "condition add ada vampire --mod fright=1 --secret; fright ada; amend 4 --name pale --no-secret",
        "condition add ada vampire --secret; condition remove ada vampire; amend 4 --name pale --no-secret",
        "wait 1h; wait 1h --secret; retime 4 5m --absorb --reason vampire",
    ],
)
def test_words_that_were_only_ever_hidden_stay_so(gm, lines):
    gm(*lines.split(";"))
    assert "vampire" not in everything_for_players(gm, range(1, 8)).lower()


def test_a_secret_sheet_edit_stays_secret_through_a_retime(gm):
    gm("wait 10m", "character edit ada --fearlessness 3", "fright ada --roll 9", "retime 4 8h", "amend 5 --secret")
    assert "fearlessness" not in everything_for_players(gm, range(1, 9)).lower()


def test_a_secret_retirement_does_not_show(gm):
    gm("character retire bram --secret", "session start", "wait 1h", "session end")
    for line in ("status", "status all", "status party"):
        assert [(one["name"], one["retired"]) for one in gm.json(f"{line} --players")["characters"]][1] == (
            "Bram",
            False,
        )
    for replay in (gm.json(f"replay {how} --players") for how in ("", "--corrected")):
        assert [one["name"] for one in replay["start"] + replay["end"]] == ["Ada", "Bram"] * 2
    assert "retire" not in gm("character unretire bram", "log --players")


def test_what_cannot_be_hidden_refuses_to_be_secret(gm):
    gm("character retire bram", "rules set dread stability")
    for line in ("rules set rule-of-14 fail-only --secret", "amend 5 --secret", "character unretire bram --secret"):
        assert "cannot be secret" in gm.refused(line)
    assert "cannot be secret" in Gm("new.db").raw("init Hidden --secret").err
    assert not Path("new.db").exists()


def test_an_npcs_note_does_not_pass_to_the_players_unasked(gm):
    gm("character add Ghoul --npc", "injure ghoul 3 --note 'it is the mayor'")
    assert "would then see the note" in gm.refused("amend 5 --who ada")
    assert "mayor" not in gm("amend 5 --who ada --note ''", "log --players")


def test_a_secret_change_shows_with_no_cause(gm):
    number = gm.event("fright ada whispers --roll 14 --secret")
    assert gm.json("audit ada sp --players")["rows"][-1] | {"time": 0} == {
        "pool": "sp",
        "event": None,
        "time": 0,
        "change": -2,
        "value": 8,
        "max": 10,
        "cause": "",
    }
    assert "A change, with no cause given Ada: SP 10 -> 8/10" in gm("replay --players")
    assert "Fright" not in gm("log --players")
    assert gm.refused(f"explain {number} --players") == gm.refused("explain 99").replace("99", str(number))


def test_a_later_check_gives_no_secret_away(gm):
    gm("fright ada whispers --roll 9 --secret", "condition add bram cursed --mod fright=-2 --secret")
    for number in gm.json("fright party whispers --roll ada=11,bram=9")["events"]:
        said = gm(f"explain {number} --players")
        assert "rolled" in said
        assert not re.search("exposure|cursed|against|Target|Modifiers", said)
    gm("amend 4 --no-secret")
    assert "exposure +1" in gm("log --players")


def test_what_a_secret_adds_and_causes_is_hidden(gm):
    gm("dread enter ada --secret", "condition add ada cursed --secret", "lose ada 10 sp --secret")
    ada = gm.character("Ada", "--players")
    assert (ada["states"], ada["conditions"], ada["owed"]) == (["crisis"], [], {})
    gm("roll ada --roll 17", "condition remove ada cursed", "dread leave ada")
    assert gm.character("Ada", "--players")["states"] == ["crisis"]
    assert [line["id"] for line in gm.json("log --players")["log"]] == [1, 2, 3]


def test_a_secret_name_and_a_secret_character_stay_secret(gm):
    gm('character rename ada "The Impostor" --secret', "character add Lurker --secret", "injure all 1")
    assert [one["name"] for one in gm.json("status --players")["characters"]] == ["Ada", "Bram"]
    assert not re.search("Impostor|Lurker", everything_for_players(gm, range(1, 9)))


def test_an_event_moved_from_an_npc_does_not_name_it(gm):
    gm("character add Ghoul --npc", "injure ghoul 3", "amend 5 --who ada", "injure bram 2", "amend 7 --who ghoul")
    assert "Ghoul" not in everything_for_players(gm, range(1, 9))
    assert gm.json("replay --players")["end"][1]["pools"]["hp"]["now"] == 10


def test_the_daily_rolls_of_a_secret_rest_are_hidden(gm):
    gm("injure ada 5", "rest 2d ada --secret", "rest 1d ada")
    assert gm.character("Ada", "--players")["owed"] == {"healing": 1}
    results = gm.json("roll ada --mod 10")["events"]
    assert [line["id"] for line in gm.json("log --kind roll --players")["log"]] == results[2:]


def test_the_reason_for_correcting_a_secret_is_hidden(gm):
    gm("wait 1h --secret", "injure ada 1", "retime 4 10m --reason treachery", "session start --secret")
    assert "treachery" not in everything_for_players(gm, range(1, 9))
    assert "no cause given" not in gm("replay --players")


@pytest.mark.parametrize("correction", ["undo", "undo 4", "retime 5 3h"])
def test_the_end_of_a_secret_condition_stays_secret_when_corrected(gm, correction):
    gm("condition add ada lycanthropy --for 2h --secret", "wait 1h", "condition remove ada lycanthropy", correction)
    assert "lycanthropy" not in everything_for_players(gm, range(1, 9))


def test_a_group_does_not_give_a_secret_death_away(gm):
    gm("injure ada 60 --secret")
    assert gm.character("Ada", "party --players")["states"] == ["collapsing"]


@pytest.mark.parametrize("how", ["", "--corrected"])
def test_a_replay_shows_the_tags_that_open_events_gave_and_no_others(gm, how):
    gm("condition add ada dread", "dread enter ada --secret", "condition add bram hexed", "session start")
    gm("condition remove bram hexed", "condition add bram hexed --secret", "injure bram 60 --secret")
    gm("condition add ada lucky", "condition add ada marked --secret", "undo 11 12", "redo 11 12", "session end")
    ada, bram = gm.json(f"replay {how} --players")["end"]
    assert (ada["states"], ada["conditions"]) == ([], ["dread", "lucky"])
    assert (bram["states"], bram["conditions"]) == (["collapsing"], [])
