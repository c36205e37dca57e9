"""`log --search` finds every word that a view shows, and nothing else."""

import ast
import inspect
import re
import textwrap
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.campaigns import Story, a_correction, started, take
from tracker import Campaign
from tracker.campaign.read.traces import OWN_WORDS
from tracker.rules.trace import outcome
from tracker.wording import pages, show_events
from tracker.wording.events import TURNED, Wording

TEXTS = ("rats", "Brume d’été", "“Ødegård”", "Жуть")


def found(gm, text, options=""):
    return [line["id"] for line in gm.json(f'log --search "{text}" {options}')["log"]]


def play_with_secrets(campaign, seed):
    random = Random(seed)
    story = Story(random, campaign.system.name)
    for number in range(60):
        step = a_correction(random, campaign) if random.random() < 0.3 else story.step(random.choice(TEXTS))
        hiding = random.choice(({"secret": True}, {"private": "ada"}))
        more = hiding if random.random() < 0.3 else {"by": "Zoë"} if random.random() < 0.2 else {}
        take(campaign, step, **(more if step[0] not in ("undo", "redo", "retime", "amend_rulebook") else {}))
        if number == 50:
            take(campaign, ("rename_character", ("Bram", "Inés"), {"secret": random.random() < 0.5}))


def shown(campaign, players):
    """By number: the terminal's text for each event, with its author and what `explain` says has become of a check."""
    words, texts = Wording(campaign.system, campaign.calendar), {}
    for line in campaign.log(players=players):
        rows = ["".join(text for text, _ in row.spans) for row in show_events.event(words, line)]
        now = campaign.explain(line.id, players=players).now if line.told.check else None
        if now and now.id == line.id and (flag := pages.turned(line, now)):
            rows[0] += f" [{flag}]"
        texts[line.id] = "\n".join([*rows, line.author])
    return texts


@settings(max_examples=settings.default.max_examples // 3)
@given(st.integers(0, 10**6), st.sampled_from(["gurps", "gurps", "gurps", "prime", "diving"]))
def test_a_word_finds_just_the_events_that_show_it(new_file, seed, system):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        play_with_secrets(campaign, seed)
        views = {players: shown(campaign, players) for players in (False, True)}
        # The players try the GM's words too.
        everything = "\n".join([*views[False].values(), *views[True].values()])
        words = set(re.findall(r"[^\W\d]{2,}", everything))
        others = sorted(set(re.findall(r"#?\d+", everything)) | set(re.findall(r"\S+ \S+", everything)))
        for word in sorted(words) + Random(seed).sample(others, 30):
            fits = re.compile(re.escape(bare(word)) + r"(?!\d)" * bool(re.search(r"#\d+$", word))).search
            for players, texts in views.items():
                expected = [number for number, text in texts.items() if fits(bare(text))]
                assert [line.id for line in campaign.log(search=word, players=players)] == expected, (word, players)


def bare(text):
    return text.lower().translate(str.maketrans("éëøå’“”", 'eeoa\'""'))


def test_an_events_own_words_and_its_pools_are_found(either):
    fright, loss = either.event("fright ada --roll 3"), either.event("lose bram 7 sp")
    assert found(either, "fright") == found(either, "ada makes") == [fright]
    assert found(either, "loses") == found(either, "LSP") == found(either, "0 → 1") == [loss]


def test_accents_and_curly_quotes_make_no_difference(gm):
    ines, plain = gm.event('character add "Inés O’Dea"'), gm.event('''note "Ines O'Dea is late"''')
    assert found(gm, "ines o'dea") == found(gm, "INÉS O’DEA") == found(gm, "Ine\u0301s") == [ines, plain]


def test_a_number_finds_its_event_and_those_that_cite_it(gm):
    gm(*["injure ada 0"] * 40)
    undo = gm.event("undo 4")
    assert found(gm, "#4") == [4, undo]
    assert found(gm, "#40") == [40]


@pytest.mark.parametrize("view", ["", "--players"])
def test_a_check_that_a_correction_made_fail_is_found_and_marked(gm, view):
    blessing = gm.event("condition add ada blessed --mod fright=2")
    turned, _ = gm.json("fright party --roll ada=11,bram=9")["events"]
    assert found(gm, "failed", view) == []
    gm(f"undo {blessing}")
    assert found(gm, "failed", view) == found(gm, "now failed", f"--limit 1 {view}") == [turned]
    assert "[passed then, now failed]" in gm(f"log --search fright {view}")


def test_rows_that_differ_only_in_their_numbers_may_show_different_words(gm):
    plain, best, bare_pass = (gm.event(f"check ada will --roll {roll}") for roll in (9, 4, 10))
    assert found(gm, "critically") == [best]
    assert found(gm, "passed by") == [plain, best]
    assert found(gm, "passed") == [plain, best, bare_pass]


def test_every_word_that_the_wording_adds_is_listed():
    methods = ("headline", "flags", "amendment", "arithmetic", "change", "result", "details", "rolls")
    texts = list(TURNED.values())
    for function in (outcome, *(getattr(Wording, name) for name in methods)):
        nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function))))
        texts += [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
        texts = [text for text in texts if text != function.__doc__]
    words = set(re.findall("[a-z]+", " ".join(texts).lower()))
    tones_and_keys = {"good", "bad", "warn", "dim", "dead", "mod", "sheet", "lists"}
    assert {word for word in words if word not in OWN_WORDS} == tones_and_keys


def test_a_correction_is_found_by_what_it_quotes_from_far_back(gm):
    fright = gm.event('fright ada --roll 3 --threat "a wyvern"')
    for name in ("Rat", "Bat", "Cat", "Gnat", "Stoat"):
        gm(f"character add {name} --npc --count 500")
    amendment = gm.event(f'amend {fright} --threat "a gryphon" --who bram')
    undo = gm.event(f"undo {amendment}")
    assert found(gm, "wyvern") == [fright, amendment]
    assert found(gm, "gryphon") == [amendment, undo]
    assert amendment in found(gm, "for ada")


def test_a_correction_is_found_by_a_state_that_only_a_correction_names(gm):
    undo = gm.event(f"undo {gm.json('battle start ada')['events'][0]}")
    assert found(gm, "fighting") == [undo]


def test_a_limit_gives_the_latest_across_a_long_log(gm):
    with Campaign.open(gm.db) as campaign, campaign.transaction():
        first = campaign.note("the bell").events[0]
        for name in ("Rat", "Bat", "Cat", "Gnat", "Stoat"):
            campaign.add_character(name, npc=True, count=500)
        last = campaign.note("the bell again").events[0]
    assert found(gm, "bell") == found(gm, "bell", "--limit 2") == [first, last]
    assert found(gm, "joins", "--limit 300") == list(range(last - 300, last))


def test_the_players_find_a_hit_by_the_words_that_stand_in_for_its_damage(gm):
    gm("condition add ada warded --mod dr=2 --secret")
    hit = gm.event("injure ada 5 cut")
    for_gm, for_players = (
        set(gm.json(f"log --limit 1 {view}")["log"][0]["text"].split()) for view in ("", "--players")
    )
    assert for_players - for_gm and for_gm - for_players
    assert all(hit in found(gm, word, "--players") for word in for_players)
    assert hit not in found(gm, "cut", "--players") + found(gm, "warded", "--players")
