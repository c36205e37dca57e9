"""What the table was told. It is stored inside the hash, and the fold never reads it."""

import msgspec
from msgspec import Struct, field

from tracker.rules.character import Pool, Secrets, Status
from tracker.rules.events import Checked, Event
from tracker.rules.trace import Check, Reason, Trace


class Change(Struct, omit_defaults=True, gc=False):
    """How one character changed. The stored names are short, as nearly every event has them."""

    who: int = field(default=0, name="w")
    # Before and after; None while the character is not in the campaign.
    pools: dict[str, tuple[Pool | None, Pool | None]] = field(default={}, name="p")
    gained: list[str] = field(default=[], name="g")
    lost: list[str] = field(default=[], name="l")
    put_on: list[str] = field(default=[], name="on")
    taken_off: list[str] = field(default=[], name="off")
    owed: dict[str, tuple[int, int]] = field(default={}, name="o")
    # For whatever of this may be secret: see Status.secrets.
    secrets: Secrets = field(default={}, name="s")
    # A pool has come or gone, and the character has not.
    stays: bool = False

    def __bool__(self) -> bool:
        return bool(self.pools or self.gained or self.lost or self.put_on or self.taken_off or self.owed)


class Told(Change, omit_defaults=True, gc=False):
    """The event's own check, and the change to its own character at its own place."""

    check: Check | None = field(default=None, name="c")
    reasons: list[Reason] = field(default=[], name="r")
    # See Trace for these three.
    best: bool = False
    bonus: int = 0
    asides: list[Reason] = field(default=[], name="a")
    idle: bool = False
    # See Trace.about.
    about: int = 0
    # That place is in the past, so it is `now` that says what changed on the table.
    past: bool = False
    # Any other change that the command made to how things stand at the clock.
    now: list[Change] = []
    # Where a correction left the clock, if it moved it.
    clock: int | None = None

    def is_critical_success(self, event: Event | None) -> bool:
        if self.check and isinstance(event, Checked):
            return self.best or event.is_critical_success(self.check.success, self.check.target)
        return False

    @classmethod
    def of(cls, trace: Trace, before: Status | None, after: Status | None) -> Told:
        told = cls(check=trace.check, reasons=trace.reasons, idle=trace.idle, about=trace.about)
        told.best, told.bonus, told.asides = trace.best, trace.bonus, trace.asides
        describe(told, before, after)
        return told


# The characters whose seats see a private event.
Audience = tuple[int, ...]


class ToldTo(Told, omit_defaults=True, gc=False):
    """A private event's, as it is stored. Here the audience is inside the hash, and no reader of a `Told` has it."""

    audience: Audience = ()


def spell_private(told: Told, audience: Audience) -> str:
    return msgspec.json.encode(ToldTo(**msgspec.structs.asdict(told), audience=audience)).decode()


decode_told = msgspec.json.Decoder(Told).decode
decode_private = msgspec.json.Decoder(ToldTo).decode
NOBODY = Status("", False, False, {}, [], [], {})


def describe(change: Change, before: Status | None, after: Status | None) -> None:
    """Fills in the difference between two statuses."""
    old, new = before or NOBODY, after or NOBODY
    if old.pools != new.pools:
        pairs = {pool: (old.pools.get(pool), new.pools.get(pool)) for pool in old.pools | new.pools}
        change.stays = bool(before and after) and old.pools.keys() != new.pools.keys()
        change.pools = {pool: pair for pool, pair in pairs.items() if pair[0] != pair[1]}
    if old.states != new.states:
        change.gained = [state for state in new.states if state not in old.states]
        change.lost = [state for state in old.states if state not in new.states]
    if old.conditions != new.conditions:
        change.put_on = _not_in(new.conditions, old.conditions)
        change.taken_off = _not_in(old.conditions, new.conditions)
    if old.owed != new.owed:
        counts = {check: (old.owed.get(check, 0), new.owed.get(check, 0)) for check in old.owed | new.owed}
        change.owed = {check: pair for check, pair in counts.items() if pair[0] != pair[1]}
    if old.secrets or new.secrets:
        named = {*change.pools, *change.gained, *change.lost, *change.put_on, *change.taken_off}
        change.secrets = {
            tag: tuple(dict.fromkeys((*old.secrets.get(tag, ()), *new.secrets.get(tag, ()))))
            for tag in old.secrets | new.secrets
            if tag.partition(":")[2] in named
        }


def _not_in(names: list[str], others: list[str]) -> list[str]:
    if names[: len(others)] == others or others[: len(names)] == names:
        return names[len(others) :]
    known = set(others)
    return [name for name in names if name not in known]


def difference(who: int, before: Status | None, after: Status | None) -> Change:
    change = Change(who)
    describe(change, before, after)
    return change


def applied(status: Status, change: Change) -> Status:
    """The status that follows from being told of a change."""
    pools = status.pools | {pool: after for pool, (_, after) in change.pools.items()}
    owed = status.owed | {check: after for check, (_, after) in change.owed.items()}
    return msgspec.structs.replace(
        status,
        pools={pool: value for pool, value in pools.items() if value},
        states=[state for state in status.states if state not in (*change.lost, *change.gained)] + change.gained,
        conditions=_not_in(status.conditions, change.taken_off + change.put_on) + change.put_on,
        owed={check: count for check, count in owed.items() if count},
        secrets=status.secrets | change.secrets,
    )
