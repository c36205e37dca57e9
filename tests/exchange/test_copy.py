"""Each claim that docs/format.md makes for the players' copy."""

import copy
import hmac
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.campaigns import a_correction, a_step, started, take
from tests.exchange import check_copy
from tests.support import ROOT, TRACKER, Gm, invoke, sql, tamper
from tracker import Refusal
from tracker.exchange import copyfile
from tracker.exchange.copy_check import check
from tracker.history.record import NO_HASH, Record, link
from tracker.systems.gurps.events import Frightened
from tracker.wording.events import Wording

COPY = Path("players.jsonl")
HEX = re.compile("[0-9a-f]{32}")


def exported(gm):
    """The events of a fresh copy, by number."""
    gm(f"export {COPY} --players --force")
    return {event["id"]: event for event in map(json.loads, COPY.read_text("utf-8").splitlines()[1:])}


def opened(event):
    parts = event["parts"] if isinstance(event["parts"], dict) else {}
    return {
        name: part["value"] if isinstance(part, dict) else [item["value"] for item in part if isinstance(item, dict)]
        for name, part in parts.items()
        if not isinstance(part, str)
    }


def forge(events):
    """Writes a copy whose header agrees with it, as a careful forger would. Returns its seals."""
    seals = list(check_copy.seals(events))
    header = {
        "format": "tracker-players",
        "version": 1,
        "seal": f"{len(events)}-{seals[-1].split('-')[1] if seals else ''}",
    }
    COPY.write_text("".join(json.dumps(line) + "\n" for line in [header, *events]))
    return seals


def verified(seal, *more):
    return json.loads(invoke("--json", "verify", COPY, "--seal", seal, *more).out)


def said(seal, *more):
    result = invoke("verify", COPY, "--seal", seal, *more)
    return " ".join((result.out + result.err).split())


@pytest.fixture
def seal(gm):
    """An evening in which #6 is a secret roll, #7 an NPC, #8 a check that drew on #6, and #12 a retime."""
    gm("session start Ünder", "condition add bram pale --note 'a \"note\"'", "fright ada whispers --roll 14 --secret")
    gm("character add Ghoul --npc", "fright ada whispers --roll 9", "fright bram rats --roll 12 --mod -1")
    gm("wait 1h", "undo 5 --reason slip", "retime 10 5m")
    found = gm.json("session end")["seal"]
    exported(gm)
    return found


def test_a_player_needs_no_campaign_and_no_program(seal):
    assert verified(seal) == {
        "ok": True,
        "seal": seal,
        "checked": 13,
        "unchecked": 0,
        "withheld": [[6, 7]],
        "in_part": [[12, 12]],
        "not_in_force": [[5, 5]],
        "revealed": [],
    }
    checker = [sys.executable, "-I", "-S", check_copy.__file__, COPY]
    assert subprocess.run([*checker, seal], capture_output=True).returncode == 0
    assert b"does not match" in subprocess.run([*checker, f"13-{'0' * 32}"], capture_output=True).stderr


def test_a_copy_can_be_piped(gm, seal):
    piped = subprocess.run(
        [*TRACKER, "verify", "-", "--seal", seal, "--session", "1"],
        input=gm.raw("export --players").out.encode(),
        capture_output=True,
    )
    assert b"#9 Bram makes a Fright Check" in piped.stdout


def leaves(value, path=()):
    if value and isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))
    else:
        yield path, value


def test_changing_any_one_field_of_a_copy_fails_the_check(gm, seal):
    events, tried = list(exported(gm).values()), set()
    for (*path, last), value in leaves(events):
        holder = changed = copy.deepcopy(events)
        for key in path:
            holder = holder[key]
        if isinstance(value, str):
            holder[last] = ("1" if value[:1] == "0" else "0") + value[1:]
        else:
            holder[last] = value + 1 if isinstance(value, int) else 0
        assert seal not in forge(changed), (path, last)
        with pytest.raises(Refusal, match=r"not what was sealed|was edited"):
            check(COPY, seal)
        tried |= {(*path, last)[2]} if "value" in (*path, last) else set()
    assert tried == set(check_copy.PARTS) - {"record"}
    assert seal in forge(events) and check(COPY, seal).checked == 13


