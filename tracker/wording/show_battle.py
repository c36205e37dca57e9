"""A battle on the screen: the turn that has just begun, and the fighters in their order."""

from collections.abc import Iterator

from tracker.campaign.answers import Battle, Fighter, Recorded, Turn
from tracker.rules.events import pool_label
from tracker.wording.events import Wording, entries, pool_value
from tracker.wording.rows import Row, Span, cells, pad, row


def whose_turn(turn: Turn) -> str:
    return f"Round {turn.round}: {turn.name or 'the GM'}'s turn"


def _numbers(fighter: Fighter) -> str:
    """The first pool, any other that is not full, and the values that do not depend on the turn."""
    every = list(fighter.status.pools.items())
    pools = every[:1] + [(name, pool) for name, pool in every[1:] if pool.max is not None and pool.now != pool.max]
    said = [f"{pool_label(name)} {pool_value(pool)}" for name, pool in pools]
    return ", ".join([*said, *(f"{heading} {value}" for heading, value in fighter.values.items())])


def _troubles(words: Wording, fighter: Fighter) -> list[str]:
    return [said for said in words.standing(fighter.status) if said not in map(words.title, words.system.activities)]


def turn(words: Wording, done: Recorded) -> Iterator[Row]:
    assert done.battle
    if not (done.battle.turn and done.battle.fighters):
        # A player has passed the turn to someone of whom they know nothing.
        yield row(whose_turn(done.battle.turn) if done.battle.turn else "The turn passes to the GM.")
        return
    begun, (fighter,) = done.battle.turn, done.battle.fighters
    tag, status = f"#{begun.event} ", fighter.status
    troubles: list[Span] = [(f", {said}", "warn") for said in _troubles(words, fighter)]
    yield row(
        (tag, "id"), f"Round {begun.round}: ", (status.name, "name"), f", {_numbers(fighter)}", *troubles, hang=len(tag)
    )
    for detail in words.result(done.lines[-1]) if done.lines and words.system.game.scripting else ():
        if not detail.text.startswith("owes "):
            yield row(" " * len(tag), detail, hang=len(tag) + 2)
    if fighter.attacks:
        yield row(" " * len(tag), f"attacks: {entries(fighter.attacks)}", hang=len(tag) + 2)
    if status.owed:
        yield row(
            " " * len(tag),
            (f"owes {words.owed(status)}: ", "warn"),
            words.system.settle_hint(status),
            hang=len(tag) + 2,
        )
    changes = [change for line in done.lines for change in line.now]
    changes += [(line.name, line.told) for line in done.lines if line.event and line.event.quiet]
    meanwhile = [f"{name}: {said}" for name, change in changes if (said := words.change(change))]
    if meanwhile:
        yield row(" " * len(tag), ("; ".join(meanwhile), "dim"), hang=len(tag) + 2)


def fighters(words: Wording, battle: Battle) -> Iterator[Row]:
    if battle.turn:
        yield row((whose_turn(battle.turn), "name"))
    else:
        yield row(("`next` gives the turn to the first of these.", "dim"))
    width = min(20, max(cells(one.status.name) for one in battle.fighters))
    for one in battle.fighters:
        mark = "> " if battle.turn and battle.turn.name == one.status.name else "  "
        troubles = _troubles(words, one) + ([f"owes {words.owed(one.status)}"] if one.status.owed else [])
        numbers = [] if "dead" in one.status.states else [_numbers(one)]
        yield row(
            mark,
            (" " * 5 if one.initiative is None else f"{one.initiative:<5g}", "dim"),
            (pad(one.status.name, width), "dim" if one.out else "name"),
            "  " + "".join(numbers) + ", " * bool(numbers and troubles),
            (", ".join(troubles), "warn"),
            hang=width + 9,
        )
