"""A rulebook comes in other people's exports, so nothing in it may run as code, stall the program or forge a line."""

import ast
import json
import os
import re
import tomllib
from pathlib import Path
from random import Random

import pytest

from tests.rulebooks.diving import DIVING, revised
from tests.support import Gm, invoke
from tracker import Refusal
from tracker.history.record import NO_HASH, Record, Seal, link
from tracker.rules import definitions, formulas, limits
from tracker.rules.rulebook import scripts
from tracker.rules.rulebook.reader import Unsound, as_stored, read

ROUNDS = 12 * int(os.environ.get("EXAMPLES", 25))
TEXT = DIVING.read_text(encoding="utf-8")
TOKEN = re.compile(r"\w+|\s+|.")
WORDS = """( ) [ ] { } , : ; . = == += -= := -> ** // % < > # @ ! ~ ` $ " ' \"\"\" ''' \\ \\n \\t \\r \\u001b \\u0000
\\u2028 \\U0010ffff f" t' b' lambda if elif else for while in is not and or import class def yield await
None True true 0 -1
1.5 1e9 0x10 1_0 1j 99999999999999999999 nan 1979-05-27 __import__ __class__ __builtins__ exec run n s held cut made
max min has add owe say die max_air max_scars rested roll 1d6 “ ” ’ é \uff4dax İ ß ² ٣ \u0301 \u200d \u202e"""
PIECES = (*WORDS.split(), "\n", "\n    ", " ", "\t", "\0", "\x0c", "[[on]]", "= {}", "= []", "= 0", '= ""', "= [1]")
SCOPE = scripts.Scope(("air", "grit"), ("air",), ("amount",), ("bends",))


def faults(text):
    with pytest.raises(Unsound) as caught:
        read(as_stored(text))
    return [str(fault) for fault in caught.value.faults]


def spoilt(random, text):
    tokens = TOKEN.findall(text)
    for _ in range(random.choice((1, 1, 2, 5))):
        at, piece = random.randrange(len(tokens)), random.choice(random.choice((PIECES, tokens)))
        tokens[at : at + random.choice((0, 1, 1, 3))] = [piece * random.choice((0, 1, 1, 1, 1, 3, 40, 400))]
    return "".join(tokens)


def with_another_value(random, text):
    lines = text.split("\n")
    keyed = [number for number, line in enumerate(lines) if re.fullmatch(r'[\w-]+ = (?!""").*', line)]
    at, other = random.choice(keyed), lines[random.choice(keyed)].split(" = ", 1)
    key, value = lines[at].split(" = ", 1)
    odd = random.choice(("{}", "[]", "[[]]", '""', '" "', "0", "-1", "true", "1e400", "12:00:00", "{ a = {} }"))
    lines[at] = random.choice((f"{key} = {other[1]}", f"{other[0]} = {value}", f"{key} = {odd}", ""))
    return "\n".join(lines)


@pytest.fixture
def only_our_own_code(monkeypatch):
    """Looks at each function that is written, for any name or form that the translator does not own."""
    made, written = formulas.function, []
    ours = {"cut", "divide", "remainder", "min", "max", "n", "s", "held", "run"}
    methods = {"get", "c", "rested", "put", "lose", *scripts.CALLS}

    def function(parameters, body):
        for node in ast.walk(ast.parse(f"def made():\n{body}")):
            assert not isinstance(node, ast.Name) or node.id in ours, body
            assert not isinstance(node, ast.Attribute) or node.attr in methods, body
            assert not isinstance(node, ast.Lambda | ast.For | ast.While | ast.Import | ast.JoinedStr | ast.Pow), body
        written.append(body)
        return made(parameters, body)

    for module in (formulas, scripts):
        monkeypatch.setattr(module, "function", function)
    yield
    assert written


@pytest.mark.filterwarnings("error")
def test_a_spoilt_rulebook_is_read_or_refused(only_our_own_code):
    random, sound = Random(0), 0
    for _ in range(ROUNDS):
        text = random.choice((spoilt, with_another_value))(random, TEXT)
        try:
            said = read(as_stored(text)).doubts
            sound += 1
        except Unsound as unsound:
            said = list(map(str, unsound.faults))
        assert not any(limits.UNSAFE.search(one) or len(one) > 2_000 for one in said), said
    assert 0 < sound < ROUNDS


