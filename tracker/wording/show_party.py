"""Characters on the screen: the status, a sheet, a ledger, the odds."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from tracker.campaign.answers import Audit, DefinedPool, Table
from tracker.rules.actions import Odds
from tracker.rules.character import Pool, Sheet, Status
from tracker.rules.events import pool_label
from tracker.rules.words import count
from tracker.wording import tables
from tracker.wording.events import Wording, entries, pool_value, secrecy_mark
from tracker.wording.rows import WIDTH, Row, Span, cells, pad, row
from tracker.wording.show_battle import whose_turn

BAR, CELL = 8, 19
# Past this many tables of odds, a mob is cut short.
MOST_TABLES = 2
DIGITS = re.compile("[0-9]+")


def _bar(name: str, pool: Pool, length: int, blocks: bool) -> list[Span]:
    maximum, label = pool.max or 0, f"{pool_label(name)} "
    if not maximum and not pool.now:
        return [(pad(f"{label}0/0", CELL), "dim")]
    # Only a full pool looks full, and only an empty one empty.
    filled = length if pool.now == maximum else 0 if pool.now <= 0 else max(1, length * pool.now // maximum)
    tone = "bad" if 3 * pool.now < maximum else "warn" if 3 * pool.now < 2 * maximum else "good"
    full, empty = "█░" if blocks else "#."
    value = pad(f" {pool_value(pool)} ", CELL - length - len(label))
    return [(label, ""), (full * filled, tone), (empty * (length - filled), "dim"), (value, "bad" * (pool.now <= 0))]


def _lines_of(widths: dict[str, int]) -> list[list[str]]:
    lines: list[list[str]] = []
    for name, width in widths.items():
        if not lines or sum(map(widths.__getitem__, lines[-1])) + width > WIDTH - 1:
            lines.append([])
        lines[-1].append(name)
    return lines


def _character(words: Wording, status: Status, rest: dict[str, str], blocks: bool) -> Iterator[Row]:
    bars = {name: pool for name, pool in words.in_use(status.pools).items() if pool.max is not None}
    tallies = [f"{pool_label(name)} {pool.now}" for name, pool in status.pools.items() if pool.max is None and pool.now]
    kind = " (NPC)" * status.npc + " (retired)" * status.retired
    standing = ", ".join([*tallies, *words.standing(status)])
    yield row((status.name, "name"), (kind, "dim"), (f"  {standing}" * bool(standing), "warn"), hang=4)
    length = BAR if len(bars) > 2 else 3 * BAR
    drawn = {name: _bar(name, pool, length, blocks) for name, pool in bars.items()}
    widths = {name: sum(cells(text) for text, _ in spans) for name, spans in drawn.items()}
    for names in _lines_of(widths):
        yield row("  ", *(span for name in names for span in drawn[name]))
        if rest.keys() & names:
            needs, column = "", 2
            for name in names:
                if name in rest:
                    needs = f"{pad(needs, column + cells(pool_label(name)))} rest: {rest[name]}"
                column += widths[name]
            yield row((needs, "dim"))
    if status.owed:
        yield row((f"  owes {words.owed(status)}: ", "warn"), words.system.settle_hint(status), hang=4)


def table(words: Wording, title: str, found: Table, remark: str, blocks: bool) -> Iterator[Row]:
    yield row(
        (title, "name"),
        f", {words.when(found.time)}",
        (f". {whose_turn(found.turn)}" if found.turn else "", ""),
        (remark, "warn"),
    )
    for status in found.characters:
        yield from _character(words, status, found.rest.get(status.name, {}), blocks)
    if found.in_the_wings:
        yield row((f"In the wings: {count(found.in_the_wings, 'NPC')}. `status '*'` lists them too.", "dim"))
    elif not found.characters:
        yield row("Nobody is here yet: `character add NAME` adds a character.")


def sheet(words: Wording, one: Sheet) -> Iterator[Row]:
    def pairs(values: Mapping[str, float | str]) -> str:
        said = {
            key: ("yes" if v else "no") if isinstance(v, bool) else v if isinstance(v, str) else f"{v:g}"
            for key, v in values.items()
        }
        return ", ".join(f"{words.label(key)} {value}" for key, value in said.items())

    seldom = {key for key, field in words.system.fields.items() if field.seldom}
    yield row((one.name, "name"), (" (NPC)" * one.npc, "dim"))
    pools = ", ".join(f"{pool_label(name)} {pool_value(pool)}" for name, pool in words.in_use(one.pools).items())
    points = ", ".join(f"{pool_label(name)} {cost:+}" for name, cost in one.points.items() if cost)
    for heading, text in (
        ("Attributes", pairs(one.attributes)),
        ("Traits", pairs({key: v for key, v in one.traits.items() if v or key.replace("_", "-") not in seldom})),
        ("Derived", pairs({key: value for key, value in one.derived.items() if key not in one.pools})),
        ("Pools", pools),
        ("Points spent", points),
        *((f"{key}s".capitalize(), entries(own)) for key, own in one.lists.items()),
        ("Conditions", ", ".join(one.conditions)),
        ("States", ", ".join(map(words.title, one.states))),
    ):
        if text:
            yield row((f"  {heading:14}", "dim"), text, hang=16)


def own_pools(found: list[DefinedPool]) -> Iterator[Row]:
    for character, theirs in groupby(found, lambda one: one.character):
        yield row((character, "name"))
        for one in theirs:
            said = f"{pool_label(one.definition.name)} {pool_value(one.value)}: {one.definition.described()}"
            mark = secrecy_mark(one)
            yield row((f"  #{one.event} ", "id"), said, (f" [{mark}]" * bool(mark), "warn"), hang=4)
    if not found:
        yield row("Nobody has a pool of their own: `pool add` gives one.")


def ledger(words: Wording, audit: Audit) -> Iterator[Row]:
    when = max((len(words.when(one.time)) for one in audit.rows), default=4)
    tag = 1 + max((len(str(one.event or "")) for one in audit.rows), default=0)
    for pool in audit.pools:
        rows = [one for one in audit.rows if one.pool == pool]
        if (
            len(audit.pools) > 1
            and pool not in words.system.game.pool_names
            and not any(r.value or r.max for r in rows)
        ):
            continue
        yield row((f"{audit.name}: {pool_label(pool)}", "name"))
        for one in rows:
            yield row(
                (f"  {words.when(one.time):{when}} ", "dim"),
                (f"{f'#{one.event}' if one.event else '':>{tag}} ", "id"),
                (f"{one.change:+4}", "bad" if one.change < 0 else "good"),
                f" = {pool_value(Pool(one.value, one.max)):6} {one.cause or '(no cause given)'}",
                hang=when + tag + 18,
            )


def odds(found: list[Odds], full: bool) -> Iterator[Row]:
    return _odds_in_full(found) if full or len(found) == 1 else _odds_side_by_side(found)


def _odds_side_by_side(found: list[Odds]) -> Iterator[Row]:
    outcomes = _outcomes(found)
    labels, columns = ["would roll against", *outcomes], []
    for one in found:
        chances = {label: f"{ways / out_of:.1%}" for label, ways, out_of in one.outcomes}
        columns.append(tables.Column(one.name, [str(one.target), *(chances.get(label, "-") for label in outcomes)]))
    shown = [column for part in tables.side_by_side(labels, columns)[:MOST_TABLES] for column in part]
    yield from tables.table(labels, shown)
    if len(shown) < len(found):
        yield row((f"... and {len(found) - len(shown):,} more: --full lists them.", "dim"))


def _outcomes(found: list[Odds]) -> list[str]:
    """Everyone's, in the order in which each has them. Those that differ only in a number stand together."""
    kinds: list[str] = []
    for one in found:
        place = 0
        for kind in (DIGITS.sub("", outcome.label) for outcome in one.outcomes):
            if kind not in kinds:
                kinds.insert(place, kind)
            place = kinds.index(kind) + 1
    labels = {outcome.label for one in found for outcome in one.outcomes}
    return sorted(labels, key=lambda label: (kinds.index(DIGITS.sub("", label)), [*map(int, DIGITS.findall(label))]))


def _odds_in_full(found: list[Odds]) -> Iterator[Row]:
    for one in found:
        yield row((one.name, "name"), f" would roll against {one.target}")
        for label, ways, out_of in one.outcomes:
            yield row(f"  {label:28}{ways / out_of:7.1%}", (f"  {ways:3}/{out_of}", "dim"))
