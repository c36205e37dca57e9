"""A retime gives the campaign in which the right length was entered at first."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.campaigns import DURATIONS, NAMES, Story, likeness, play, started, take
from tracker import Campaign
from tracker.history.postponing import Postponement
from tracker.history.record import at_slot
from tracker.history.timescale import Timescale
from tracker.rules.clock import parse_duration
from tracker.rules.events import Stretch

pytestmark = pytest.mark.usefixtures("snapshots_close_together")


class Twins:
    """Two campaigns of the same commands. One has every length right at first, and the other gets there by retimes."""

    def __init__(self, right, wrong, random):
        self.right, self.wrong, self.random = right, wrong, random
        self.story = Story(random, right.system.name)
        # The same event's number in each, and for each wait in the wrong one, its right length.
        self.twin, self.lengths, self.retimes = {}, {}, []

    def both(self, right_step, wrong_step=None):
        steps = [(self.right, right_step), (self.wrong, wrong_step or right_step)]
        tried = [take(campaign, step, dry_run=True) for campaign, step in steps]
        # An event once accepted applies, so the law is about commands that both would accept.
        if not all(tried) or len({tuple((one.name, one.event.kind) for one in done.lines) for done in tried}) > 1:
            return []
        right, wrong = (take(campaign, step).events for campaign, step in steps)
        self.twin |= dict(zip(wrong, right, strict=True))
        return wrong

    def record(self):
        method, arguments, options = step = self.story.step()
        if method in ("waive", "fugue", "kill", "set_rule"):
            return  # With these, which rolls there are to make depends on when they are made.
        if method not in ("wait", "rest"):
            self.both(step)
        elif events := self.both(step, (method, (self.random.choice(DURATIONS), *arguments[1:]), options)):
            pauses = [number for number in events if self.wrong.explain(number).line.event.kind in ("wait", "rest")]
            self.lengths[self.random.choice(pauses)] = arguments[0]

    def correct(self):
        number = self.random.choice(list(self.twin)[self.random.choice((0, -6)) :])
        line, who = self.wrong.explain(number).line, self.random.choice(NAMES)
        method, arguments, options = self.random.choice(
            [
                *[("undo", (), {})] * 2,
                *[("redo", (), {})] * 2,
                ("amend", ({"amount": self.random.randint(0, 12)},), {}),
                ("amend", ({"noisy": True},), {}),
                ("injure", (who, 3), {}),
            ]
        )
        if line.event.quiet:
            return  # It comes and goes with its wait, which `mend` brings back and undoes again.
        if method == "injure":
            if line.standing == "in force":
                self.both(*((method, arguments, {"after": n}) for n in (self.twin[number], number)))
        elif not (line.event.kind == "wait" and method == "redo" and self.overlaps(number)):
            self.both(*((method, (n, *arguments), options) for n in (self.twin[number], number)))

    def overlaps(self, number):
        return any(line.id > number and line.event.kind == "wait" for line in self.wrong.log())

    def meddle(self):
        if self.lengths and self.random.random() < 0.6:
            step = ("retime", (self.random.choice(list(self.lengths)), self.random.choice(DURATIONS)), {})
            if done := take(self.wrong, step, absorb=self.random.random() < 0.2):
                self.retimes += done.events
        elif self.retimes:
            take(self.wrong, (self.random.choice(("undo", "redo")), (self.random.choice(self.retimes),), {}))

    def roll(self, campaign):
        """The same dice on any day, so that it does not matter when they are rolled."""
        for name in NAMES:
            for kind in ("stability", "lsp", "healing"):
                while take(campaign, ("roll", (name, kind), {"roll": 9})):
                    pass

    def mend(self):
        """Gives each wait its right length. One that is undone is brought back for that, and undone again."""
        for number, length in self.lengths.items():
            undone = self.wrong.explain(number).line.standing == "undone"
            if undone:
                self.wrong.redo(number)
            take(self.wrong, ("retime", (number, length), {}))
            if undone:
                self.wrong.undo(number)


@settings(max_examples=2 * settings().max_examples)
@given(st.integers(0, 10**6), st.sampled_from(["gurps", "gurps", "gurps", "prime", "diving"]))
def test_any_mix_of_corrections_ends_as_the_campaign_that_was_right_at_first(new_file, seed, system):
    random = Random(seed)
    right, wrong = started(new_file(system), seed), started(new_file(system), seed)
    with right, wrong, right.transaction(), wrong.transaction():
        twins = Twins(right, wrong, random)
        twins.both(("injure", ("all", 7), {}))
        for _ in range(60):
            random.choice([*[twins.record] * 5, *[twins.correct] * 3, twins.meddle, twins.meddle])()
            if system == "gurps" and random.random() < 0.1:
                twins.roll(wrong)
        twins.mend()
        for campaign in (right, wrong) if system == "gurps" else ():
            twins.roll(campaign)
        assert likeness(wrong) == likeness(right)
        for time in random.choices(range(likeness(right)[0] + 1), k=5):
            assert likeness(wrong, at=time) == likeness(right, at=time)
        assert wrong.verify().error == ""


@given(st.randoms(use_true_random=False))
def test_every_game_time_has_slots_in_order_however_stretches_overlap(random):
    stretches = []
    for _ in range(8):
        timescale, start = Timescale(stretches), random.randint(0, 20)
        stretches.append(
            Stretch(timescale.last(start), timescale.last(start + random.randint(1, 9)), random.randint(1, 9))
        )
    timescale = Timescale(stretches)
    slots = [slot for time in range(60) for slot in (timescale.first(time), timescale.last(time))]
    assert [timescale.time(at_slot(slot)) for slot in slots] == [time for time in range(60) for _ in range(2)]
    assert list(map(at_slot, slots)) == sorted(map(at_slot, slots))


@pytest.mark.parametrize(
    ("lines", "clock"),
    [
        # One wait lies inside another.
        ("wait 10d; undo; wait 1h; redo; retime 4 10m; retime 6 20m", "20m"),
        # The rest is both shortened and moved.
        ('lose ada 5 fp; rest 10d ada; amend 5 --at "day 1 01:00"; retime 6 10m', "10m"),
        # A wait that was undone owes nothing to the one that took its place.
        ("wait 10d; undo; wait 1h; retime 6 20m; redo 4", "10d"),
        ("wait 10d; undo; wait 1h; wait 2h; redo; retime 4 10m", "3h"),
        # Nor does that one owe anything to it.
        ("wait 10m; retime 4 8h; undo 4; wait 1h; undo 5", "1h"),
        ("wait 10m; retime 4 8h; undo 4; wait 1h; retime 7 9h; undo 5", "9h"),
        # The latest retime in force gives the length.
        ("wait 10m; retime 4 1h; retime 4 2h; undo 5; undo 6; redo 5", "1h"),
    ],
)
def test_tangled_waits_leave_a_sound_log(gm, lines, clock):
    *earlier, last = lines.split(";")
    gm(*earlier)
    before = gm.json("status")
    gm(last, "verify", "backup copy.db")
    assert gm.json("status")["time"] == parse_duration(clock)
    if "retime" in last:
        gm("undo")
        assert gm.json("status") == before


def test_a_retime_is_one_event_and_marks_only_what_it_names(gm):
    gm("lose ada 5 fp", "rest 20m", "session start", *["fright party --roll ada=3,bram=3"] * 3, "session end")
    said = gm("retime 5 5m")
    assert "#16 Retime of #5: 5m, not 20m" in said and "`retime 5 5m --absorb`" in said
    log = gm.json("log")["log"]
    assert {line["standing"] for line in log} == {"in force"} and log[-1]["id"] == 16
    assert [line["id"] for line in log if line["retimed"]] == [5, 6, 7]
    assert [line["time"] for line in gm.json("replay 1")["events"]] == [1200] * 8
    assert [line["time"] for line in gm.json("replay 1 --corrected")["events"]] == [300] * 8
    assert "Ada rests for 20m [retimed to 5m]" in gm("explain 5")


def test_an_event_can_be_placed_in_the_time_that_a_retime_added(either):
    either("spend ada 9 fp", "rest 10m", "retime 5 8h", 'injure ada 1 --at "day 1 00:35"', "injure ada 2 --after 9")
    assert (either.pool("Ada", "fp"), either.pool("Ada", "hp")) == ("4/10", "7/10")
    assert [row["time"] for row in either.json("audit ada hp")["rows"]] == [0, 2100, 2100]
    either("undo 8", "verify", "backup copy.db")
    assert [row["time"] for row in either.json("audit ada hp")["rows"]] == [0, 600, 600]


def test_a_retime_cannot_be_absorbed_by_nothing_or_by_too_little(gm):
    assert "No later wait" in gm.refused(f"retime {gm.event('wait 1h')} 5m --absorb")
    gm("wait 10m")
    assert "#5, lasts 10m: too short to give up 10m" in gm.refused("retime 4 70m --absorb")


@pytest.fixture
def postponed(monkeypatch):
    """The lag of each refold that stopped early."""
    lags, real = [], Postponement.of
    monkeypatch.setattr(Postponement, "of", lambda self, *given: lags.append(self.lag) or real(self, *given))
    return lags


@pytest.mark.parametrize("system", ["gurps", "prime"])
def test_an_old_retime_leaves_the_snapshots_that_a_fold_would(new_file, postponed, system):
    # With fewer, none might get as far as postponing.
    for seed in range(max(4, settings().max_examples // 2)):
        with started(new_file(system), seed) as campaign, campaign.transaction():
            story, random = Story(Random(seed), system), Random(seed)
            for _ in range(6):
                take(campaign, story.step())
            wait = campaign.wait(random.choice(DURATIONS)).events[-1]
            campaign.wait("1m")
            campaign.add_character("Late")
            campaign.add_condition("late", "dazed", None, "1h")
            list(play(campaign, seed, 120))
            for step in (("retime", (wait, random.choice(DURATIONS)), {}), ("undo", (), {}), ("redo", (), {})):
                take(campaign, step)
                assert campaign.verify().error == ""
    assert min(postponed) < 0 < max(postponed)


@given(st.integers(0, 10**6), st.sampled_from(["gurps", "gurps", "prime", "diving"]))
def test_postponing_a_state_moves_every_time_in_it(new_file, seed, system):
    early, late = (Campaign.open(new_file(system), dice=Random(seed)) for _ in range(2))
    with early, late, early.transaction(), late.transaction():
        story, rules = Story(Random(seed), system), early.system
        early.wait(1), late.wait(1001)
        steps = [("add_character", (name,), {}) for name in NAMES]
        for _ in range(40):
            steps += [story.step(), ("roll", ("all",), {})]
        for step in steps:
            take(early, step), take(late, step)
            heads = [[one.head for one in both._connection.bare_timeline().cache.party()] for both in (early, late)]
            assert [Postponement(0, 1000).of(rules, one).state for one in heads[0]] == [one.state for one in heads[1]]


def test_whoever_joined_at_the_end_of_a_wait_that_absorbs_still_verifies(gm):
    gm("wait 1d", "wait 35m", "character add Cy", "wait 1h", "injure cy 1", "retime 4 10m --absorb")
    assert gm("verify", "undo", "verify", "redo", "verify")