@pytest.mark.filterwarnings("error")
def test_a_spoilt_script_is_read_or_refused(only_our_own_code):
    random = Random(0)
    text = 'x = max(air, 2) / -grit\nif has("a") and 1 < x <= 3:\n air -= x\n say("b")\nelse:\n add("c", x % hour)'
    for _ in range(10 * ROUNDS):
        try:
            scripts.script(spoilt(random, text), SCOPE)
        except Refusal as refusal:
            assert not limits.UNSAFE.search(str(refusal))


def test_a_spoilt_rulebook_that_is_sound_can_be_played():
    random, played = Random(0), 0
    lines = (
        *("character add Ada", "descend ada 5", "pry ada 3/2", "dare ada grit --ask", "hex ada 7", "scry ada"),
        *("lose ada 3 warmth", "wait 2h", "surface ada", "rest 1d", "roll ada", "battle start", "next", "status"),
        *("sheet ada", "log", "log --players", "explain 4", "audit ada", "stats", "help pry"),
    )
    while played < ROUNDS // 60:
        Path("b.toml").write_text(text := random.choice((spoilt, with_another_value))(random, TEXT), "utf-8")
        gm = Gm(f"{played}.db")
        if text != TEXT and gm.raw("init Test --system b.toml").code == 0:
            played += 1
            for line in lines:
                result = gm.raw(line)
                assert result.code == 0 or "\nHint: " in result.err, (text, line)
            assert gm.json("verify")["ok"], text


@pytest.mark.parametrize(
    "script",
    [
        "x = " + "(" * 21 + "1" + ")" * 21,
        "x = " + "-" * 9_000 + "1",
        "x = (\n" + ("-" * 400 + "\n") * 20 + "1)",
        "x = " + "[" * 100,
        'x = f"{' + "-" * 9_000 + '1}"',
        'say("""\n' + ")" * 400 + '\n""")\nx = (\n' + ("-" * 400 + "\n") * 20 + "1)",
        "x = 1 + \\\n1",
        "if 1:die()\n" + "elif 1:x\n" * 1_000,
        "#" * 10_001,
    ],
    ids=range(9),
)
def test_a_script_is_measured_before_it_is_parsed(monkeypatch, script):
    with monkeypatch.context() as patch, pytest.raises(Refusal):
        patch.setattr(ast, "parse", None)
        scripts.script(script, SCOPE)


@pytest.mark.parametrize("text", ["#\n" * 25_001, "a = " + "[" * 17, "a." * 17 + "a = 1"], ids=range(3))
def test_a_rulebook_is_measured_before_it_is_parsed(monkeypatch, text):
    monkeypatch.setattr(tomllib, "loads", None)
    assert " over " in faults(text)[0]


def test_the_longest_and_deepest_script_runs():
    deep = "".join(f"{' ' * depth}if 1:\n" for depth in range(limits.IFS)) + " " * limits.IFS
    long = "if 0: x = 0\n" + "elif 0: x = 0\n" * 90 + "else:\n"
    own = {}
    scripts.script(f"{deep}y = 0{' + 1' * limits.DEPTH}\n{long} x = y", SCOPE).run(None, {}, (), own)
    assert own == {"x": limits.DEPTH, "y": limits.DEPTH}


def test_no_number_outgrows_the_limit():
    own = {}
    scripts.script("x = 99\n" + "x = x * x\n" * 150 + "y -= x\ny -= x", SCOPE).run(None, {}, (), own)
    assert own == {"x": 10**12, "y": -(10**12)}


def test_chained_comparisons_are_looked_into_once(monkeypatch):
    looks, moves = [], definitions.Definitions.moves
    monkeypatch.setattr(definitions.Definitions, "moves", lambda *given: looks.append(1) or moves(*given))
    read(as_stored(TEXT.replace("nitrogen >= 7", "0 < (" * 15 + "nitrogen > 6" + ") < 2" * 15)))
    assert len(looks) < 500


