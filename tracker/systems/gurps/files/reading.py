"""What is kept of a GURPS sheet in any format. All that is personal stays behind."""

import math
import re
from collections.abc import Callable

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.pool_events import PoolAdded
from tracker.rules.sheets import Imported, is_dash
from tracker.rules.words import either, listed
from tracker.systems.gurps.character import Hero
from tracker.systems.gurps.files import traits
from tracker.systems.gurps.files.listing import ListsReading
from tracker.systems.gurps.sheet import FIELDS, POOLS, move_and_dodge, speed

SCORES = ("st", "dx", "iq", "ht", "will", "per", "qn")
TRAITS = (*traits.NAMES, "tolerance", "hardened")


def number(key: str, value: float | str | None) -> float | None:
    """A value that may be written as text. None if it is blank, or a dash."""
    if not isinstance(value, str):
        return value
    if not value.strip() or is_dash(value):
        return None
    # Three digits after the point could be a thousand.
    if not re.fullmatch(r"[-+−]?[0-9]{1,12}([.,][0-9]{1,2})?", value.strip()):
        raise Refusal(f"Its {key.upper()} is {value[:40]!r}, which is not one plain number.", "Write one such as 12.")
    return float(value.replace("−", "-").replace(",", "."))


def _level(written: object) -> int | None:
    value = None if written is None else number("", f"{written:.2f}" if isinstance(written, float) else str(written))
    if value is not None and abs(value) > limits.POOL:
        raise ValueError
    return None if value is None else math.floor(value)


def imported(name: str, source: str, read: Callable[[], SheetReading]) -> Imported:
    """One character of a file, or the reason why they cannot be imported."""
    try:
        reading = read()
    except Refusal as refusal:
        return Imported(name.strip(), False, {}, {}, source, refusal=refusal)
    remarks, own = tuple(reading.remarks), tuple(reading.own_pools)
    return Imported(
        name.strip(),
        reading.npc,
        reading.sheet,
        reading.pools,
        source,
        remarks,
        own_pools=own,
        lists=reading.lists.lists(),
        by_formula=reading.by_formula,
    )


def check_entries(label: str, count: int) -> None:
    if count > limits.IN_A_FILE:
        raise Refusal(f"{label} has {count:,} entries.", f"Split it into files of {limits.IN_A_FILE:,} or fewer.")


def place(label: str, index: int, among: int) -> str:
    return label if among == 1 else f"{label}, number {index + 1}"


