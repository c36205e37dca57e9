"""`recap`: a session in one chat message."""

import re
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.campaigns import play, started
from tests.support import Gm
from tracker import Campaign


def text(gm, options=""):
    return gm.json(f"recap {options}")["text"]


def test_it_has_the_party_the_threats_the_notes_and_the_players_seal(either):
    either("session start Nave", "fright party ghoul --roll ada=16,bram=9", "scar ada 2", "injure bram 60")
    either("character add Cleo", "note 'The sexton lies'", "session end")
    recap = either.json("recap")
    assert "**Ada** (gained 2 LSP): HP 10/10, FP 10/10, QP 10/10, SP 10/10 → 8/8, LSP 0 → 2" in recap["text"]
    for said in ("## Session 1: Nave", "**Bram** (**died**)", "**Cleo** (joined)", "*ghoul*: SP -3", "The sexton lies"):
        assert said in recap["text"]
    assert recap["seal"] == either("seal --players") and recap["seal"] in recap["text"]
    assert either("seal") not in either("recap") + either("recap --gm")
    assert "Left out" not in recap["text"]


def test_it_is_the_players_view_unless_the_gm_asks(gm):
    gm("session start", "character add Ghoul --npc", "note vampire --secret", "fright ada whispers --secret")
    gm("kill bram --secret")
    secrets = re.compile("Ghoul|vampire|whispers|died")
    assert not secrets.search(text(gm))
    assert len(set(secrets.findall(text(gm, "--gm")))) == 4 and "holds secrets" in text(gm, "--gm")
    assert "not both" in gm.refused("recap --gm --players")


def test_it_stands_corrected_and_lists_the_corrections(gm):
    gm("session start")
    hit, wait, note = gm.event("injure ada 5"), gm.event("wait 1h"), gm.event("note mistaken")
    gm("session end", "session start", f"amend {hit} --amount 2 --reason misread", f"retime {wait} 2h")
    gm(f"injure bram 1 --after {hit}", f"undo {note}")
    first = text(gm, "1")
    assert "HP 10 → 8/10" in first and "HP 10 → 9/10" in first and "**Notes**" not in first
    for said in ("Reason: misread", f"Retime of #{wait}", "Bram takes 1 damage, added later", f"Undo of #{note}"):
        assert said in first
    assert "Reason: misread" in text(gm, "2")


def test_users_text_stays_text(gm):
    gm("session start '*a* <b>'", "note '# @everyone [x](y) `z`'", "fright ada '> ||it||'")
    said = text(gm)
    assert r"\*a\* \<b>" in said and r"\[x\](y) \`z\`" in said and r"\|\|it\|\|" in said and "@everyone" not in said
    assert not re.search(r"^- [#>]", said, re.M)


@settings(max_examples=settings().max_examples // 3)
@given(st.integers(0, 10**6))
def test_it_fits_and_counts_what_it_leaves_out(new_file, seed):
    random, path = Random(seed), new_file()

    def long(most):
        return "".join(random.choices("*@😱x", k=random.choice((1, most // 4, most - 4))))

    sizes = {noun: random.choice((1, 3, 30)) for noun in ("character", "threat", "note", "correction")}
    with Campaign.open(path) as campaign, campaign.transaction():
        campaign.start_session(long(200))
        for number in range(sizes["character"]):
            campaign.add_character(f"c{number:02}{long(80).replace('*', '_')}")
        for number in range(sizes["threat"]):
            campaign.fright("c00", f"t{number:02}{long(200)}", roll=3)
        for _ in range(sizes["note"]):
            campaign.note(long(2000))
        for _ in range(sizes["correction"]):
            wrong = campaign.note(long(2000)).events
            campaign.wait("1m")
            campaign.undo(*wrong, reason=long(2000))
    printed = Gm(path).raw("recap").out
    assert len(printed.encode("utf-16-le")) <= 2 * 2000 and "Players' seal" in printed
    headings = {"character": "The party", "threat": "What they met", "note": "Notes", "correction": "Corrections"}
    for noun, heading in headings.items():
        shown = printed.partition(f"**{heading}**")[2].partition("\n\n")[0].count("\n- ")
        assert shown + sum(map(int, re.findall(rf"(\d+) more {noun}", printed))) == sizes[noun]


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(0, 10**6), st.sampled_from(["gurps", "prime", "diving"]))
def test_it_starts_and_ends_as_the_corrected_replay_does(new_file, seed, system):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        list(play(campaign, seed))
        for number in [one.number for one in campaign.sessions()] or [None]:
            replay, parts = campaign.replay(number, corrected=True), campaign.recap(number, players=False).party
            living = [s for who, s in replay.end.items() if "dead" not in replay.start.get(who, s).states]
            assert all(status in [part.end for part in parts] for status in living)
            assert all(part.start is None or part.start in replay.start.values() for part in parts)


def test_a_corrected_replay_shows_a_sessions_refill_at_once(gm):
    gm("pool add ada luck --max 3 --refills session", "spend ada 2 luck", "session start")
    with Campaign.open(gm.db) as campaign:
        assert campaign.replay(1, corrected=True).end[2].pools["luck"].now == 3
