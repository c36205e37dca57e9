"""`stats`, on the screen and as JSON."""

from collections.abc import Iterator
from math import sqrt

from msgspec.structs import asdict

from tracker.campaign.answers import Dice, Figures, Stats, Threat
from tracker.rules.clock import DAY, HOUR, MINUTE, duration
from tracker.rules.events import pool_label
from tracker.rules.words import count, listed
from tracker.wording.as_json import Json
from tracker.wording.events import Wording
from tracker.wording.rows import Row, row
from tracker.wording.sessions import session_title
from tracker.wording.tables import Column, table

# Past this, the list of threats is cut.
MOST_THREATS = 5
# Fair dice stray further than this many standard errors about one time in twenty.
UNUSUAL = 1.96


def _mean(rolled: Dice) -> float | None:
    return rolled.total / rolled.rolls if rolled.rolls else None


def _expected(rolled: Dice) -> float | None:
    return rolled.fair / rolled.rolls if rolled.rolls else None


def _is_unusual(rolled: Dice) -> bool:
    return abs(rolled.total - rolled.fair) > UNUSUAL * sqrt(rolled.variance)


def as_json(found: Stats) -> Json:
    def rolls(rolled: Dice) -> Json:
        figures = {"mean": _mean(rolled), "expected": _expected(rolled), "unusual": _is_unusual(rolled)}
        return {"rolls": rolled.rolls, "total": rolled.total, **figures}

    characters = [{**asdict(c), "typed": rolls(c.typed), "generated": rolls(c.generated)} for c in found.characters]
    return {"session": found.session, "characters": characters, "threats": found.threats}


def stats(words: Wording, found: Stats, full: bool) -> Iterator[Row]:
    yield row((f"{session_title(found.session) if found.session else 'The whole campaign'}, as it stands now", "name"))
    if not (everyone := found.characters):
        if found.session:
            yield row("There is nobody to count: leave out --session for the whole campaign.")
        else:
            yield row("There is nobody to count: `character add NAME` adds a character.")
        return
    for part in (_pools(words, everyone), _states(words, everyone), _checks(everyone), _threats(found.threats, full)):
        if rows := list(part):
            yield from (row(), *rows)


def _pools(words: Wording, everyone: list[Figures]) -> Iterator[Row]:
    tallies = list(dict.fromkeys(pool for one in everyone for pool in one.tallies))
    bars = list(dict.fromkeys(pool for one in everyone for pool in one.lost if pool not in tallies))
    # A rulebook may have pools that nobody has yet, such as the higher spell slots.
    unused = [pool for pool in bars if not any(one.lost.get(pool) or one.lowest.get(pool) for one in everyone)]
    bars = [pool for pool in bars if pool not in unused or pool in words.system.game.pool_names]

    def columns(group: str, pools: list[str], values: list[dict[str, int]]) -> list[Column]:
        cells = {pool: [f"{one[pool]:,}" if pool in one else "" for one in values] for pool in pools}
        return [Column(pool_label(pool), cells[pool], group * (pool == pools[0])) for pool in pools]

    lost = columns("Lost", bars, [one.lost for one in everyone])
    lowest = columns("Lowest", bars, [one.lowest for one in everyone])
    gained = columns("Gained", tallies, [one.gained for one in everyone])
    yield from table([one.name for one in everyone], lost + lowest + gained)
    hardest: dict[str, list[str]] = {}
    # The game's own tallies count harm, and a table's may count anything.
    harms = [pool for pool in tallies if pool in words.system.game.pool_names]
    for pool in bars + harms if len(everyone) > 1 else ():
        costs = [(one.gained if pool in tallies else one.lost).get(pool, 0) for one in everyone]
        names = [one.name for one, cost in zip(everyone, costs, strict=True) if cost == max(costs)]
        if max(costs) and len(names) < len(everyone):
            hardest.setdefault(listed(names), []).append(pool_label(pool))
    if hardest:
        yield row("Hit hardest: ", "; ".join(f"{names} ({', '.join(pools)})" for names, pools in hardest.items()), ".")


def _about(seconds: int) -> str:
    """To two units, as the seconds of a year are of no interest."""
    unit = HOUR if seconds >= DAY else MINUTE if seconds >= HOUR else 1
    return duration(round(seconds / unit) * unit)


def _states(words: Wording, everyone: list[Figures]) -> Iterator[Row]:
    if met := [one for one in everyone if one.seconds]:
        yield row(("Time in each state", "dim"))
    for one in met:
        said = (
            f"{words.title(state)} {_about(one.seconds[state])}" + (f" (x{n:,})" if n > 1 else "")
            for state, n in sorted(one.episodes.items(), key=lambda pair: -one.seconds[pair[0]])
        )
        yield row((one.name, "name"), f": {', '.join(said)}")


def _checks(everyone: list[Figures]) -> Iterator[Row]:
    if not (rollers := [one for one in everyone if one.typed.rolls or one.generated.rolls]):
        return
    columns = [
        Column("made", [f"{one.checks:,}" for one in rollers], "Checks"),
        Column("passed", [f"{one.passed:,}" for one in rollers]),
        Column("", [f"{one.passed / one.checks:.0%}" if one.checks else "" for one in rollers]),
    ]
    both = {"Typed dice": [one.typed for one in rollers], "Generated dice": [one.generated for one in rollers]}
    fair = {one.fair / one.rolls for rolls in both.values() for one in rolls if one.rolls}
    for group, rolls in both.items():
        if any(one.rolls for one in rolls):
            means = [f"{_mean(one):.2f}{'*' if _is_unusual(one) else ' '}" if one.rolls else "" for one in rolls]
            columns += [Column("rolls", [f"{one.rolls:,}" for one in rolls], group), Column("mean ", means)]
            if len(fair) > 1:
                columns.append(Column("fair", [f"{_expected(one):.2f}" if one.rolls else "" for one in rolls]))
    yield from table([one.name for one in rollers], columns)
    unusual = any(_is_unusual(one) for rolls in both.values() for one in rolls)
    average = f"Fair dice average {min(fair):g}." if len(fair) == 1 else "Each roll is judged by its own dice."
    yield row((average + " * They stray this far less than 1 time in 20." * unusual, "dim"))


def cost(threat: Threat) -> str:
    return ", ".join(f"{pool_label(pool)} {change:+,}" for pool, change in threat.change.items()) or "no cost"


def _threats(threats: list[Threat], full: bool) -> Iterator[Row]:
    if threats:
        yield row(("The threats that cost most", "dim"))
    for threat in threats if full else threats[:MOST_THREATS]:
        yield row((threat.name, "name"), f": {cost(threat)}, in {count(threat.met, 'meeting')}")
    if not full and len(threats) > MOST_THREATS:
        yield row((f"... and {len(threats) - MOST_THREATS:,} more: --full lists them.", "dim"))
