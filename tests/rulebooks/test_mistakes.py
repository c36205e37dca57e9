"""The mistakes that a GM makes in a rulebook. Each gets its place, its cause and the likely word."""

import json
from pathlib import Path

import pytest

from tests.support import Gm, invoke
from tracker.rules.formulas import formula
from tracker.rules.rulebook.reader import Unsound, as_stored, read

SPARKS = '''name = "sparks"
initiative = "wits"
fight = ["guard"]

[stats]
wits = 2
iron-will = { title = "Iron will", default = 1 }

[values]
guard = "wits / 2"

[pools.heat]
max = "4 + wits"
recovers = "1 per 10m"
while = "not has('wet')"

[states.cold]
when = "heat == 0"

[actions.chill]
words = "loses {amount} heat"
amounts = ["amount"]
flags = { deep = "It bites." }
does = """
if deep:
    add("wet", 2 * hour)
heat -= amount
"""

[actions.shiver]
dice = "1d6"
target = "guard"
passes = "under"
extra = { spasm = "1d4" }
does = "heat += passed"

[on]
"lose heat" = """
if cold:
    owe("shiver")
"""
'''

# By what stood there: what is typed instead, where the fault is, and some of what is said.
MISTAKES = {
    "name =": [("nmae =", "1, nmae", "Did you mean name?")],
    '"sparks"': [
        ("sparks", "1, name", 'no quotes. Write name = "sparks".'),
        ("“sparks”", "1, name", "curly quotes"),
        ('"sparks', "1, name", "never closed"),
        ("3", "1, name", "It is a whole number. Give a text"),
        ('"sparks"\nformat = 2', "2, format", "reads format 1, not 2"),
        (f'"sparks"\nformat = 0x{"f" * 1_900}', "2, format", "too large"),
    ],
    '["guard"]': [('["gaurd"]', "3, fight", "Did you mean guard?"), ("[guard]", "3, fight", "quotes round each")],
    "[stats]": [
        ("[stat]", "5, stat", "Did you mean stats?"),
        ("[Stats]", "5, Stats", "Did you mean stats?"),
        ("[attributes]", "5, attributes", "Did you mean stats?"),
        ("[stats", "5", "Write [stats]"),
    ],
    "wits = 2": [
        ('wits = "2"', "6, stats.wits", "a whole number, with no quotes"),
        ("wits = 2.5", "6, stats.wits", "a fraction"),
        ("wits: 2", "6, stats", "It has no =."),
        ("wits = 02", "6, stats.wits", "begins with 0"),
        ("wits = 2,", "6, stats.wits", "ends with ','"),
        ("wits =", "6, stats.wits", "no value"),
        ("wits\xa0= 2", "6, stats.wits", "U+00A0"),
        ("wits = –2", "6, stats.wits", "U+2013"),
        ("wits = 2\x1b", "6", "U+001B"),
        ('# Three quotes, """, in a comment.\nwits = true', "7, stats.wits", "true or false"),
    ],
    "\n\n[values]": [
        (f"\n{line}\n[values]", place, words)
        for line, place, words in [
            ("wits = 3", "8, stats.wits", "given twice"),
            ("sleight of hand = 3", "8, stats", 'in quotes: "sleight of hand"'),
            ("day = 3", "8, stats.day", "a meaning in formulas"),
            ("max-load = 3", "8, stats.max-load", "a meaning in formulas"),
            ("note = 3", "8, stats.note", "an option of `character add`"),
            ("2nd = 3", "8, stats.2nd", "begin with a letter"),
            ("guard = 3", "10, values.guard", "in [stats] too"),
            ('round = "6s"', "8, stats.round", "above the first heading"),
            ('luck = "wits * 2"', "8, stats.luck", "belongs under [values]"),
        ]
    ],
    "default = 1": [
        ("defualt = 1", "7, stats.iron-will.defualt", "Did you mean default?"),
        ("min = 0", "7, stats.iron-will.min", "Did you mean low?"),
        ("low = 3, high = 18", "7, stats.iron-will", "Its default is 0, and its range 3 to 18."),
    ],
    '"wits / 2"': [("wits / 2", "10, values.guard", 'Write guard = "wits / 2".')],
    "wits / 2": [
        (typed, "10, values.guard", words)
        for typed, words in {
            "wist / 2": "Did you mean wits?",
            "iron-will / 2": "as _: iron_will",
            "iron will / 2": "Join two words of a name with _",
            "wits * 1.5": "3 * x / 2",
            "wits x 2": "* to multiply",
            "2(wits + 1)": "* to multiply",
            "wits ^ 2": "at '^'",
            "(wits / 2": "brackets in '(wits / 2' do not pair up",
            "wits / 2)": "do not pair up",
            "wits /": "at its end",
            "1d6 + wits": "no dice",
            "d6 + wits": "no dice",
            "roll + 1": "Only an action with dice",
            "floor(wits / 2)": "rounds down already",
            "abs(wits)": "max(x, -x)",
            "mx(wits, 1)": "Did you mean max?",
            "max(wits)": "two numbers or more",
            "guard + 1": "guard needs guard",
            "wits * 50%": "x * 50 / 100",
            "wits > 2 ? 1 : 0": "A if C else B. In a script",
            "if wits > 2 then 1 else 0": "A if C else B. In a script",
            "1 if wits > 2": "Give it an else",
            "1,000": "no commas",
            "05 + wits": "no 0 before it",
            "{wits} / 2": "only round brackets",
            "": "empty",
        }.items()
    ],
    "[pools.heat]": [
        ("[pool.heat]", "12, pool", "Did you mean pools?"),
        ("[pools.body heat]", "12", "Write [pools.body-heat]"),
        ("[pools.heat]\n[pools.heat]", "13, pools.heat", "given twice"),
        ("[pools]\nsecret = true\n[pools.heat]", "13, pools.secret", "[pools.NAME]"),
    ],
    "max =": [("maximum =", "13, pools.heat.maximum", "Did you mean max?"), ("start =", "12, pools.heat", "a tally")],
    "4 + wits": [("4 + cold", "13, pools.heat.max", "max_heat needs cold")],
    "recovers =": [("recover =", "14, pools.heat.recover", "Did you mean recovers?")],
    '"1 per 10m"': [
        ('"1 per 10"', "14, pools.heat.recovers", "has no unit"),
        ('"1d6 per day"', "14, pools.heat.recovers", "not a rate"),
        ('"1 per round"', "14, pools.heat.recovers", "'round' is not a duration. Write it like 6s, 10m, 1h30m or 2d."),
        ('"1 per 10m"\nrefills = "long rest"', "15, pools.heat.refills", '"session", or the length of a rest'),
        ('"1 per 10m"\nresting = "yes"', "15, pools.heat.resting", "true or false, with no quotes"),
        ('"1 per 10m"\nresting = True', "15, pools.heat.resting", "lower case"),
        ('"1 per 10m"\nmin = 1', "15, pools.heat.min", "Did you mean floor?"),
        ('"1 per 10m"\nround = "3s"', "15, pools.heat.round", "above the first heading"),
    ],
    "not has('wet')": [
        (typed, "15, pools.heat.while", words)
        for typed, words in {
            "has(wet)": "one name, in quotes",
            'has("wet")': "use single ones",
            "has('wet)": "do not pair up",
            "not wet": 'A condition is has("wet").',
            "resting": "resting = true",
            "!has('wet')": "the words and, or and not",
            "wits > 1 && wits < 3": "the words and, or and not",
            "wits > 1 AND wits < 3": "lower case",
            "heat * 2 < 5": "heat moves with time",
        }.items()
    ],
    "heat == 0": [
        ("heat = 0", "18, states.cold.when", "Write == to compare."),
        ("heat =< 0", "18, states.cold.when", "Compare with <="),
        ("heat is 0", "18, states.cold.when", "Compare with <"),
    ],
    "when =": [("if =", "18, states.cold.if", "Did you mean when?"), ("means =", "17, states.cold", "no `when`")],
    "[states.cold]\nwhen": [("[states]\ncold", "18, states.cold", "Head it [states.cold]")],
    "actions.chill": [("actions.rest", "20, actions.rest", "kept for a command")],
    "{amount}": [
        ("{amonut}", "21, actions.chill.words", "Did you mean amount?"),
        ("{amount", "21, actions.chill.words", "braces"),
    ],
    "amounts =": [("amount =", "22, actions.chill.amount", "Did you mean amounts?")],
    '["amount"]': [
        ('["amount", "roll"]', "22, actions.chill.amounts", "every action has"),
        ('["amount", "heat"]', "22, actions.chill.amounts", "something else already"),
    ],
    '"It bites."': [('"It bites.", no-deep = "It does not."', "20, actions.chill", "turn off `--deep`")],
    "if deep:": [
        (typed, "25, actions.chill.does", words)
        for typed, words in {
            "if deep": "A colon is missing.",
            "If deep:": "lower case",
            "if deep = 1:": "Write == to compare.",
            "if deep then": "end the line of an `if` with a colon",
            "while deep:": "cannot stand in a script",
            "if deap:": "Did you mean deep?",
            "if deep == true:": "1 for true",
        }.items()
    ],
    '    add("wet", 2 * hour)': [
        (typed, "26, actions.chill.does", words)
        for typed, words in {
            'add("wet")': "indentation",
            '    ad("wet")': "Did you mean add?",
            "    add(wet)": 'Write add("name")',
            '    add("dead")': "die() declares a death",
            '    add("wet", 2h)': "2 * hour",
            '    add("wet", "2h")': "2 * hour",
            '    add("wet", 2 hours)': "2 * hour",
            '    add("wet", 2 * hours)': "Did you mean hour?",
        }.items()
    ],
    "heat -= amount": [
        (typed, "27, actions.chill.does", words)
        for typed, words in {
            "  heat -= amount": "indentation",
            "else if cold:\n    die()": "Write elif.",
            "heat - amount": "+= or -=",
            "heat--": "-= 1",
            "heat *= 2": "=, += and -=",
            "heat == 0": "a single =",
            "wits -= 1": "cannot set wits",
            "iron-will -= 1": "hyphen",
            "heat -= 1d6": "give dice to an action",
            'heat -= roll("1d6")': "give dice to an action",
            "die": "Write die().",
            "shiver()": 'Write owe("shiver").',
            "// It bites.": "a comment with #",
            "say('It's cold')": "do not pair up",
            'say("lost " + amount)': 'Write say("text").',
        }.items()
    ],
    'heat -= amount\n"""': [("heat -= amount", "24, actions.chill.does", "three quotes are never closed")],
    'owe("shiver")\n"""': [('owe("shiver")', '38, on."lose heat"', "three quotes are never closed")],
    '"1d6"': [
        ('"1d6+wits"', "31, actions.shiver.dice", "not one kind of dice"),
        ("1d6", "31, actions.shiver.dice", 'Write dice = "1d6".'),
        ('"1d6"\nevery = 7', "32, actions.shiver.every", "no unit"),
        ('"1d6"\nwhile = "cold"', "32, actions.shiver.while", "Give `every` too."),
    ],
    'target = "guard"\n': [("", "30, actions.shiver", "no `target`")],
    '"under"': [(f'"{way}"', "33, actions.shiver.passes", '"under", "over"') for way in ("below", "<=", "roll under")],
    "heat += passed": [
        ("heat -= 1", "30, actions.shiver", "shiver owes shiver"),
        ("die()\\ndie()\\nhaet", "35, actions.shiver.does", "cannot stand"),
    ],
    '"""\nif cold:\n    owe("shiver")\n"""': [("die()", '38, on."lose heat"', 'Write "lose heat" = "die()".')],
    "[on]\n": [("", '37, actions.shiver."lose heat"', "under the heading [on]")],
    '"lose heat"': [
        ("lose heat", "38, on", 'in quotes: "lose heat"'),
        ('"lose haet"', '38, on."lose haet"', "Did you mean heat?"),
        ('"loose heat"', '38, on."loose heat"', "Did you mean lose heat?"),
        ('"become clod"', '38, on."become clod"', "Did you mean cold?"),
        ("turns", "38, on.turns", "Did you mean turn?"),
    ],
    'owe("shiver")': [
        ('owe("shivver")', '40, on."lose heat"', "Did you mean shiver?"),
        ('owe("chill")', '40, on."lose heat"', "dice and no arguments"),
    ],
}


