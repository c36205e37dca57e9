"""What is kept of a GURPS sheet in any format. Speed, Move, Dodge and all that is personal stay behind."""

import math

from tracker.errors import Refusal
from tracker.rules.limits import folded
from tracker.systems.gurps.files import traits

SCORES = ("st", "dx", "iq", "ht", "will", "per", "qn")


class SheetReading:
    """What has been read of one sheet, and what the GM should hear about it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.sheet = {"fearlessness": 0, "combat-reflexes": 0}
        self.pools: dict[str, int] = {}
        self.remarks: list[str] = []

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

    def other_pool(self, name: str) -> None:
        self.remarks.append(f"the pool {name[:40].strip()!r} is left out, as these rules do not have it")

    def trait(self, text: str, levels: float | None = None) -> bool:
        """Whether the rules count it. Levels that the sheet states go before any in the name."""
        name, in_name = traits.title(text)
        if key := traits.COUNTED.get(folded(name)):
            self.count(key, levels if levels is not None else 1 if in_name is None else in_name)
        elif folded(name) in traits.UNCOUNTED:
            self.leave_out(name)
        return key is not None

    def count(self, key: str, levels: float) -> None:
        self.sheet[key] = self.sheet[key] + self.whole(key, levels) if key == "fearlessness" else 1

    def leave_out(self, name: str) -> None:
        self.remarks.append(f"{name[:80].strip()} is left out, as these rules do not count it")

    def compare_fright(self, theirs: float) -> None:
        """The sheet's own total shows whatever was bought, or came from a trait that was not recognised."""
        ours = self.sheet.get("will", 10) + self.sheet["fearlessness"] + 2 * self.sheet["combat-reflexes"]
        if theirs != ours:
            self.remarks.append(
                f"its Fright Check is {theirs:g}, but Will, Fearlessness and Combat Reflexes make {ours}, "
                f"so {theirs - ours:+g} is left out"
            )

    def finish(self) -> "SheetReading":
        if missing := [key.upper() for key in SCORES if key not in self.sheet]:
            self.remarks.append(f"the sheet has no {', '.join(missing)} (default 10)")
        if missing := [key.upper() for key in ("qp", "sp") if key not in self.sheet]:
            self.remarks.append(f"no {' or '.join(missing)} (default: as its attribute)")
        for key in ("hp", "fp"):
            if not self.sheet.setdefault(key, 0):
                self.remarks.append(f"no {key.upper()}, so that pool is unused")
        return self
