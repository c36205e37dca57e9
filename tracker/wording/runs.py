"""Runs of events that read better as one: a group doing the same thing, and a backlog of daily rolls."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tracker.campaign.answers import Line, Step
from tracker.rules.events import Settled
from tracker.rules.turns import BattleEnded, RoundBegun, TurnTaken
from tracker.rules.words import listed
from tracker.wording.events import Detail, Wording, secrecy_mark

# Shorter runs are given one by one.
FEWEST_ALIKE, FEWEST_ROLLS = 3, 7


class Summed(NamedTuple):
    lines: Sequence[Line]
    headline: str
    details: list[Detail]

    @property
    def tag(self) -> str:
        first, last = min(line.id for line in self.lines), max(line.id for line in self.lines)
        return f"#{first}" if first == last else f"#{first} to #{last}"


def lines_of(item: Line | Summed) -> Sequence[Line]:
    return item.lines if isinstance(item, Summed) else [item]


def _deed(words: Wording, line: Line) -> tuple[object, ...]:
    """Lines are alike if only the name differs."""
    if not (line.event and line.who) or line.subject or words.flags(line):
        return (id(line),)
    return line.command, words.system.words(line.event), words.details(line)


def alike(words: Wording, lines: Sequence[Line]) -> Iterator[Line | Summed]:
    for _, same in groupby(lines, lambda line: _deed(words, line)):
        run = list(same)
        names = list(dict.fromkeys(line.name for line in run))
        if len(run) < FEWEST_ALIKE or len(names) < len(run):
            yield from run
        else:
            everyone = listed(names) if " and " in listed(names) else f"{listed(names[:-1])} and {names[-1]}"
            deed = words.headline(run[0]).removeprefix(names[0])
            yield Summed(run, f"Each of {everyone}{deed}", words.details(run[0]))


def _is_routine(words: Wording, line: Line) -> bool:
    """A roll that fell due as time passed, and that gave no state and has not been corrected."""
    event, told = line.event, line.told
    plain = told.check and not (told.gained or told.put_on or line.subject or line.corrections)
    return isinstance(event, Settled) and event.check in words.system.periodic and bool(plain)


def rolls(words: Wording, lines: Sequence[Line], with_now: bool = True) -> list[Line | Summed]:
    """One command's lines. Each character's routine rolls stand where the first of them did."""
    routine: dict[tuple[int, str], list[Line]] = {}
    for line in lines:
        if _is_routine(words, line):
            routine.setdefault((line.who, secrecy_mark(line)), []).append(line)
    if sum(map(len, routine.values())) < FEWEST_ROLLS:
        return list(lines)
    firsts = {run[0].id: run for run in routine.values()}
    taken = {line.id for run in routine.values() for line in run}
    return [
        _rolls(words, firsts[line.id], with_now) if line.id in firsts else line
        for line in lines
        if line.id in firsts or line.id not in taken
    ]


def _rolls(words: Wording, run: list[Line], with_now: bool) -> Summed:
    made: Counter[str] = Counter()
    passed: Counter[str] = Counter()
    for line in run:
        assert isinstance(line.event, Settled) and line.told.check
        made[line.event.check] += 1
        passed[line.event.check] += line.told.check.success
    said = ", ".join(f"{words.rolls(check, number)} ({passed[check]:,} passed)" for check, number in made.items())
    changes = (words.change(change) for line in run if with_now for _, change in line.now)
    details = [Detail(text) for text in changes if text]
    details += [Detail(f"note: {note}", "dim") for note in dict.fromkeys(line.note for line in run) if note]
    mark = secrecy_mark(run[0])
    return Summed(run, f"{run[0].name} makes {said}" + f" [{mark}]" * bool(mark), details)


def command(words: Wording, lines: Sequence[Line]) -> Iterator[Line | Summed]:
    """Both kinds of summing up, for a replay."""
    for _, run in groupby(rolls(words, lines), type):
        items = list(run)
        single = [item for item in items if isinstance(item, Line)]
        yield from alike(words, single) if single else items


def worth_reading(words: Wording, steps: list[Step]) -> list[Step]:
    """Without the turns and the rounds in which nothing happened, and the events that only keep the books."""
    kept: list[Step] = []
    # Going backwards: whether anything has happened since the start of the turn, and of the round.
    in_turn = in_round = False
    for step in reversed(steps):
        line = step.line
        is_marker = isinstance(line.event, TurnTaken | RoundBegun)
        plain = is_marker and line.standing == "in force" and not words.details(line)
        if isinstance(line.event, TurnTaken):
            keep, in_turn = in_turn or not plain, False
        elif isinstance(line.event, RoundBegun):
            keep, in_turn = in_round or not plain, False
        else:
            keep = not words.is_quiet(line)
            in_turn = (in_turn or keep) and not isinstance(line.event, BattleEnded)
        in_round = not isinstance(line.event, RoundBegun | BattleEnded) and (in_round or keep)
        if keep:
            kept.append(step)
    return kept[::-1]


def commands(words: Wording, steps: list[Step], full: bool) -> Iterator[tuple[int, list[Line | Summed]]]:
    """What each command did, with the clock. One that spans several times comes once for each."""
    for (_, clock), same in groupby(steps if full else worth_reading(words, steps), lambda s: (s.line.command, s.time)):
        lines = [step.line for step in same]
        yield clock, list(lines if full else command(words, lines))
