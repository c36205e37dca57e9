"""`stats`, `log --state` and `log --search`: they agree with the ledgers and the status, after any correction."""

import re
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.campaigns import NAMES, a_correction, a_step, play, started, take
from tests.support import Gm
from tracker.rules.events import Checked

SYSTEMS = st.sampled_from(["gurps", "gurps", "gurps", "prime", "diving"])


def episodes(gm, options):
    return [(line["id"], line["episode"]["start"], line["episode"]["end"]) for line in gm.json(f"log {options}")["log"]]


def found(gm, options):
    return [line["id"] for line in gm.json(f"log --search {options}")["log"]]


def is_gone(row):
    return row.cause.startswith("gives up") or ("new text" in row.cause and row.max is None)


@given(st.integers(0, 10**6), SYSTEMS)
def test_the_totals_equal_the_ledgers(new_file, seed, system):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        list(play(campaign, seed))
        everyone = campaign.names()
        for session in (None, *(one.number for one in campaign.sessions())):
            figures = campaign.stats(everyone, session=session).characters
            ledgers = [audit for audit in campaign.audits(everyone, session=session) if audit.rows]
            for one, audit in zip(figures, ledgers, strict=True):
                for pool in audit.pools:
                    rows = [row for row in audit.rows if row.pool == pool]
                    held = [None if is_gone(row) else row for row in rows]
                    changes = [row.change for before, row in pairwise(held) if before and row]
                    assert one.lost[pool] == -sum(change for change in changes if change < 0)
                    assert one.gained[pool] == sum(change for change in changes if change > 0)
                    values = [row.value for row in held if row]
                    assert (one.lowest[pool], one.highest[pool]) == (min(values), max(values))


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(0, 10**6), SYSTEMS)
def test_an_episode_begins_and_ends_at_the_second_when_the_status_does(new_file, seed, system):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        list(play(campaign, seed))
        added = [line.event for line in campaign.log(kind="pool-add") if line.standing == "in force"]
        own_states = {re.split("[<>]", state)[0] for pool in added for state in getattr(pool, "states", ())}
        clock, known = campaign.status().time, [*campaign.system.states, *own_states]
        lines = [line for state in known for line in campaign.log(state=state)]
        edges = {time for line in lines for time in (line.episode.start, line.episode.end or 0)}
        for time in {t for edge in edges for t in (edge - 1, edge) if t >= 0} | {clock, Random(seed).randint(0, clock)}:
            for status in campaign.status(at=time).characters:
                own = [line.episode for line in lines if line.name == status.name]
                held = {s.state for s in own if s.start <= time and (s.end is None or time < s.end)}
                assert held == ({"dead"} if "dead" in status.states else set(status.states) & set(known))
        for one in campaign.stats(campaign.names()).characters:
            own = [line.episode for line in lines if line.name == one.name]
            assert sum(one.seconds.values()) == sum((clock if s.end is None else s.end) - s.start for s in own)


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(0, 10**6))
def test_the_players_dice_are_those_in_their_log(new_file, seed):
    random = Random(seed)
    with started(new_file(), seed) as campaign, campaign.transaction():
        for _ in range(60):
            take(campaign, a_step(random), secret=random.random() < 0.3)
            if random.random() < 0.4:
                take(campaign, a_correction(random, campaign))
            if random.random() < 0.2:
                line = random.choice(list(campaign.log(limit=8)))
                take(campaign, ("amend", (line.id,), {"secret": not line.secret}))
        everyone = campaign.stats(players=True).characters
        assert everyone and {one.name for one in everyone} <= set(NAMES[:2])
        for one in everyone:
            lines = [line for line in campaign.log(who=one.name, players=True) if line.standing == "in force"]
            rolls = [line.event.roll for line in lines if isinstance(line.event, Checked)]
            # A result whose cause or day is gone is in the log, and is not on the timeline.
            gone = [
                line.event.roll
                for line in lines
                if line.event.kind == "roll" and campaign.explain(line.id).now.told.idle
            ]
            counted = one.typed.total + one.generated.total
            assert sum(rolls) - sum(gone) <= counted <= sum(rolls)


def test_who_was_hit_hardest_follows_a_correction(either):
    hit = either.event("injure ada 6")
    either("injure bram 2")
    assert "Hit hardest: Ada (HP)." in either("stats")
    either(f"amend {hit} --who bram")
    assert "Hit hardest: Bram (HP)." in either("stats --players")
    assert [one["lost"]["hp"] for one in either.json("stats")["characters"]] == [0, 8]


def test_checks_dice_and_threats(gm):
    gm("fright ada Rats --roll 9", "fright party rats --roll ada=16,bram=17", "fright bram moth --roll 3")
    gm("fright bram")
    answer = gm.json("stats")
    ada, bram = answer["characters"]
    assert (ada["checks"], ada["passed"], bram["critical"] > 0) == (2, 1, True)
    assert ada["typed"] == {"rolls": 2, "total": 25, "mean": 12.5, "expected": 10.5, "unusual": False}
    assert (bram["typed"]["rolls"], bram["generated"]["rolls"]) == (2, 1)
    assert answer["threats"] == [
        {"name": "Rats", "met": 3, "change": {"sp": -6, "lsp": 3}},
        {"name": "moth", "met": 1, "change": {"sp": -1}},
    ]


def test_dice_that_are_too_good_are_marked(gm):
    gm(*["check ada dx --roll 6"] * 3)
    assert "6.00*" in gm("stats") and "1 time in 20" in gm("stats")


