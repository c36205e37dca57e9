"""One event in words: what happened, the arithmetic, and what changed."""

from typing import NamedTuple

from msgspec.structs import asdict

from tracker.campaign.answers import DefinedPool, Line
from tracker.history.told import Change
from tracker.rules.character import AWAY, Pool, Status
from tracker.rules.clock import Calendar, duration
from tracker.rules.engine import Engine
from tracker.rules.events import Checked, ConditionAdded, Renamed, Retimed, SessionMark, Settled, Switch, pool_label
from tracker.rules.inputs import parameters
from tracker.rules.pool_events import OnAPool, PoolAdded
from tracker.rules.trace import Reason, outcome
from tracker.rules.turns import TurnTaken
from tracker.rules.words import count, roll_name

# The flag for a check that a later correction has turned round, by whether it passed at the table.
TURNED = {True: "passed then, now failed", False: "failed then, now passed"}


class Detail(NamedTuple):
    text: str
    # good, bad, warn, dim or nothing. It only ever repeats what the text says.
    tone: str = ""


def pool_value(pool: Pool) -> str:
    return str(pool.now) if pool.max is None else f"{pool.now}/{pool.max}"


def entries(listed: dict[str, int | str]) -> str:
    return ", ".join(f"{name} {listed[name]}" for name in sorted(listed, key=str.casefold))


def terms(reasons: list[Reason]) -> str:
    summed = [reason for reason in reasons if reason.value is not None]
    return ", ".join(f"{r.label} {r.value:{'+' if index else ''}}" for index, r in enumerate(summed))


def worked_out(reasons: list[Reason]) -> str:
    """The numbers that a script read or worked out."""
    return ", ".join(dict.fromkeys(f"{r.label} {r.value}" for r in reasons if r.label and r.value is not None))


def secrecy_mark(one: Line | DefinedPool) -> str:
    if one.private:
        return f"private to {', '.join(one.audience)}" if one.audience else "private"
    return "secret" if one.secret else ""


