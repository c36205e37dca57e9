import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import Gm
from tracker.history.record import NO_HASH, Record, Seal, link

CHECKER = [sys.executable, "-I", "-S", Path(__file__).with_name("check_export.py"), "log.jsonl"]


@pytest.fixture
def exported(gm):
    gm(r'''note "Ünï \"q\": \\u0041 / 𝔊"''', "fright party Überding --note ‽", "undo", "export log.jsonl")
    return Path("log.jsonl")


def test_the_standard_library_can_check_an_export(gm, exported):
    assert subprocess.check_output(CHECKER, text=True).strip() == gm.json("seal")["seal"]
    exported.write_bytes(exported.read_bytes().replace(b"Bram", b"Bran"))
    assert subprocess.run(CHECKER, capture_output=True, text=True).stderr == "event 3 is bad\n"


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n\n"),
        lambda text: text.rstrip(),
        lambda text: "".join(json.dumps(json.loads(line)) + "\n" for line in text.splitlines()),
    ],
)
def test_an_export_that_was_saved_again_keeps_its_seal(gm, exported, resave):
    exported.write_bytes(resave(exported.read_text("utf-8")).encode())
    assert Gm("new.db").json("import log.jsonl")["seal"] == gm.json("seal")["seal"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-40], "line 9 is not an event"),
        (lambda data: b"".join(data.splitlines(True)[:-1]), "cut short"),
        (lambda data: b"".join(data.splitlines(True)[1:]), "header"),
        (lambda data: data.replace(b'"version":3', b'"version":4'), "Upgrade"),
        (lambda data: re.sub(rb'"key":"\w{8}', b'"key":"00000000', data), "key or the seal"),
        (lambda data: re.sub(rb'"key":"\w+', b'"key":"', data), "key or the seal"),
        (lambda data: data.decode().encode("utf-16"), "UTF-8"),
        (lambda data: data + b"x" * 3_000_000, "over 1,000,000"),
        (lambda data: b"", "header"),
    ],
)
def test_a_spoilt_export_is_refused_and_leaves_no_database(exported, spoil, cause, tmp_path):
    exported.write_bytes(spoil(exported.read_bytes()))
    assert cause in Gm("new.db").raw("import log.jsonl").err
    assert list(tmp_path.iterdir()) == [tmp_path / "log.jsonl"]


@pytest.mark.parametrize(
    ("number", "forgery", "cause"),
    [
        (4, {"note": "\x1b[2J"}, "control character"),
        (4, {"body": {"text": "\x1b[2J"}}, "control character"),
        (4, {"told": {"g": ["\u009b2J"]}}, "control character"),
        (4, {"kind": "note.2"}, "Upgrade"),
        (5, {"body": {"roll": 19}}, "Event #5: The roll is out of range"),
        (5, {"who": 4}, "does not fit"),
        (5, {"who": 0}, "does not fit"),
        (5, {"time": -1}, "does not fit"),
        (5, {"told": {"now": [{"w": 77}]}}, "does not fit"),
        (7, {"holds": 3}, "does not fit"),
        (7, {"body": {"event": 99}}, "does not fit"),
    ],
)
def test_a_good_hash_does_not_excuse_a_bad_event(exported, number, forgery, cause):
    header, *events = map(json.loads, exported.read_text("utf-8").splitlines())
    events[number - 1] |= forgery
    head = NO_HASH
    for event in events:
        text = {key: json.dumps(event[key], ensure_ascii=False, separators=(",", ":")) for key in ("body", "told")}
        head = link(head, Record(**event | text))
        event["hash"] = head.hex()
    header |= {"version": 1, "seal": str(Seal.of(len(events), head))}
    exported.write_text("".join(json.dumps(line) + "\n" for line in [header, *events]))
    assert cause in Gm("new.db").raw("import log.jsonl").err
    assert not Path("new.db").exists()


def test_the_campaign_is_never_written_over_even_by_force(gm):
    for verb in ("export", "backup", "report", "audit ada --csv"):
        assert "the campaign itself" in gm.refused(f"{verb} {gm.db} --force")