@pytest.mark.parametrize(
    "trick",
    [
        lambda events, parts: parts.update(who=parts["time"], time=parts["who"]),
        lambda events, parts: parts.update(extra=parts["body"]),
        lambda events, parts: parts["body"]["value"].pop("mod"),
        lambda events, parts: parts["who"].update(value=str(parts["who"]["value"])),
        lambda events, parts: parts["command"].update(salt=parts["command"]["salt"] + "31"),
        lambda events, parts: events.pop(10),
        lambda events, parts: events[10].update(origin=11, holds=11),
        lambda events, parts: events.insert(6, events.pop(5)),
    ],
)
def test_nor_can_a_part_or_an_event_be_moved_added_or_left_out(gm, seal, trick):
    header, *events = map(json.loads, COPY.read_text("utf-8").splitlines())
    trick(events, events[8]["parts"])
    COPY.write_text("".join(json.dumps(line) + "\n" for line in [header, *events]))
    assert "was edited" in verified(seal)["error"]


@pytest.mark.parametrize("field", Record._fields[1:-1])
@pytest.mark.parametrize("number", [6, 9], ids=["secret", "open"])
def test_changing_any_stored_field_changes_the_seal(gm, seal, number, field):
    """Even where the change is to something withheld, and the log's own chain is made to fit it."""
    texts = {"body": """replace(body, '"roll":1', '"roll":')""", "told": "replace(told, 'Will', 'Wit')"}
    numbers = ("command", "origin", "holds", "who", "time", "cause", "secret", "recorded")
    changed = texts.get(field) or (f"{field} + 1" if field in numbers else f"{field} || '0'")
    tamper(gm.db, f"UPDATE events SET {field} = {changed} WHERE id = {number}")
    assert gm.json("seal --players")["seal"] != seal
    head, updates = NO_HASH, []
    for row in sql(gm.db, "SELECT * FROM events ORDER BY id"):
        updates.append(f"UPDATE events SET hash = x'{(head := link(head, row)).hex()}' WHERE id = {row[0]}")
    tamper(gm.db, *updates)
    assert "not the one that was sealed" in gm.raw(f"verify --seal {seal}").err


def test_a_copy_of_a_rewritten_log_fails(gm):
    gm("backup before.db")
    gm("fright ada --roll 17 --secret")
    seal, first = gm.json("seal --players")["seal"], exported(gm)
    (other := Gm("before.db"))("fright ada --roll 5")
    second = exported(other)
    assert "not what was sealed" in said(seal)
    gm("amend 4 --no-secret")
    assert first[3] == second[3]
    assert not set(HEX.findall(str(second[4]))) & set(HEX.findall(str(exported(gm)[4])))


def test_a_revealed_roll_is_proved_and_hiding_or_correcting_does_no_harm(gm, seal):
    assert "rolled 14" not in said(seal, "--session", 1)
    gm("amend 6 --no-secret", "amend 9 --secret", "amend 8 --roll 3", "redo 5")
    exported(gm)
    found = said(seal, "--session", 1)
    assert "Withheld: #7, #9." in found and "unchecked: #14 to #17." in found
    assert "#6 is revealed by #14. It was in force at the seal." in found
    assert "#6 Ada makes a Fright Check: whispers rolled 14 against 10" in found
    assert "rolled 9 against 11" in found and "rolled 3" not in found and "rats" not in found
    assert [one["id"] for one in verified(seal, "--session", 1)["session"]["events"]] == [4, 5, 6, 8, 9, 10, 11, 12, 13]


def test_no_undo_can_hide_behind_a_revealed_roll(gm):
    gm("fright ada --roll 5 --secret", "undo")
    seal = gm.json("seal --players")["seal"]
    assert exported(gm)[5] | {"parts": ""} == {"id": 5, "origin": 4, "holds": 0, "parts": ""}
    gm("redo", "amend 4 --no-secret")
    events = list(exported(gm).values())
    assert "#4 is revealed by #7. It was not in force at the seal, but an unchecked event" in said(seal)
    forge(events[:5])
    assert verified(seal)["not_in_force"] == [[4, 4]]
    events[4]["origin"] = 5
    assert "#5 does not fit" in said(forge(events)[4])


def test_a_roll_that_is_changed_as_it_is_revealed_proves_nothing(gm, seal):
    gm("amend 6 --roll 4 --no-secret")
    exported(gm)
    assert (verified(seal)["revealed"], verified(seal)["withheld"]) == ([], [[6, 7]])


