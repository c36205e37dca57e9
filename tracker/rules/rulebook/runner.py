"""Running a rulebook's scripts on a character."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from tracker.rules import limits, pools, resting
from tracker.rules.character import SECRET, Character, Condition, Owed
from tracker.rules.definitions import Definitions, Occasion, Reading
from tracker.rules.pools import Game
from tracker.rules.rulebook.scripts import Script
from tracker.rules.trace import SOURCES, Reason, Trace


class Run(Struct, gc=False):
    """One event's scripts on their way, and all that they can do. A call that may change the numbers returns them."""

    game: Game
    c: Character
    defined: Definitions
    # What they add comes from this event, and what they owe is owed to it, with this step. See Owed.step.
    cause: int
    step: int
    trace: Trace | None
    # For a listener that wants words: the numbers that they read.
    read: dict[str, int] | None
    in_time: bool = False
    is_triggered: bool = False
    # The formulas and scripts so far, which are what the outcome has drawn on.
    scripts: list[Script] = []
    # For a listener: whether each thing that they did was to a secret pool.
    touched: list[bool] = []

    @staticmethod
    def of(game: Game, c: Character, occasion: Occasion, trace: Trace | None) -> Run:
        read: dict[str, int] | None = {} if trace and trace.wordy else None
        return Run(game, c, pools.definitions_of(game, c), occasion.cause, occasion.step, trace, read, occasion.in_time)

    def value(self, script: Script, names: dict[str, int]) -> Any:
        self.scripts.append(script)
        return script.run(self, self.c.numbers if self.read is None else self._numbers(), self.c.conditions, names)

    def _numbers(self) -> Mapping[str, int] | _Watched:
        return self.c.numbers if self.read is None else _Watched(self.c.numbers, self.read)

    def drawn_on(self) -> tuple[int, ...]:
        c, defined = self.c, self.defined
        if not (c.conditions or defined.secret):
            return ()
        reading = defined.reading(tuple(name for script in self.scripts for name in script.names))
        named = {name for script in self.scripts for name in script.conditions}
        return pools.drawn_on(c, Reading(reading.keys, reading.conditions | named, reading.is_secret))

    # What a script can do.

    def put(self, key: str, value: int) -> Any:
        pools.put(self.c, self.defined, pool := self.defined.by_key[key], value)
        if self.trace is None:
            return self.c.numbers
        self.touched.append(pool.secret)
        return self._numbers()

    def lose(self, key: str, amount: int) -> Any:
        before = (numbers := self.c.numbers)[key]
        if self.trace:
            numbers = self.put(key, before - amount)
        elif amount:
            pools.put(self.c, self.defined, self.defined.by_key[key], before - amount)
        if amount > 0 and (hooks := self.defined.hooks.lose) and not self.is_triggered:
            hook = hooks.get(self.defined.by_key[key].name)
            if isinstance(hook, Triggered):
                self.set_off(hook.script, {"amount": amount, "before": before})
                return self._numbers()
        return numbers

    def set_off(self, script: Script, names: dict[str, int]) -> None:
        """One under `[on]`, which sets off no other."""
        if not self.c.dead:
            self.is_triggered = True
            self.explain(script, names)
            self.is_triggered = False

    def explain(self, script: Script, names: dict[str, int]) -> None:
        """Runs a script, and tells a listener the numbers that it read and worked out."""
        if self.read is None or not self.trace:
            self.value(script, names)
            return
        reasons, first = self.trace.asides, len(self.trace.asides)
        self.scripts.append(script)
        drew, outer, self.read = self.drawn_on(), self.read, {}
        self.value(script, names)
        found = self.as_reasons(self.read) + [
            Reason(key.replace("_", " "), names[key], ()) for key in script.sets if key in names
        ]
        # With no label it is not shown, and only says what the script drew on.
        reasons[first:first] = [*found, *[Reason("", 0, drew[-SOURCES:])] * bool(drew)]
        self.read = outer

    def as_reasons(self, read: Mapping[str, int]) -> list[Reason]:
        """Pools and states are left out, as the answer shows them anyway."""
        defined, found = self.defined, []
        for key, value in read.items():
            if value and key.removeprefix("max_") not in defined.by_key and all(s.key != key for s in defined.states):
                name = key.replace("_", "-")
                sources = pools.drawn_on(self.c, defined.reading((key,)))
                found.append(Reason(self.game.labels.get(name, name.replace("-", " ")), value, sources))
        return found

    def add(self, name: str, seconds: int | None = None) -> Any:
        c, key = self.c, limits.folded(name)
        until, held = None if seconds is None else c.time + min(seconds, limits.DURATION), c.conditions.get(key)
        outlasts = held and (held.until is None or (until is not None and held.until >= until))
        if not outlasts and (until is None or until > c.time):
            c.conditions[key] = Condition(name, {}, until, self.cause, drew=self.drawn_on())
            pools.follow_conditions(self.game, c)
        return self._numbers()

    def remove(self, name: str) -> Any:
        self.touched.append(False)
        if self.c.conditions.pop(limits.folded(name), None):
            pools.follow_conditions(self.game, self.c)
        return self._numbers()

    def owe(self, action: str) -> None:
        c = self.c
        self.touched.append(False)
        if not self.in_time:
            c.owe(action, self.cause, step=self.step)
        elif not c.dead:
            # No event stands in this second, so it is owed as a roll that time brings is.
            c.owed.append(Owed(action, c.time, 0, 1, self.cause))

    def die(self) -> None:
        self.touched.append(False)
        self.c.die(self.cause)

    def wake(self) -> None:
        if self.c.rest_until or self.c.rested:
            resting.cut_short(self.c, self.trace)

    def say(self, text: str) -> None:
        if self.trace:
            self.trace.asides.append(Reason(text, None, ()))

    def refuse(self, text: str) -> None:
        if self.trace:
            self.trace.refusal = self.trace.refusal or text

    def mark_secrecy(self) -> None:
        if self.trace and self.touched and all(self.touched):
            self.trace.about = SECRET


class _Watched:
    def __init__(self, numbers: Mapping[str, int], read: dict[str, int]) -> None:
        self.numbers, self.read = numbers, read

    def __getitem__(self, key: str) -> int:
        self.read.setdefault(key, self.numbers[key])
        return self.numbers[key]


class Triggered:
    """A script under `[on]`, as the shared rules call it."""

    def __init__(self, script: Script) -> None:
        self.script = script

    def __call__(
        self, game: Game, c: Character, occasion: Occasion, trace: Trace | None, names: dict[str, int]
    ) -> None:
        Run.of(game, c, occasion, trace).set_off(self.script, names)