def test_a_file_of_nothing_but_faults_gets_the_first_fifty():
    assert len(faults("".join(f"k{number} = 1\n" for number in range(4_000)))) == 50


def test_a_wait_that_could_run_too_long_is_refused():
    lines = " or ".join(f"hp == {number}" for number in range(40))
    text = "".join(f'[pools.{name}]\nmax = 99\nrecovers = "1 per 1s"\nwhile = "{lines}"\n' for name in ("hp", "mp"))
    assert "could run" in faults(f'name = "slow"\n{text}')[0]


def test_an_event_that_could_run_too_long_is_refused():
    values = "".join(f'v{number} = "air{" + 1" * 40}"\n' for number in range(20))
    text = TEXT.replace("[values]\n", f"[values]\n{values}").replace("curse += amount", "air += 1\\n" * 20)
    assert "actions.hex: One event or day of rest could run" in faults(text)[0]


@pytest.mark.parametrize("code", ["\\u001b[2J", "\\u009b2J", "\\u202e", "\\u0007"])
def test_a_control_character_never_reaches_the_terminal(code):
    """TOML's escapes can put one in any key or text."""
    spots = [found.end() for found in re.finditer(r'^\S+ = (\{ \w+ = |\[)?"(?!")|\("|^"(?!")', TEXT, re.MULTILINE)]
    texts = [TEXT[:spot] + code + TEXT[spot:] for spot in spots]
    texts += [re.sub(r"\b" + word + r"\b", lambda _: f'"a{code}"', TEXT, count=1) for word in ("grit", "hasty", "silt")]
    texts += [f'{TEXT}\n[{section}."a{code}"]\nb = 1' for section in ("pools", "states", "actions", "on")]
    for text in texts:
        assert not any(map(limits.UNSAFE.search, faults(text)))


def test_what_looks_like_markup_or_a_template_stays_text():
    odd = "[bold]%s {0.__class__} <b> --json"
    revised("b.toml", ("The wreck knows their name.", odd), ("The tank is empty.", odd), ("With no stops.", odd))
    gm = Gm("b.db")
    gm("init Test --system b.toml", "character add Ada --lungs 0", "hex ada 4")
    assert odd in gm("scry ada") and odd in gm("help descend")
    assert odd in " ".join(gm.refused("descend ada 1").split())


@pytest.mark.parametrize("number", [1, 3], ids=["the first text", "a later text"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("""does = '__import__("os").mkdir("escaped")'""", "cannot stand in a script"),
        ('does = "die()" # \x1b[2J', "control character"),
        ('does = "die()"\ntitle = 3', "control character"),
        ("does = " + "[" * 1_000, "nested over 16 deep"),
    ],
    ids=range(4),
)
@pytest.mark.parametrize("undone", [False, True])
def test_an_export_whose_rulebook_does_not_pass_is_refused(number, line, cause, undone):
    gm, exported = Gm("old.db"), Path("log.jsonl")
    later = revised("later.toml", ("Wreck divers", "Divers"))
    gm(f"init Test --system {DIVING}", "character add Ada", f"rulebook set {later}", "undo" if undone else "log")
    gm(f"export {exported}")
    header, *events = map(json.loads, exported.read_text("utf-8").splitlines())
    text = events[number - 1]["body"]["rulebook" if number == 1 else "text"]
    text[text.index('does = "curse += amount"')] = line
    head = NO_HASH
    for event in events:
        parts = {key: json.dumps(event[key], ensure_ascii=False, separators=(",", ":")) for key in ("body", "told")}
        head = link(head, Record(**event | parts))
        event["hash"] = head.hex()
    header |= {"version": 1, "seal": str(Seal.of(len(events), head))}
    exported.write_text("".join(json.dumps(one) + "\n" for one in [header, *events]))
    result = invoke("--db", "new.db", "import", exported)
    assert result.code == 1 and cause in " ".join(result.err.split())
    assert not Path("new.db").exists() and not Path("escaped").exists()