def test_the_dead_and_the_retired_count_until_they_are_gone(gm):
    gm("session start", "lose bram 8 sp", "injure ada 12", "wait 1h", "kill ada", "character retire bram")
    gm("session end", "session start", "wait 2h")
    ada, bram = gm.json("stats")["characters"]
    assert (ada["seconds"], bram["seconds"]) == ({"collapsing": 3600, "dead": 7200}, {"shock": 3600})
    assert gm.json("stats --session 2")["characters"] == []
    assert "There is no session 3" in gm.refused("stats --session 3")


def test_stats_keep_to_the_screen(gm):
    gm(
        f"character add {'Wolfgang' * 9}",
        f"character add {'龍' * 14} --hp 9000 --force",
        "injure all 8000",
        "fright all",
    )
    assert max(len(line) + line.count("龍") for line in gm.raw("stats").out.splitlines()) <= 80


def test_when_bram_was_last_in_shock_follows_a_correction(either):
    first = either.event("lose bram 8 sp")
    either("rest 2h")
    second = either.event("lose bram 4 sp")
    third = either.event("lose bram 3 sp")
    last = "--who bram --state shock --limit 1"
    assert episodes(either, last) == [(third, 7200, None)]
    either(f"amend {second} --amount 1")
    # At 2 of 9 SP, the first point of the rest ends it.
    assert episodes(either, last) == [(first, 0, 600)]
    assert "Bram: Mental Shock, day 1 00:00 to day 1 00:10 (10m)" in either(f"log {last}")
    either(f"undo {first}")
    assert either(f"log {last}") == "Nobody who fits has been in that state."


def test_a_state_that_only_a_correction_gave_is_found(gm):
    first, second = gm.event("lose ada 1 sp"), gm.event("lose ada 3 sp")
    gm(f"amend {first} --amount 5")
    assert episodes(gm, "--state 'Mental Shock'") == [(second, 0, None)]
    assert "SP 5/10 -> 2/9" in gm("log --state shock")


def test_a_state_combines_with_the_other_filters(gm):
    gm("session start")
    loss = gm.event("lose ada 8 sp --note ghoul")
    gm("session end", "session start", "rest 1d", "session end", "session start")
    later = gm.event("set bram sp --to 1")
    assert episodes(gm, "--state shock --session 1") == episodes(gm, "--state shock --session 2") == [(loss, 0, 600)]
    assert (
        episodes(gm, "--state shock --session 3") == episodes(gm, "--state shock --kind set") == [(later, 86400, None)]
    )
    assert episodes(gm, "--state shock --search ghoul") == [(loss, 0, 600)]
    assert "Use shock, crisis" in gm.refused("log --state shocked")


def test_a_search_finds_results(gm):
    passed, failed = gm.json("fright party --roll ada=4,bram=18")["events"]
    shock, dead = gm.event("lose ada 7 sp"), gm.event("injure bram 60")
    gm("session start", "rest 1s ada")
    assert found(gm, "failed") == found(gm, "'failed by 8'") == [failed]
    assert found(gm, "critical") == [passed, failed]
    assert found(gm, "Shock") == found(gm, "'mental sh'") == [shock]
    assert found(gm, "dead") == [dead]
    assert found(gm, "resting") == []
    assert "`log --state shock`" in gm("log --search shock")


@pytest.mark.parametrize(
    ("lines", "question"),
    [
        ("injure ada 60 --secret", "--search dead"),
        ("injure ada 60 --secret", "--state dead"),
        ("kill ada; amend 4 --secret", "--state dead"),
        ("injure ada 1; amend 4 --amount 60 --secret", "--search dead"),
        ("fright ada --roll 16 --secret", "--search failed"),
        ("lose ada 10 sp --secret; roll ada --roll 17", "--state afflicted"),
        ("lose ada 10 sp --secret; roll ada --roll 17; heal ada 5 sp", "--search afflicted"),
        ("condition add ada cursed --mod fright=-2 --secret; fright ada --roll 16", "--search cursed"),
        ("condition add ada cursed --mod fright=-2 --secret; fright ada --roll 16", "--search 'by 8'"),
        ("condition add ada cursed --for 1m --secret; wait 1h", "--search cursed"),
        ("character add Ghoul --npc; lose ghoul 8 sp", "--state shock"),
        ("lose ada 8 sp --secret --note vampire", "--state shock --search vampire"),
        ("lose ada 8 sp --secret", "--state shock --kind lose"),
    ],
)
def test_nothing_hidden_matches(gm, lines, question):
    gm(*lines.split(";"))
    assert gm.json(f"log {question}")["log"]
    assert not gm.json(f"log {question} --players")["log"]


def test_an_episode_that_secrets_began_and_ended_names_neither(gm):
    gm("lose ada 8 sp --secret", "wait 1h", "heal ada 5 sp --secret")
    (line,) = gm.json("log --state shock --players")["log"]
    assert (line["id"], line["name"]) == (None, "Ada")
    assert line["episode"] == {"state": "shock", "start": 0, "end": 3600, "begun_by": None, "ended_by": None}


def test_two_secrets_with_the_same_pools_give_the_players_the_same_answers(new_file):
    def answers(*secrets):
        gm = Gm(new_file())
        gm("character add Ada", "session start", *(f"{line} --secret" for line in secrets), "wait 1h")
        return [gm(f"{line} --players").partition("seal")[0] for line in ("stats", "recap", "log --state dead")]

    assert answers("fright ada vampire --roll 14", "kill ada") == answers("lose ada 2 sp", "note nothing")


def test_several_ledgers(gm):
    gm("lose party 2 sp", "kill bram")
    assert gm.json("audit party sp") == {"ledgers": [gm.json("audit ada sp"), gm.json("audit bram sp")]}
    assert gm("audit party sp") == f"{gm('audit ada sp')} {gm('audit bram sp')}"
    ada, bram, both = (gm.raw(f"audit {who} sp --csv").out.splitlines() for who in ("ada", "bram", "party"))
    assert both == ada + bram[1:]
