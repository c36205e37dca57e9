"""What must hold of any campaign, however it is corrected."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.campaigns import NAMES, Story, likeness, picture, play, started, take
from tracker.exchange import logfile

SEEDS = st.integers(0, 10**6)
SYSTEMS = st.sampled_from(["gurps", "gurps", "gurps", "prime", "diving"])


pytestmark = pytest.mark.usefixtures("snapshots_close_together")


@pytest.mark.parametrize(("system", "more"), [("gurps", {"cast", "kill", "check"}), ("prime", set())])
def test_the_random_campaigns_have_fights_in_them(new_file, system, more):
    events = []
    for seed in range(8):
        with started(new_file(system), seed) as campaign, campaign.transaction():
            events += [line.event for done in play(campaign, seed) for line in done.lines]
    assert {event.kind for event in events} >= {"turns-join", "round", "next", "turns-pause", *more}
    assert max(event.round for event in events if event.kind == "next") >= 3


@given(SEEDS, SYSTEMS)
def test_the_cached_state_equals_a_fold_from_nothing(new_file, seed, system):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        for _ in play(campaign, seed):
            assert campaign.verify().error == ""
        before = picture(campaign)
        campaign.rebuild()
        assert picture(campaign) == before


@given(SEEDS, SYSTEMS)
def test_no_pool_passes_its_maximum_and_the_answer_is_the_status(new_file, seed, system):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        for done in play(campaign, seed):
            time, characters, _ = picture(campaign)
            assert done.time == time
            # An NPC in the wings is listed only when named.
            characters += campaign.status("*").characters
            assert all(change.after in characters for change in done.changes if change.after)
            assert all(
                pool.now <= pool.max for one in characters for pool in one.pools.values() if pool.max is not None
            )


@given(SEEDS, SYSTEMS)
def test_as_of_gives_what_status_showed_then(new_file, seed, system):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        seen = [(done, picture(campaign)) for done in play(campaign, seed)]
        for done, shown in seen:
            assert picture(campaign, as_of=done.events[0]) == shown
            if done.ripple:
                assert campaign.ripple(done.events[0]) == done.ripple


@given(SEEDS, SYSTEMS)
def test_undo_takes_back_a_whole_command_and_redo_brings_it_back(new_file, seed, system):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        before = picture(campaign)
        for done in play(campaign, seed, 50):
            after = picture(campaign)
            if done.lines[0].standing != "correction":
                assert campaign.undo(dry_run=True).time == before[0]
                campaign.undo()
                assert picture(campaign) == before
                campaign.redo()
                assert picture(campaign) == after
            before = after


@given(SEEDS, SYSTEMS)
def test_every_ledger_adds_up(new_file, seed, system):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        list(play(campaign, seed))
        time, characters, _ = picture(campaign)
        for status in characters:
            for pool, value in status.pools.items():
                for since in (None, time // 2):
                    total = 0
                    for row in campaign.audit(status.name, pool, since=since).rows:
                        total += row.change
                        assert row.value == total and row.cause
                    assert (total, row.max) == value


@given(SEEDS, SYSTEMS)
def test_a_replay_as_played_follows_what_the_table_saw(new_file, seed, system):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        seen = {done.events[-1]: picture(campaign) for done in play(campaign, seed)}
        chronicle = campaign.chronicle(players=False)
        for part in chronicle.parts:
            replay = campaign.chapter(part, chronicle.table.as_of, players=False).played
            for line, time, party in replay.steps:
                if line.id in seen:
                    clock, characters, _ = seen[line.id]
                    assert time == clock
                    assert {s.name: s.pools for s in party.values()} == {
                        s.name: s.pools for s in characters if not s.npc
                    }


@given(SEEDS, SYSTEMS)
def test_a_corrected_replay_ends_where_things_stand_and_any_event_explains(new_file, seed, system):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        list(play(campaign, seed))
        take(campaign, ("start_session", (), {}))
        campaign.wait("1s")
        assert list(campaign.replay(corrected=True).end.values()) == [s for s in picture(campaign)[1] if not s.npc]
        for line in campaign.log():
            explained = campaign.explain(line.id)
            assert explained.line == line
            assert explained.now or line.standing != "in force"


@given(SEEDS, SYSTEMS)
def test_an_export_imports_as_the_same_campaign(new_file, seed, system):
    path = new_file(system)
    with started(path, seed) as campaign:
        with campaign.transaction():
            list(play(campaign, seed))
        logfile.export(campaign, path.with_suffix(".jsonl"))
        with logfile.restore(path.with_suffix(".jsonl"), path.with_suffix(".copy")) as copy:
            assert (copy.seal(), picture(copy)) == (campaign.seal(), picture(campaign))


@given(SEEDS, SYSTEMS, st.sampled_from(["undo", "amend", "after"]))
def test_a_correction_gives_the_campaign_that_was_right_at_first(new_file, seed, system, how):
    random = Random(seed)
    right_step, wrong_step = (("injure", (random.choice(NAMES), random.randint(1, 12)), {}) for _ in range(2))
    story = Story(random, system)
    steps = [story.step() for _ in range(60)]
    right, wrong = started(new_file(system), seed), started(new_file(system), seed)
    with right, wrong, right.transaction(), wrong.transaction():
        for step in steps[:10]:
            take(right, step), take(wrong, step)
        anchor = wrong.note("here").events[0]
        slip = None if how == "after" else take(wrong, wrong_step).events[0]
        if how != "undo":
            take(right, right_step)
        for step in steps[10:]:
            # An event once accepted applies, so the law is about commands that both would accept.
            tried = [take(campaign, step, dry_run=True) for campaign in (right, wrong)]
            if all(tried) and len({tuple(line.who for line in done.lines) for done in tried}) == 1:
                take(right, step), take(wrong, step)
        who, amount = right_step[1]
        if how == "undo":
            wrong.undo(slip)
        elif how == "amend":
            wrong.amend(slip, {"amount": amount}, who=who)
        else:
            wrong.injure(who, amount, after=anchor)
        assert likeness(wrong) == likeness(right)


@given(SEEDS, st.lists(st.integers(1, 200_000), min_size=2, max_size=5), st.sampled_from(["rest", "tense", "wait"]))
def test_splitting_a_rest_or_a_wait_changes_nothing(new_file, seed, parts, how):
    pictures = []
    for rests in ([sum(parts)], parts):
        with started(new_file(), seed) as campaign, campaign.transaction():
            story = Story(Random(seed))
            for _ in range(30):
                take(campaign, story.step())
            take(campaign, ("end_battle", (), {}))
            for seconds in rests:
                campaign.wait(seconds) if how == "wait" else campaign.rest(seconds, NAMES, tense=how == "tense")
            owed = picture(campaign)
            take(campaign, ("roll", (NAMES,), {}))
            pictures.append((owed, picture(campaign)))
    assert pictures[0] == pictures[1]


def test_more_versions_of_an_event_than_fit_a_page_leave_the_last_in_force(gm):
    gm("injure ada 1", "injure ada 1", *(f"amend {number} --amount {number % 3 + 2}" for number in range(5, 45)))
    gm("injure ada 1", "rebuild")
    assert gm.pool("Ada", "hp") == "4/10"


@given(SEEDS, SYSTEMS)
def test_the_short_path_of_an_append_leaves_what_the_long_one_would(new_file, monkeypatch, seed, system):
    pictures = []
    for long in (False, True):
        with monkeypatch.context() as paths, started(new_file(system), seed) as campaign, campaign.transaction():
            if long:
                paths.setattr("tracker.campaign.write.commit.only_adds", lambda draft: False)
            pictures.append([(done.changes, done.time, picture(campaign)) for done in play(campaign, seed, 40)])
    short, long = pictures
    assert [one[1:] for one in short] == [one[1:] for one in long]
    assert all(change in a[0] for a, b in zip(short, long, strict=True) for change in b[0])