def sparks(old, new):
    assert SPARKS.count(old) == 1
    return read(as_stored(SPARKS.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [pytest.param(old, *case, id=case[0][:40]) for old, cases in MISTAKES.items() for case in cases],
)
def test_one_mistake_is_one_fault(old, new, place, words):
    with pytest.raises(Unsound) as caught:
        sparks(old, new)
    (fault,) = map(str, caught.value.faults)
    assert fault.startswith(f"Line {place}: ") and words in fault


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("heat -= amount", "haet -= amount", "27, actions.chill.does", "never read. Did you mean heat?"),
        ("heat -= amount", "heat =- amount", "27, actions.chill.does", "Did you mean -=?"),
        ("has('wet')", "has('cold')", "15, pools.heat.while", "write cold alone"),
        ("has('wet')", "has('resting')", "15, pools.heat.while", "resting is none"),
        ("if cold:", 'add("frostbite")\nif has("frostbit"):', '38, on."lose heat"', "Did you mean frostbite?"),
    ],
)
def test_what_is_allowed_but_seldom_meant_is_doubted(old, new, place, words):
    (doubt,) = sparks(old, new).doubts
    assert doubt.startswith(f"Line {place}: ") and words in doubt


@pytest.mark.parametrize(
    ("typed", "value"),
    [("MAX(3, 4) + Has(’wet’)", 5), ("12 ÷ 4 × 2 − (1 ≠ 2)", 5), ("1  # base\n + 2", 3), ("has(“a – b”)", 1)],
)
def test_what_is_clear_enough_is_read(typed, value):
    assert formula(typed).evaluate({}, {"wet", "a – b"}) == value


