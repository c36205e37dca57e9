"""From a rulebook's text to a `Rulebook`, or to the list of its faults. The text is never trusted."""

import re
from collections.abc import Collection
from functools import lru_cache, partial
from itertools import pairwise

from tracker.errors import Refusal
from tracker.rules import limits, pool_definitions, toml
from tracker.rules.definitions import Definitions, Hook, Hooks, TimedRoll
from tracker.rules.dice import Dice
from tracker.rules.formulas import Formula, formula, key_of, likely, must_name_only, plain_name
from tracker.rules.pool_definitions import PoolDefinition, StateDefinition, define_pool, length, with_own_max
from tracker.rules.rulebook import doubts, names, soundness
from tracker.rules.rulebook.book import Deed, Rulebook, Test
from tracker.rules.rulebook.events import Inputs
from tracker.rules.rulebook.runner import Triggered
from tracker.rules.rulebook.scripts import Scope, Script, expression, script
from tracker.rules.rulebook.tables import HEAD, Faults, Table
from tracker.rules.sheets import Field

FORMAT = 1
SECTIONS = ("stats", "traits", "values", "pools", "states")
TOP = (*HEAD, *SECTIONS, "actions", "on")
POOL = ("title", "max", "start", "floor", "recovers", "drains", "resting", "while", "refills", "secret")
STATE = ("when", "means", "out")
ACTION = (
    *("help", "words", "amounts", "flags", "score", "extra", "dice", "target", "passes", "bonus", "critical"),
    *("every", "while", "resting", "players", "does"),
)
NO_SCRIPT = script("", Scope((), (), ()))


class Unsound(Refusal):
    """It names the first of a rulebook's faults, and has them all."""

    faults: list[Refusal]


def as_stored(text: str) -> tuple[str, ...]:
    """The log keeps it line by line, as no stored text may hold a control character."""
    if len(text) > limits.RULEBOOK:
        raise _unsound(
            [Refusal(f"It is over {limits.RULEBOOK:,} characters long.", "Check that it is the right file.")]
        )
    return tuple(line.rstrip() for line in re.split(r"\r\n?|\n", text.expandtabs(4).removeprefix("\ufeff").rstrip()))


@lru_cache(maxsize=32)
def read(lines: tuple[str, ...]) -> Rulebook:
    """Each text is read once."""
    faults = Faults(text := "\n".join(lines))
    as_stored(text)
    for number, line in enumerate(lines, 1):
        try:
            limits.text(line, "line")
        except Refusal as refusal:
            raise _unsound([refusal.within(f"Line {number}")]) from None
    try:
        values = toml.parse(text)
    except Refusal as refusal:
        raise _unsound([faults.not_toml(refusal)]) from None
    book = _Reader(Table(faults, (), values, TOP)).book()
    if faults.found or not book:
        raise _unsound(faults.in_order())
    return book


def _unsound(faults: list[Refusal]) -> Unsound:
    cause, hint = faults[0].typed
    more = f" `rulebook check FILE` names all {len(faults)} faults." if len(faults) > 1 else ""
    refusal = Unsound(cause, hint + more)
    refusal.faults = faults
    return refusal


