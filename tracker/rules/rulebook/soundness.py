"""What only a whole rulebook shows: that time stays in closed form, that owing ends, and what an event costs."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from tracker.rules import limits
from tracker.rules.formulas import Formula, key_of
from tracker.rules.rulebook.book import Rulebook
from tracker.rules.rulebook.scripts import Script
from tracker.rules.rulebook.tables import Table

# A call costs about so many operations.
CALL = 20


def check(book: Rulebook, sections: Mapping[str, Table], needs: Iterable[tuple[Table, Formula]]) -> None:
    defined, pools = book.defined, sections["pools"]
    for key, name in pools.names():
        if moving := sorted(
            one for one in defined.follows.get(defined.pools[name].max_key, ()) if defined.by_key[one].pace
        ):
            hint = "A maximum can depend only on pools that neither recover nor drain."
            pools.table(key).fault("max", f"It depends on {moving[0]}, which moves with time.", hint)
    for table, need in needs:
        table.attempt("while", lambda: defined.must_keep_time(need))  # noqa: B023
    _check_switches(book, sections["actions"])
    _check_cost(book, sections)


def _check_switches(book: Rulebook, actions: Table) -> None:
    """`amend` has the options of all the actions, and turns a switch off with `--no-`."""
    negatives = {f"no_{key_of(name)}" for action in book.actions.values() for name, _ in action.inputs.flags}
    for key, name in actions.names():
        for taken in sorted(negatives & {*book.actions[name].keys, *book.defaults}):
            option = taken.replace("_", "-")
            actions.fault(key, f"`--{option}` would also turn off `--{option[3:]}`.", "Rename one of the two.")


def _check_cost(book: Rulebook, sections: Mapping[str, Table]) -> None:
    defined = book.defined
    size = {key: 1 + (defined.formulas[key].size if key in defined.formulas else 0) for key in defined.order}
    after = {pool: 1 + sum(size[key] for key in size if pool in defined.follows[key]) for pool in defined.by_key}
    afresh = sum(size.values()) + len(book.defaults)

    def cost(script: Script, sets_off: bool = False) -> int:
        calls = sum(CALL + afresh * (name in ("add", "remove")) for name, _ in script.calls)
        hooks = (_on_losing(book, pool) for pool, loses in script.changes if loses and sets_off)
        return (
            script.size + calls + sum(after[pool] for pool, _ in script.changes) + sum(map(cost, filter(None, hooks)))
        )

    def of_all(when: str) -> int:
        return sum(cost(script) for key, script in book.on.items() if key.startswith(when))

    any_event = afresh + of_all("become")
    # A day of rest is cut into stretches at each of its marks, and after each the pools may cross every line again.
    stretches = max(1, len(defined.rest_lengths)) * (1 + 2 * len(defined.lines or ()))
    stretch = sum(need.size for need in defined.needs) + sum(after[pool.key] for pool in defined.moving) + CALL
    refills = sum(
        after[pool.key] + (pool.start.size if pool.start else 0) for pool in defined.by_key.values() if pool.by_rest
    )
    costs = [
        (
            sections["on"],
            "",
            any_event + max(of_all("rest") + refills + stretches * stretch, *map(of_all, ("lose", "turn", "sheet"))),
        )
    ]
    for key, name in sections["actions"].names():
        action = book.actions[name]
        test = sum(part.size for part in action.test.formulas) if action.test else 0
        costs.append((sections["actions"], key, any_event + test + cost(action.does, sets_off=True)))
    for table, key, steps in costs:
        if steps > limits.STEPS:
            cause = f"One event or day of rest could run {steps:,} operations, and the most is {limits.STEPS:,}."
            table.fault(key, cause, "Shorten the scripts, or the formulas that follow from what they change.")


def _on_losing(book: Rulebook, key: str) -> Script | None:
    return book.on.get(f"lose {book.defined.by_key[key].name}")


def in_order_of_owing(book: Rulebook, actions: Table) -> list[str]:
    """The actions that have dice, each before those that it can owe."""
    owed_by: dict[str, list[str]] = {name: [] for name, action in book.actions.items() if action.inputs.dice}
    for name in owed_by:
        does = book.actions[name].does
        for script in (does, *filter(None, (_on_losing(book, pool) for pool, loses in does.changes if loses))):
            for call, other in script.calls:
                if call == "owe":
                    owed_by[other].append(name)
    try:
        return list(TopologicalSorter(owed_by).static_order())
    except CycleError as error:
        circle = error.args[1]
        key = next(key for key, name in actions.names() if name == circle[0])
        hint = "A `lose` script counts too. Use `every`, or the script of a turn, for a roll that comes again."
        actions.fault(key, f"Rolls could be owed without end: {' owes '.join(circle)}.", hint)
        return []