def test_a_text_keeps_its_typography():
    book = sparks("heat -= amount", 'say("“No” – she said, ‘never’ ≤ 3×")')
    assert ("say", "“No” – she said, ‘never’ ≤ 3×") in book.actions["chill"].does.calls


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_file_from_notepad_is_the_same_rulebook(ending):
    Path("sparks.toml").write_bytes(SPARKS.replace("    ", "\t").replace("\n", ending).encode("utf-8-sig"))
    gm = Gm("sparks.db")
    gm("init Test --system sparks.toml")
    assert gm.raw("rulebook show").out == SPARKS


def test_a_file_that_is_not_utf8_is_told_so():
    Path("sparks.toml").write_text(SPARKS, encoding="utf-16")
    assert "not UTF-8" in invoke("rulebook", "check", "sparks.toml").err


def test_check_names_every_fault_in_the_order_of_the_file():
    Path("sparks.toml").write_text(SPARKS.replace("[stats]", "[stat]").replace("= 2", "= 2.5").replace("deep:", "deep"))
    result = invoke("--json", "rulebook", "check", "sparks.toml")
    places = [fault.partition(":")[0] for fault in json.loads(result.out)["faults"]]
    assert (result.code, places) == (1, ["Line 5, stat", "Line 6, stat.wits", "Line 25, actions.chill.does"])