class _Reader:
    def __init__(self, top: Table) -> None:
        self.top, self.faults = top, top.faults
        self.sections = {section: top.table(section) for section in (*SECTIONS, "actions", "on")}
        # By key: the section that has it. Every name is known before any formula is read, so their order is free.
        self.numbers: dict[str, str] = {}
        self.titles: dict[str, str] = {}
        # Each formula and script, with its place.
        self.texts: list[tuple[Table, str, Formula | Script]] = []
        self.owable: list[str] = []
        self.timed: list[TimedRoll] = []
        # Where each `while` is, to be tried once it is known which pools move.
        self.needs: list[tuple[Table, Formula]] = []

    def book(self) -> Rulebook | None:
        top, sections = self.top, self.sections
        if not self._is_readable():
            return None
        name = top.attempt("name", lambda: _name(top.text("name")))
        self._learn_names()
        stats, traits = self._fields("stats"), self._fields("traits")
        values = {
            name: one
            for key, name in sections["values"].names()
            if (one := self._formula(sections["values"], key, True))
        }
        pools = [pool for key, name in sections["pools"].names() if (pool := self._pool(key, name))]
        states = [state for key, name in sections["states"].names() if (state := self._state(key, name))]
        if not sections["pools"].values:
            top.fault("", "It has no pool.", 'Give it one, such as [pools.hp] with max = "10".')
        actions = self._actions()
        on, hooks = self._on()
        initiative, seconds = self._formula(top, "initiative"), self._seconds(top, "round") or 6
        fight = [plain_name(word) for word in top.words("fight")]
        top.attempt("fight", lambda: must_name_only(list(map(key_of, fight)), self.numbers))
        titles = top.text("title"), top.text("credit", limits.NOTE)
        if self.faults.found or not (defined := self._definitions(pools, values, states, hooks)):
            return None
        fields = (
            {name: field for name, (field, _) in stats.items()},
            {name: field for name, (field, _) in traits.items()},
        )
        defaults = {key_of(name): default for name, (_, default) in (stats | traits).items()}
        book = Rulebook(
            name or "",
            *titles,
            *fields,
            defaults,
            self.titles,
            defined,
            actions,
            [],
            on,
            initiative,
            seconds,
            fight,
            doubts.about(self.texts, defined),
        )
        soundness.check(book, sections, self.needs)
        return book._replace(rolls=soundness.in_order_of_owing(book, sections["actions"]))

    def _is_readable(self) -> bool:
        if (number := self.top.get("format", FORMAT)) != FORMAT:
            self.top.fault("format", f"This program reads format {FORMAT}, not {number}.", "Upgrade the program.")
        elif sum(len(self.sections[section].values) for section in SECTIONS) > limits.NAMES:
            self.top.fault(
                "", f"It has over {limits.NAMES} stats, traits, values, pools and states.", "Leave some out."
            )
        elif max(len(self.sections[section].values) for section in ("actions", "on")) > limits.ACTIONS:
            self.top.fault("", f"It has over {limits.ACTIONS} actions, or scripts under [on].", "Leave some out.")
        else:
            return True
        return False

    def _learn_names(self) -> None:
        for section in SECTIONS:
            table = self.sections[section]
            for key, name in table.names():
                if section in ("pools", "states"):
                    table.table(key, POOL if section == "pools" else STATE)
                table.attempt(key, lambda: names.for_a_number(name, section in ("stats", "traits")))  # noqa: B023
                if key_of(name) in self.numbers:
                    table.fault(key, f"The name {name!r} is in [{self.numbers[key_of(name)]}] too.", "Choose another.")
                self.numbers[key_of(name)] = section
                if section == "pools" and isinstance(pool := table.values[key], dict) and "max" in pool:
                    self.numbers[f"max_{key_of(name)}"] = "maxima"
        for key, name in self.sections["actions"].names():
            action = self.sections["actions"].table(key, ACTION).values
            if "dice" in action and not (action.get("amounts") or action.get("score")):
                self.owable.append(name)

    def _keys_of(self, section: str) -> list[str]:
        return [key for key, its_section in self.numbers.items() if its_section == section]

    def _formula(self, table: Table, key: str, needed: bool = False, text: str | None = None) -> Formula | None:
        def known() -> Formula:
            must_name_only((read := formula(typed)).names, self.numbers)
            self.texts.append((table, key, read))
            return read

        typed = table.formula(key) if text is None else text
        return table.attempt(key, known) if typed or table.values.get(key, "" if needed else None) == "" else None

    def _seconds(self, table: Table, key: str) -> int:
        return (table.attempt(key, lambda: length(table.formula(key))) or 0) if key in table.values else 0

    def _fields(self, section: str) -> dict[str, tuple[Field, int]]:
        """Each with its default."""
        fields, table = {}, self.sections[section]
        for key, name in table.names():
            given, hint = table.values[key], ""
            if isinstance(given, str) and given.strip("-0123456789 "):
                hint = "Give a whole number. A formula belongs under [values]."
                hint = "Move it to the top of the file, above the first heading." if key in HEAD else hint
            one = Table(
                self.faults,
                (section, key),
                given if isinstance(given, dict) else {"default": table.get(key, 0, hint)},
                ("title", "default", "low", "high", "aliases"),
            )
            default, low, high = one.get("default", 0), one.get("low", -limits.SCORE), one.get("high", limits.SCORE)
            if not -10 * limits.SCORE <= low <= default <= high <= 10 * limits.SCORE:
                hint = f"Keep low, default and high in that order, and within {10 * limits.SCORE:,} of 0."
                one.fault("", f"Its default is {default}, and its range {low} to {high}.", hint)
            self.titles[name] = one.text("title", limits.NAME)
            fields[name] = (
                Field(self.titles[name] or name.replace("-", " ").capitalize(), low, high, tuple(one.words("aliases"))),
                default,
            )
        return fields

    def _pool(self, key: str, name: str) -> PoolDefinition | None:
        table, known = self.sections["pools"].table(key, POOL), len(self.faults.found)
        self.titles[name] = table.text("title", limits.NAME)
        top, start, during = (table.formula(part) for part in ("max", "start", "while"))
        self._formula(table, "max", text=top)
        self._formula(table, "start", text=with_own_max(start, name))
        if need := self._formula(table, "while", text=with_own_max(during, name)):
            self.needs.append((table, need))
        moving = table.text("recovers"), table.text("drains"), table.get("resting", False), during
        floor, refills, secret = table.get("floor", 0), table.text("refills"), table.get("secret", False)
        for part, text in (("recovers", moving[0]), ("drains", moving[1]), ("refills", refills)):
            if text and (part, text.lower()) != ("refills", pool_definitions.SESSION):
                read_as = pool_definitions.rest_length if part == "refills" else pool_definitions.rate
                table.attempt(part, partial(read_as, text))
        if len(self.faults.found) > known:
            return None
        return table.attempt("", lambda: define_pool(name, top, start, floor, *moving, refills, secret))

    def _state(self, key: str, name: str) -> StateDefinition | None:
        table = self.sections["states"].table(key, STATE)
        if "when" not in table.values:
            table.fault("", "It has no `when`.", 'Give it a formula, such as when = "hp == 0".')
            return None
        means, out, when = table.text("means").rstrip("."), table.get("out", False), self._formula(table, "when", True)
        return when and StateDefinition(name, key_of(name), when, means, out)

    def _definitions(
        self, pools: list[PoolDefinition], values: dict[str, Formula], states: list[StateDefinition], hooks: Hooks
    ) -> Definitions | None:
        try:
            return Definitions(pools, values, states, self.timed, hooks)
        except Refusal as circle:
            # It goes at the formula that comes first in the file. A pool needs its maximum without saying so.
            needs = list(pairwise(circle.message.partition(": ")[2].rstrip(".").split(" needs ")))
            places = [self._place_of(key) for key, needed in needs if needed != f"max_{key}"]
            self.faults.add(min(places, key=self.faults.line), circle)
            return None

    def _place_of(self, key: str) -> tuple[str, ...]:
        """Of the formula that gives a number."""
        own = key.removeprefix("max_")
        written = next(one for one, name in self.sections[self.numbers[own]].names() if key_of(name) == own)
        part = {"maxima": ["max"], "pools": ["start"], "states": ["when"]}.get(self.numbers[key], [])
        return self.numbers[own], written, *part

    # Actions and scripts.

    def _actions(self) -> dict[str, Deed]:
        actions, table = dict[str, Deed](), self.sections["actions"]
        for key, name in table.names():
            table.attempt(key, lambda: names.for_an_action(name))  # noqa: B023
            if name in actions:
                table.fault(key, f"There are two actions called {name!r}.", "Choose another name.")
            actions[name] = self._action(table.table(key, ACTION), name)
        return actions

    def _action(self, table: Table, name: str) -> Deed:
        inputs = self._inputs(table, name)
        seen = [*inputs.keys, *["score"] * inputs.score, *["roll"] * ("dice" in table.values)]
        test = self._test(table, seen)
        seen += ["target", "passed", "margin", "critical"] * inputs.is_check
        if (every := self._seconds(table, "every")) and name not in self.owable:
            table.fault("every", "Only an action with dice and no arguments can be owed.", "Give it `dice` alone.")
        during, resting = self._formula(table, "while"), table.get("resting", False)
        if (during or resting) and "every" not in table.values:
            table.fault("while" if during else "resting", "It says when `every` counts.", "Give `every` too.")
        self.timed += [TimedRoll(name, every, resting, during)] * bool(every)
        self.needs += [(table, during)] if during else []
        return Deed(inputs, inputs.keys, test, self._script(table, "does", seen), every, table.get("players", False))

    def _inputs(self, table: Table, name: str) -> Inputs:
        flags, extra = table.table("flags"), table.table("extra")
        amounts = tuple(map(plain_name, table.words("amounts")))
        thrown = [(one, extra.attempt(key, lambda: Dice.read(extra.get(key, "1d6")))) for key, one in extra.names()]  # noqa: B023
        given = (
            [("amounts", one) for one in amounts]
            + [("flags", one) for _, one in flags.names()]
            + [("extra", one) for one, _ in thrown]
        )
        for index, (key, one) in enumerate(given[: limits.INPUTS + 1]):
            table.attempt(key, lambda: names.for_an_input(one))  # noqa: B023
            if key_of(one) in self.numbers or one in (other for _, other in given[:index]):
                table.fault(key, f"The name {one!r} stands for something else already.", "Choose another.")
        if len(given) > limits.INPUTS:
            table.fault("", f"It has over {limits.INPUTS} amounts, flags and extra dice.", "Divide it in two.")
        words, score = table.text("words"), table.get("score", False)
        known = [*(key_of(one) for _, one in given), *["score"] * score]
        if re.search("[{}]", re.sub(r"\{[^{}]*\}", "", words)):
            table.fault("words", "Its braces do not pair up.", "Write an input as {amount}.")
        for word in re.findall(r"\{([^}]*)\}", words):
            if key_of(word) not in known:
                table.fault("words", f"It has no input {word[:40]!r}.", likely(word, known))
        return Inputs(
            name,
            table.text("help", limits.NOTE),
            words,
            amounts,
            tuple((one, flags.text(key)) for key, one in flags.names()),
            score,
            tuple((one, own or Dice(1, 6)) for one, own in thrown),
            table.attempt("dice", lambda: Dice.read(table.get("dice", "1d6"))) if "dice" in table.values else None,
            not table.values.keys().isdisjoint(("target", "passes", "bonus", "critical")),
        )

    def _test(self, table: Table, seen: list[str]) -> Test | None:
        def read(key: str, *more: str) -> Script | None:
            text = table.formula(key)
            made = table.attempt(key, lambda: expression(text, self._scope([*seen, *more]))) if text else None
            self.texts += [(table, key, made)] if made else []
            return made

        if table.values.keys().isdisjoint(("target", "passes", "bonus", "critical")):
            return None
        if missing := [key for key in ("dice", "target", "passes") if table.values.get(key, "") == ""]:
            hint = 'A check needs all three, such as dice = "1d20", target = "10" and passes = "over".'
            table.fault("", f"It has no `{missing[0]}`.", hint)
        passes: str | Script | None = table.formula("passes").strip().lower()
        if isinstance(passes, str) and passes not in ("under", "over", ""):
            if re.fullmatch(r"[<=>]+|(roll[ -])?[a-z]+", passes) and passes not in (*self.numbers, *seen, "target"):
                table.fault("passes", f"{passes[:40]!r} is no way to pass.", 'Give "under", "over" or a formula.')
            else:
                passes = read("passes", "target")
        target, bonus, critical = read("target"), read("bonus"), read("critical", "target", "passed", "margin")
        return Test(target, passes, bonus, critical) if target and passes else None

    def _scope(self, inputs: Collection[str]) -> Scope:
        return Scope(self.numbers, self._keys_of("pools"), inputs, self.owable, names.STATES)

    def _script(self, table: Table, key: str, inputs: Collection[str]) -> Script:
        made = table.attempt(key, lambda: script(table.get(key, ""), self._scope(inputs))) or NO_SCRIPT
        self.texts.append((table, key, made))
        return made

    def _on(self) -> tuple[dict[str, Script], Hooks]:
        table, on = self.sections["on"], dict[str, Script]()
        lose, become, rest = dict[str, Hook](), dict[str, Hook](), dict[int, Hook]()
        others = "become", "rest", "turn", "sheet"
        for key in table.values:
            when, _, what = limits.folded(key).partition(" ")
            made, name = self._script(table, key, ("amount", "before") * (when not in others)), plain_name(what)
            if when in ("lose", "become") and key_of(name) not in (
                known := self._keys_of("pools" if when == "lose" else "states")
            ):
                table.fault(
                    key, f"There is no {'pool' if when == 'lose' else 'state'} {name[:40]!r}.", likely(name, known)
                )
            elif when == "lose":
                lose[name] = Triggered(made)
            elif when == "become":
                become[key_of(name)] = Triggered(made)
            elif when == "rest":
                name = str(seconds := table.attempt(key, lambda: length(what)) or 0)  # noqa: B023
                rest[seconds] = Triggered(made)
            elif when not in ("turn", "sheet") or what:
                table.fault(key, "No script runs on that.", self._likely_trigger(key))
            if (trigger := f"{when} {name}".strip()) in on:
                table.fault(key, "Another script runs on that already.", "Join the two.")
            on[trigger] = made
        return on, Hooks(lose, become, rest)

    def _likely_trigger(self, key: str) -> str:
        triggers = [f"lose {pool}" for pool in self._keys_of("pools")] + ["rest 8h", "turn", "sheet"]
        hint = likely(key, triggers + [f"become {state}" for state in self._keys_of("states")])
        return hint if hint.endswith("?") else 'They are "lose POOL", "become STATE", "rest 8h", turn and sheet.'


def _name(typed: str) -> str:
    if not typed:
        raise Refusal("The rulebook has no name.", 'Begin it with a line such as name = "my-game".')
    return limits.name(typed).lower()