def test_what_the_view_leaves_out_is_withheld(gm, seal):
    gm("injure ghoul 3", "amend 14 --who bram --reason mayor", "injure ada 1 --secret", "undo --reason plot")
    events = {number: opened(event) for number, event in exported(gm).items()}
    assert events[6] == {"time": 0, "changes": [[2, "p", {"sp": [[10, 10], [8, 10]]}]]}
    assert events[7] == events[14] == {}
    assert events[8]["verdict"] == "passed" and not {"check", "terms"} & events[8].keys()
    assert events[9]["check"] == [9, "failed", 3] and events[9]["terms"]
    assert events[11]["reason"] == "slip"
    assert "body" not in events[12] and sorted(dict(events[12]["inputs"])) == ["event", "seconds", "was"]
    assert events[15]["who"] == 3 and "reason" not in events[15]
    assert 7 not in [who for event in events.values() for who, _, _ in event.get("changes", ())]
    assert all(event.get("recorded", 0) % 1000 == 0 and "record" not in event for event in events.values())


def test_a_hit_that_drew_on_a_secret_opens_only_its_injury(gm):
    gm("session start", "character edit ada --dr 3 --secret", "injure ada 5 cut arm", "injure bram 5 cut --divisor 0.5")
    events, seal = exported(gm), gm.json("seal --players")["seal"]
    assert not {"body", "inputs", "terms"} & opened(events[6]).keys()
    assert seal in check_copy.seals(events.values()) and opened(events[7])["body"]["divisor"] == 0.5
    found = said(seal, "--session", 1)
    assert "inputs withheld: #6." in found and "#6 Ada has an event whose inputs are withheld HP 10 -> 7/10" in found


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("note a --secret", "fright ghoul 'a long threat' --dark --note why --secret"),
        ("note a --secret; wait 1h", "condition add ada cursed --for 5m --secret; wait 1h"),
        ("note a --secret; rest 1h all", "lose ghoul 3 fp; rest 1h all"),
        ("injure ghoul 1; amend 5 --who ada", "injure ghoul 1; amend 5 --who ada --reason mayor"),
        ("fright ada --roll 9", "fright ada --roll 9 --fighting --dark --touched --mod -3"),
    ],
)
def test_the_shape_of_a_copy_says_nothing_of_what_it_withholds(new_file, monkeypatch, one, other):
    monkeypatch.setattr(Frightened, "public", ("roll",))
    shapes = []
    for lines in (one, other):
        gm = Gm(new_file())
        gm("character add Ada", "character add Bram --secret", "character add Ghoul --npc", *lines.split(";"))
        # The terms of an open check would differ with its hidden fields, and the view does show those.
        events = [(opened(e) | {"recorded": 0, "check": 0, "terms": 0}, e) for e in exported(gm).values()]
        shapes.append([(values, len(HEX.findall(str(event)))) for values, event in events])
    assert shapes[0] == shapes[1]


def test_salts_come_from_the_key_which_players_never_get(gm, seal):
    gm("export log.jsonl")
    header, *events = map(json.loads, Path("log.jsonl").read_text("utf-8").splitlines())
    text, key = COPY.read_text("utf-8"), bytes.fromhex(header["key"])

    def salts(number):
        blocks = (bytes.fromhex(events[number - 1]["hash"]) + count.to_bytes(4, "big") for count in range(1, 8))
        return dict(
            zip(
                check_copy.PARTS,
                HEX.findall("".join(hmac.digest(key, b, "sha256").hex() for b in blocks)),
                strict=False,
            )
        )

    assert not [secret for secret in (header["key"], *(event["hash"] for event in events)) if secret[:16] in text]
    for number, event in exported(gm).items():
        assert {name for name, salt in salts(number).items() if salt in text} == opened(event).keys() - {
            "inputs",
            "changes",
        }


def test_a_session_is_shown_in_the_campaigns_own_calendar(gm):
    Path("thaw.toml").write_text('months = [{ name = "Thaw", days = 30 }]')
    gm("session start", "calendar set thaw.toml --today '3 Thaw 12'")
    seal = gm.json(f"export {COPY} --players")["seal"]
    assert "-- 3 Thaw 12" in said(seal, "--session", 1)