class Wording:
    def __init__(self, system: Engine, calendar: Calendar) -> None:
        self.system, self.when = system, calendar.show

    def title(self, state: str) -> str:
        return self.system.title(state)

    def label(self, key: str) -> str:
        """The heading of a value on a sheet."""
        return self.system.game.labels.get(key) or key.replace("_", " ").replace("-", " ").capitalize()

    def rolls(self, check: str, number: int) -> str:
        return count(number, roll_name(self.system.rolls.get(check, check)))

    def owed(self, status: Status) -> str:
        return ", ".join(self.rolls(check, number) for check, number in status.owed.items())

    def pools(self, status: Status) -> str:
        shown = ((name, pool) for name, pool in status.pools.items() if pool.now or pool.max)
        return ", ".join(f"{pool_label(name)} {pool_value(pool)}" for name, pool in shown)

    def is_in_use(self, name: str, pool: Pool) -> bool:
        """While its maximum is 0, a pool that a formula defines is shown only in JSON."""
        return pool.max != 0 or name in self.system.game.pool_names

    def in_use(self, pools: dict[str, Pool]) -> dict[str, Pool]:
        return {name: pool for name, pool in pools.items() if self.is_in_use(name, pool)}

    def standing(self, status: Status) -> list[str]:
        if "dead" in status.states:
            return [self.title("dead")]
        return [*map(self.title, status.states), *status.conditions]

    def headline(self, line: Line) -> str:
        """What happened, with the character's name."""
        if not line.event:
            return "A change, with no cause given"
        if isinstance(line.event, Switch):
            what = f": {self.headline(line.subject)}" if line.subject else ""
            return f"{line.event.words().capitalize()}{what}"
        if isinstance(line.event, Renamed):
            # Its one remark is the name that it replaced.
            return f"{line.told.reasons[0].label if line.told.reasons else 'A character'} {line.event.words()}"
        return f"{line.name} {self.system.words(line.event)}".lstrip()

    def call(self, line: Line) -> str:
        """What a roll is called for, and then its circumstances."""
        assert line.event
        said = []
        for name, parameter in parameters(type(line.event)).items():
            match getattr(line.event, name):
                case True:
                    said.append(parameter.option)
                case str(text) if text:
                    said.insert(0, self.system.game.labels.get(text, text))
                case int(number) if number:
                    said.append(f"{number:+}" if name == "mod" else f"{parameter.option} {number}")
        return ", ".join(said)

    def is_quiet(self, line: Line) -> bool:
        """Whether it only keeps the books, so that a list for people can leave it out."""
        return bool(line.event and line.event.quiet and not (line.subject or line.now or line.told.taken_off))

    def flags(self, line: Line) -> list[str]:
        """What has become of it."""
        flags = [mark] if (mark := secrecy_mark(line)) else []
        if line.standing in ("amended", "undone"):
            later = ", ".join(f"#{number}" for number in line.corrections[:5])
            flags.append(f"{line.standing}: {later}" if later else line.standing)
        if line.retimed:
            flags.append(f"retimed to {duration(line.retimed)}")
        if line.turned and line.told.check:
            flags.append(TURNED[line.told.check.success])
        return flags

    def amendment(self, line: Line) -> str:
        old, new = line.subject, line.event
        if not (old and old.event and new) or isinstance(new, Switch):
            return ""
        before, after = asdict(old.event), asdict(new)
        changed = [
            key
            for key in after
            if before.get(key) != after[key] and (key in parameters(type(new)) or key in ("sheet", "lists"))
        ]
        said = [f"{key} was {before.get(key)}" for key in changed if key in ("roll", "mod")]
        if len(said) < len(changed) and old.event.words() != new.words():
            said.append(f"was: {old.event.words()}")
        else:
            said += [f"{key} was {str(before.get(key)).lower()}" for key in changed if key not in ("roll", "mod")]
        said += [f"was for {old.name}"] if old.who != line.who else []
        said += [f"was at {self.when(old.time)}"] if old.time != line.time else []
        return f"amends #{old.id}" + (f" ({'; '.join(said)})" if said else "")

    def arithmetic(self, line: Line) -> Detail | None:
        told, event, summed = line.told, line.event, terms(line.told.reasons)
        if told.idle and not isinstance(event, Settled):
            return Detail("idle, as there is no such pool or action", "dim")
        if not isinstance(event, Checked):
            total = sum(reason.value or 0 for reason in told.reasons)
            return Detail(f"{summed} = {total}") if "," in summed else None
        if not event.own_dice().number:
            return Detail("idle, as no such roll is owed", "dim") if told.idle else None
        rolled = f"rolled {event.roll}"
        if event.faces and event.faces != (event.roll,):
            rolled += f" ({'+'.join(map(str, event.faces))})"
        if not told.check:
            return Detail(f"{rolled}: idle, as no such roll is owed" if told.idle else rolled, "dim")
        rolled += f" {told.bonus:+}" if told.bonus else ""
        against = "" if told.check.target is None else f" against {told.check.target}"
        said = f"{rolled}{against}: {outcome(told.check, told.is_critical_success(event))}"
        if summed not in ("", f"target {told.check.target}"):
            said += f" ({summed})"
        return Detail(said, "good" if told.check.success else "bad")

    def change(self, change: Change, in_full: bool = False, why: str = "", names_conditions: bool = False) -> str:
        """`in_full` also gives what an event's own words make plain, such as that a rest has begun."""
        parts = []
        for name, (before, after) in change.pools.items():
            if before and after and not (self.is_in_use(name, before) and self.is_in_use(name, after)):
                # It comes into view or goes out of it, which is news only if it holds something.
                parts += [f"no more {pool_label(name)}"] * bool(before.now and not after.max)
                parts += [f"{pool_label(name)} {pool_value(after)}"] * bool(after.now)
            elif before and after:
                was = str(before.now) if before.max == after.max else pool_value(before)
                parts.append(f"{pool_label(name)} {was} -> {pool_value(after)}")
            elif before and change.stays:
                parts.append(f"no more {pool_label(name)}")
            elif after and (after.now or after.max):
                parts.append(f"{pool_label(name)} {pool_value(after)}")
        if why:
            parts = [*parts[:-1], f"{parts[-1]} ({why})"] if parts else [why]
        if not change.stays and any(after is None for _, after in change.pools.values()):
            return "no longer in the campaign"
        unsaid = () if in_full else (AWAY, *self.system.activities)
        gained = [state for state in change.gained if state not in unsaid]
        lost = [state for state in change.lost if state not in unsaid]
        if "dead" in gained:
            return ", ".join([*parts, f"now {self.title('dead')}"])
        parts += [f"now {self.title(state)}" for state in gained]
        if in_full or names_conditions:
            # A rulebook's condition is as often a noun, such as a major wound.
            verb = "gains the condition" if self.system.game.scripting else "now"
            parts += [f"{verb} {name}" for name in change.put_on]
        parts += [f"no longer {self.title(state)}" for state in lost] + [f"{name} ends" for name in change.taken_off]
        for check, (before_count, after_count) in change.owed.items():
            if after_count > before_count:
                parts.append(f"owes {self.rolls(check, after_count - before_count)}" + " more" * bool(before_count))
            elif in_full:
                parts.append(f"{self.rolls(check, before_count - after_count)} no longer owed")
        return ", ".join(parts)

    def result(self, line: Line, with_script: bool = True) -> list[Detail]:
        """The arithmetic, and what it did to the event's own character."""
        told = line.told
        # For these, a remark only links to an earlier event.
        links = isinstance(line.event, Renamed | Settled | TurnTaken) or (line.event and line.event.ending)
        cites = isinstance(line.event, ConditionAdded | PoolAdded)
        remarks = [r.label for r in told.reasons if r.value is None and not (links or (cites and r.sources))]
        scripted = (
            bool(line.event and line.event.scripted)
            or bool(told.asides)
            or bool(told.put_on and isinstance(line.event, OnAPool))
        )
        said = self.change(told, why="; ".join(remarks), names_conditions=scripted or isinstance(line.event, Settled))
        # A 0 is worth a mention only where it is why nothing changed.
        numbers = [r for r in told.asides if with_script and (r.value or not (said or told.check))]
        found = [self.arithmetic(line), Detail(worked_out(numbers), "dim"), Detail(said)]
        found += [Detail(r.label, "warn") for r in told.asides if r.value is None]
        return [detail for detail in found if detail and detail.text]

    def details(self, line: Line, with_now: bool = True) -> list[Detail]:
        found = [Detail(amends, "warn")] if (amends := self.amendment(line)) else []
        if line.told.past and not amends:
            how = "due" if isinstance(line.event, Settled) else "placed"
            found.append(Detail(f"{how} at {self.when(line.time)}", "dim"))
        found += self.result(line)
        # A session's start and end carry a roll call, which is no change.
        if with_now and not isinstance(line.event, SessionMark):
            corrects = bool(line.subject or line.told.past or isinstance(line.event, Retimed))
            changes = ((name, self.change(change, corrects)) for name, change in line.now)
            found += [Detail(f"{name}{' now' * corrects}: {said}") for name, said in changes if said]
            if line.told.clock is not None:
                found.append(Detail(f"the clock moves to {self.when(line.told.clock)}"))
        found += [
            Detail(f"{what}: {text}", "dim") for what, text in (("note", line.note), ("reason", line.reason)) if text
        ]
        return found
