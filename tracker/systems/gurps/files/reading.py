"""What is kept of a GURPS sheet in any format. Speed, Move, Dodge and all that is personal stay behind."""

import math

from tracker.errors import Refusal

SCORES = ("st", "dx", "iq", "ht", "will", "per", "qn")
# They bear on fright in GURPS, but not in these rules.
UNCOUNTED = ("unfazeable", "fearfulness", "enhanced time sense")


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

    def trait(self, name: str, levels: float) -> bool:
        """Whether the rules count it."""
        key = name.strip().casefold()
        if key == "fearlessness":
            self.sheet[key] += self.whole(key, levels)
        elif key == "combat reflexes":
            self.sheet["combat-reflexes"] = 1
        elif key in UNCOUNTED:
            self.remarks.append(f"{name.strip()} is left out, as these rules do not count it")
        return key in ("fearlessness", "combat reflexes")

    def finish(self) -> "SheetReading":
        if missing := [key.upper() for key in SCORES if key not in self.sheet]:
            self.remarks.append(f"the sheet has no {', '.join(missing)} (default 10)")
        if missing := [key.upper() for key in ("qp", "sp") if key not in self.sheet]:
            self.remarks.append(f"no {' or '.join(missing)} (default: as its attribute)")
        for key in ("hp", "fp"):
            if not self.sheet.setdefault(key, 0):
                self.remarks.append(f"no {key.upper()}, so that pool is unused")
        return self