def test_a_secret_session_keeps_its_number(gm):
    gm(
        "session start treachery --secret",
        "session end",
        "session start --secret",
        "undo",
        "session start Two",
        "note hi",
    )
    seal = gm.json("seal --players")["seal"]
    events = exported(gm)
    assert (opened(events[4]), opened(events[6])) == ({"kind": "session-start.1"}, {})
    assert "Session 2, as it was sealed, up to the seal -- day 1 00:00 #8 Session starts: Two" in said(
        seal, "--session", 2
    )
    assert "no session 3" in said(seal, "--session", 3)


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(0, 10**6), st.sampled_from(["gurps", "gurps", "prime", "diving"]))
def test_a_copy_matches_every_earlier_seal_and_shows_what_the_view_shows(new_file, seed, system):
    random, seals = Random(seed), []
    with started(new_file(system), seed) as campaign, campaign.transaction():
        campaign.start_session()
        for _ in range(70):
            if (chance := random.random()) < 0.5:
                take(campaign, a_step(random, system), secret=random.random() < 0.3)
            elif chance < 0.7:
                take(campaign, ("amend", (random.choice(list(campaign.log())).id,), {"secret": random.random() < 0.5}))
            else:
                take(campaign, a_correction(random, campaign))
            seals.append(campaign.seal(players=True))
        assert copyfile.export(campaign, COPY, overwrite=True) == seals[-1]
        words, sessions = Wording(campaign.system, campaign.calendar), campaign.sessions(players=True)
        viewed = {line.id: line for line in campaign.log(players=True)}
        # An event's pools are one part, which is withheld if any of them is secret.
        for line in campaign.log():
            if line.id in viewed and viewed[line.id].told.pools != line.told.pools:
                viewed[line.id].told.pools = {}
    events = list(map(json.loads, COPY.read_text("utf-8").splitlines()[1:]))
    assert set(seals) <= set(check_copy.seals(events))
    assert {event["id"] for event in events if "who" in opened(event)} == viewed.keys()
    assert check(COPY, earlier := random.choice(seals)).seal == earlier
    for session in sessions:
        lines = check(COPY, seals[-1], session.number).session.lines
        assert (lines[0].id, lines[-1].id) == (session.first, session.last)
        for line in (line for line in lines if line.event and line.event.kind != "withheld"):
            mine, theirs = (
                (one.event, one.standing, one.note, one.reason, one.told.pools, words.arithmetic(one))
                for one in (line, viewed[line.id])
            )
            assert mine == theirs
            assert sorted(line.told.asides, key=repr) == sorted(viewed[line.id].told.asides, key=repr)


@pytest.mark.parametrize("system", ["gurps", "prime"])
def test_a_first_release_campaign_gets_a_copy_of_its_whole_history(system):
    gm = Gm(shutil.copy(ROOT / f"tests/frozen/{system}.db", "frozen.db"))
    events, seal = exported(gm), gm.json("seal --players")["seal"]
    assert list(check_copy.seals(events.values()))[-1] == seal
    shown = [one for one in verified(seal, "--session", 1)["session"]["events"] if "kind" in one]
    viewed = gm.json("log --players --session 1")["log"]
    assert [(one["text"], one["modifiers"]) for one in shown] == [(one["text"], one["modifiers"]) for one in viewed]


def test_a_copy_is_the_same_from_either_database(gm, seal, nowhere):
    gm("export log.jsonl")
    (other := Gm(nowhere))("import log.jsonl")
    assert exported(other) == exported(gm)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n\n").rstrip(),
        lambda text: "".join(json.dumps(json.loads(line)) + "\n" for line in text.splitlines()),
    ],
)
def test_a_copy_that_was_saved_again_still_matches(seal, resave):
    before = verified(seal, "--session", 1)
    COPY.write_bytes(resave(COPY.read_text("utf-8")).encode())
    assert verified(seal, "--session", 1) == before and before["ok"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-40], "cut short, in the middle of line 14"),
        (lambda data: b"".join(data.splitlines(True)[:-2]), "cut short: it has 11 of 13"),
        (lambda data: data.splitlines(True)[0], "cut short: it has 0 of 13"),
        (lambda data: b"".join(data.splitlines(True)[1:]), "not a players' copy"),
        (lambda data: data + data.splitlines(True)[-1], "line 15 has #13, where #14 belongs"),
        (lambda data: data.replace(b"rats", b"bats"), "was edited: it does not match"),
        (lambda data: data.replace(b'"who":', b'"whom":'), "was edited: line 2 is not an event"),
        (lambda data: data.replace(b'"gm"', b"[" * 100_000), "line 2 is not an event"),
        (lambda data: data.replace(b'"seal":"', b'"seal":"x'), "header has no seal"),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "Upgrade"),
        (lambda data: data.decode().encode("utf-16"), "not UTF-8"),
        (lambda data: data.decode().encode("cp1252"), "not UTF-8"),
        (lambda data: data + b"x" * 11_000_000, "over 10,000,000"),
        (lambda data: (ROOT / "tests/frozen/prime.jsonl").read_bytes(), "a whole campaign"),
        (lambda data: (ROOT / "tests/frozen/prime.db").read_bytes(), "a whole campaign"),
        (lambda data: b"<!doctype html>", "not a players' copy"),
        (lambda data: b"", "not a players' copy"),
    ],
)
def test_a_spoilt_copy_is_refused_with_its_cause(seal, spoil, cause):
    COPY.write_bytes(spoil(COPY.read_bytes()))
    result = invoke("verify", COPY, "--seal", seal)
    assert (result.code, result.out) == (1, "") and cause in result.err and "\nHint: " in result.err


