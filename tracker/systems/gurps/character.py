"""A `gurps` character: the sheet, the pools, and the counts that recovery keeps."""

from collections.abc import Callable

from msgspec.structs import replace

from tracker.rules.character import Character, Condition
from tracker.rules.clock import MINUTE
from tracker.systems.gurps.events import CheckCalled, FrightCalled

# The rows of the SP recovery table, which are also how deep a character is.
STEADY, CRISIS, BREAKING = 0, 1, 2
# The edition of the rules since release 3.0.0.
MENDED = 2
ACTIVITIES = ("resting", "fighting", "dread")


class Hero(Character):
    st: int = 10
    dx: int = 10
    iq: int = 10
    ht: int = 10
    will: int = 10
    per: int = 10
    qn: int = 10
    fearlessness: int = 0
    combat_reflexes: int = 0
    high_pain_threshold: int = 0
    hard_to_kill: int = 0
    hard_to_subdue: int = 0
    fit: int = 0
    rapid_healing: int = 0
    hardened: int = 0
    # The modifier of a Fright Check at the sight of them.
    fright: int = 0
    # What stands in place of the formulas for `speed`, which is in hundredths, `move` and `dodge`.
    overrides: dict[str, int] = {}
    dr: int = 0
    # The locations whose DR does not follow from that.
    dr_at: dict[str, int] = {}
    tolerance: int = 0
    # Points bought or sold of each pool. None where the sheet said 0: that pool stays unused whatever its attribute.
    bought: dict[str, int | None] = {}

    hp: int = 0
    fp: int = 0
    qp: int = 0
    sp: int = 0
    lsp: int = 0
    max_hp: int = 0
    max_fp: int = 0
    max_qp: int = 0
    # Maximum SP before LSP, and after it.
    whole_sp: int = 0
    max_sp: int = 0
    half_paid: bool = False

    # The time and number of each recent Fright Check by threat, the threat met longest ago first.
    frights: dict[str, list[tuple[int, int]]] = {}
    # The latest calls. A result applies right after its call, so no earlier one is needed.
    fright_called: FrightCalled | None = None
    check_called: CheckCalled | None = None
    # The first injury and the first major wound of the battle in hand.
    injury: int = 0
    major_wound: int = 0
    # In a battle: the injury since their last turn began, and the shock that the injury before that gives now.
    wounds: int = 0
    wound_shock: int = 0
    # The roll that knocked them out, and the time and the roll of a mortal wound that calls for survival rolls.
    knocked_out: int = 0
    dying: tuple[int, int] | None = None
    # FP has been at minus its maximum, and not above 0 since.
    fainted: bool = False
    # The time and number of the last indulgence that gave a point.
    indulged: tuple[int, int] | None = None

    # The conditions with modifiers that have run out in this very second.
    lapsed: dict[str, Condition] = {}

    noisy: bool = False
    tense: bool = False
    # False only if no rest is on and every count is 0, which lets most events skip recovery altogether.
    counting: bool = False
    fp_count: int = 0
    qp_count: int = 0
    sp_count: int = 0
    lsp_count: int = 0
    hp_count: int = 0

    # The house rules, as of `time`.
    sp_cap: int | None = None
    cap_at_13: bool = True
    # Empty until the GM chooses, as the default depends on the edition.
    crisis_recovery: str = ""
    dread_stops_all: bool = True
    fp_every: int = 10 * MINUTE
    qp_every: int = 10 * MINUTE
    sp_every: int = 10 * MINUTE

    def postpone(self, moved: Callable[[int], int]) -> None:
        lag = moved(self.time) - self.time
        super().postpone(moved)
        self.frights = {threat: [(moved(time), n) for time, n in own] for threat, own in self.frights.items()}
        for condition in self.lapsed.values():
            condition.until = condition.until and moved(condition.until)
            condition.since += lag * bool(condition.repeat)
        self.indulged = self.indulged and (moved(self.indulged[0]), self.indulged[1])

        # Survival rolls are counted from it however long ago it was.
        self.dying = self.dying and (self.dying[0] + lag, self.dying[1])

    def expire_conditions(self) -> None:
        self.lapsed = {key: held for key, held in self.conditions.items() if held.mods and held.ends == self.time}
        super().expire_conditions()

    def as_the_second_began(self) -> Hero:
        """For a roll that time has brought, which still takes the conditions that end in its second."""
        return (
            replace(self, conditions=self.lapsed | self.conditions) if self.lapsed and self.edition >= MENDED else self
        )

    def sp_row(self) -> int:
        if self.sp > 0 or not self.whole_sp:
            return STEADY
        return BREAKING if self.sp <= -self.max_sp else CRISIS

    def counts_days_awake(self) -> bool:
        """Whether the count for the daily roll at the Breaking Point runs on, whatever they do."""
        daily = self.crisis_recovery == "daily" if self.crisis_recovery else self.recovery_edition >= MENDED
        return daily and self.sp_row() == BREAKING

    def fp_pace(self) -> int:
        """The seconds of rest for each FP."""
        return (self.fp_every + 1) // 2 if self.fit else self.fp_every

    def mind_fp(self) -> None:
        if self.fp > 0 or not self.max_fp:
            self.fainted = False
        elif self.fp <= -self.max_fp and self.recovery_edition >= MENDED:
            self.fainted = True

    def armour(self, location: str) -> int:
        """The sheet's DR. A skull has 2 of its own, and armour does not cover the eyes."""
        return self.dr_at.get(location, self.dr + 2 if location == "skull" else 0 if location == "eye" else self.dr)

    def dying_since(self) -> int | None:
        return self.dying[0] if self.dying and self.marks.get("mortally-wounded") == self.dying[1] else None