class SheetReading:
    """What has been read of one sheet, and what the GM should hear about it."""

    def __init__(self) -> None:
        self.npc = False
        self.sheet = dict.fromkeys(TRAITS, 0)
        self.pools: dict[str, int] = {}
        self.own_pools: list[PoolAdded] = []
        self.remarks: list[str] = []
        self.lists = ListsReading()
        # Where the file's own Speed, Move and Dodge differ from those of the formulas.
        self.by_formula = ""

    def whole(self, key: str, value: float) -> int:
        if not math.isfinite(value):
            raise Refusal(f"Its {key.upper()} is not a number.", "Mend the sheet, and save it again.")
        if value != math.floor(value):
            self.remarks.append(f"{key.upper()} {value:g} is rounded down")
        return math.floor(value)

    def pool(self, key: str, maximum: float, now: float | None) -> None:
        self.sheet[key] = self.whole(key, maximum)
        if now is not None and now > maximum:
            self.remarks.append(f"{key.upper()} {now:g} is above its maximum, and starts full")
        elif now is not None and now < maximum:
            self.pools[key] = self.whole(key, now)

    def own_pool(self, name: str, maximum: object, now: object, floor: object = None) -> None:
        """With no maximum it is a tally. Its numbers are written freely, and never stop an import."""
        try:
            top, value, least = (_level(one) for one in (maximum, now, floor))
        except ValueError, Refusal:
            self.remarks.append(f"the pool {name[:40].strip()!r} is left out, as its numbers cannot be read")
            return
        value = (top or 0) if value is None else value
        if top is not None and value > top:
            self.remarks.append(f"{name[:40].strip()} {value} is above its maximum, and starts full")
        # Both programs let a pool go below its least, and the value is to be kept.
        least = min(least or 0, value, value if top is None else top)
        self.own_pools.append(PoolAdded(name, max="" if top is None else str(top), floor=least, value=value))

    def other_pool(self, name: str) -> None:
        self.remarks.append(f"the pool {name[:40].strip()!r} is left out")

    def own(self, key: str, value: object) -> None:
        """The file's own `speed`, `move` or `dodge`. Sheets write these freely, so only a plain number is noted."""
        if found := re.fullmatch(r"[0-9]{1,3}([.,][0-9]{1,9})?", str(value).strip()):
            amount = float(found[0].replace(",", "."))
            self.sheet.setdefault(key, round(100 * amount) if FIELDS[key].hundredths else math.floor(amount))

    def is_worn_down(self) -> bool:
        """Whether HP or FP is so low that a program will have halved Move and Dodge."""
        maxima = ((key, self.sheet[key]) for key in ("hp", "fp") if key in self.sheet)
        return any(3 * self.pools.get(key, top) < max(1, top) for key, top in maxima)

    def trait(self, text: str, levels: float | None = None) -> bool:
        """Whether the rules count it. Levels that the sheet states go before any in the name."""
        name, in_name, folded = traits.title(text)
        if key := traits.COUNTED.get(folded):
            self.count(key, levels if levels is not None else 1 if in_name is None else in_name)
            if folded == "very fit":
                self.sheet[key] = 2
            elif folded == "very rapid healing":
                self.remarks.append(f"{name} counts as Rapid Healing")
        elif folded in traits.UNCOUNTED:
            self.leave_out(name)
        return key is not None

    def count(self, key: str, levels: float) -> None:
        if key in traits.WITH_LEVELS:
            self.sheet[key] += self.whole(key, levels)
        else:
            self.sheet[key] = max(1, self.sheet[key])

    def leave_out(self, name: str) -> None:
        self.remarks.append(f"{name[:80].strip()} is left out")

    def compare_fright(self, theirs: float) -> None:
        """The sheet's own total shows whatever was bought, or came from a trait that was not recognised."""
        ours = self.sheet.get("will", 10) + self.sheet["fearlessness"] + 2 * self.sheet["combat-reflexes"]
        if theirs != ours:
            self.remarks.append(
                f"its Fright Check is {theirs:g}, but Will, Fearlessness and Combat Reflexes make {ours}, "
                f"so {theirs - ours:+g} is left out"
            )

    def _compare_derived(self) -> None:
        hero = Hero(dx=self.sheet.get("dx", 10), ht=self.sheet.get("ht", 10), per=self.sheet.get("per", 10))
        ours = dict(zip(("speed", "move", "dodge"), (round(100 * speed(hero)), *move_and_dodge(hero)), strict=True))
        if both := [
            f"{key.title()} {FIELDS[key].shown(value)} (not its {FIELDS[key].shown(self.sheet[key])})"
            for key, value in ours.items()
            if self.sheet.get(key, value) != value
        ]:
            self.by_formula = f"these rules give it {listed(both)}"

    def finish(self, pools_follow: bool = False) -> SheetReading:
        """With `pools_follow`, HP and FP that are not given follow their attributes, and are not unused."""
        self._compare_derived()
        self.remarks += self.lists.remarks()
        if not pools_follow:
            self.sheet |= {key: 0 for key in ("hp", "fp") if key not in self.sheet}
        if missing := [key.upper() for key in SCORES if key not in self.sheet]:
            self.remarks.append(f"the sheet has no {', '.join(missing)} (default 10)")
        if missing := [key.upper() for key in POOLS if key not in self.sheet]:
            self.remarks.append(f"no {either(missing)} (default: as its attribute)")
        self.remarks += [f"no {key.upper()}, so that pool is unused" for key in POOLS if self.sheet.get(key) == 0]
        return self