@pytest.mark.parametrize(
    ("part", "value", "cause"),
    [
        ("body", {"roll": 99}, "cannot be shown"),
        ("check", "x", "cannot be shown"),
        ("recorded", 10**30, "cannot be shown"),
        ("kind", "hex.1", "Upgrade"),
        ("time", 10**30, "#9 Bram makes"),
        ("who", 77, "#9 Character #77 makes"),
        ("body", {"roll": 9, "threat": "\x1b[2J"}, "Check: ?[2J"),
    ],
)
def test_a_seal_does_not_excuse_a_bad_value(gm, seal, part, value, cause):
    events = exported(gm)
    events[9]["parts"][part]["value"] = value
    assert cause in said(forge(list(events.values()))[-1], "--session", 1)


def test_slips_of_usage_are_named(gm, seal):
    assert "without a seal" in gm.refused(f"verify {COPY}")
    assert "for a players' copy" in gm.refused("verify --session 1")
    assert "Cannot read" in gm.refused(f"verify missing.jsonl --seal {seal}")
    assert "not a players' seal" in said(gm.json("seal")["seal"])
    assert "the seal is a later one" in said(gm("note later", "seal --players"))
    assert "is a players' copy" in gm.refused(f"restore {COPY}")
    assert "the campaign itself" in gm.refused(f"export {gm.db} --players --force")


def test_a_long_answer_is_summed_up(gm):
    gm(*["note a --secret", "note b"] * 14)
    seal = gm.json(f"export {COPY} --players")["seal"]
    assert "#30, and 2 earlier (--full" in said(seal) and "Withheld: #4, #6," in said(seal, "--full")


@pytest.mark.parametrize(
    ("story", "time", "may_move"),
    [
        ("wait 10d; retime 4 10m", 600, False),
        ("wait 10m; retime 4 10d; wait 1h; retime 6 1m", 864_060, False),
        ("rest 10d; retime 5 10m", 600, False),
        ("wait 10d; retime 4 10m; retime 4 1h", 3600, False),
        ("wait 10d; retime 4 10m; retime 4 1h; undo 6", 600, False),
        ("wait 10d; retime 4 10m; undo", 864_000, False),
        ("wait 10d; retime 4 10m; undo; redo", 600, False),
        ("wait 2h; note between; wait 1h; retime 4 10m --absorb", 10_800, True),
        ("wait 10d --secret; retime 4 10m", 864_000, True),
    ],
)
def test_a_session_follows_the_retimes_that_the_copy_opens(gm, story, time, may_move):
    gm(*story.split("; "), "session start", "note here")
    seal = gm.json("session end")["seal"]
    gm("retime 4 3m")
    exported(gm)
    session = verified(seal, "--session", "1")["session"]
    assert ({event["time"] for event in session["events"]}, session["times_may_move"]) == ({time}, may_move)
    assert ("Withheld ones may move them" in said(seal, "--session", "1")) == may_move


def test_a_session_has_the_times_of_the_players_log_after_retimes_in_it_and_since(gm):
    gm("session start", "wait 2h", "note a", "rest 8h", "note b", "wait 1h", "note c", "session end")
    gm("retime 5 10m --absorb", "retime 11 3d")
    exported(gm)
    shown = verified(gm.json("seal --players")["seal"], "--session", "1")["session"]["events"]
    logged = gm.json("log --session 1 --players")["log"]
    assert [event["time"] for event in shown] == [event["time"] for event in logged]
    waits = [[event["retimed"] for event in events if event["kind"] == "wait"] for events in (shown, logged)]
    assert waits == [[600, 35_400, 259_200]] * 2
