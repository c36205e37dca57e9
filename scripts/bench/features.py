"""The features that are timed: each as a typed line, and as a call of the API."""

from collections.abc import Callable
from typing import NamedTuple

from tracker import Campaign


class Feature(NamedTuple):
    name: str
    line: str
    call: Callable[[], object]
    # The command that puts things back after it.
    then: str = ""


def reading(c: Campaign) -> list[Feature]:
    sessions, when = c.sessions(), c.calendar.show(c.status().time // 2)
    # Each stands at the same place in a game session, however long the campaign.
    middle, recent = sessions[len(sessions) // 2].number, _recent_fright(c)
    old = next(line.id for line in c.log(kind="fright", session=middle) if line.standing == "in force")
    return [
        Feature("status", "status", c.status),
        Feature("status --players", "status --players", lambda: c.status(players=True)),
        Feature("explain", f"explain {old}", lambda: c.explain(old)),
        Feature("status --at", f"status --at '{when}'", lambda: c.status(at=when)),
        Feature("status --as-of, recent", f"status --as-of {recent}", lambda: c.status(as_of=recent)),
        Feature("status --as-of, halfway", f"status --as-of {old}", lambda: c.status(as_of=old)),
        Feature("replay", f"replay {middle}", lambda: c.replay(middle)),
        Feature("replay --corrected", f"replay {middle} --corrected", lambda: c.replay(middle, corrected=True)),
        Feature("odds party", "odds party", lambda: c.odds("party")),
        Feature("log --limit 50", "log --limit 50", lambda: list(c.log(limit=50))),
        Feature("log --search", "log --search unicorn", lambda: list(c.log(search="unicorn"))),
        Feature(
            "log --search, the last 20 results",
            "log --search shock --limit 20",
            lambda: list(c.log(search="shock", limit=20)),
        ),
        Feature(
            "log --state, the last",
            "log --who bram --state shock --limit 1",
            lambda: list(c.log(who="bram", state="shock", limit=1)),
        ),
        Feature("audit, one session", f"audit ada --session {middle}", lambda: c.audit("ada", session=middle)),
        Feature("audit, whole", "audit ada sp", lambda: c.audit("ada", "sp")),
        Feature("recap", f"recap {middle}", lambda: c.recap(middle)),
        Feature("stats, one session", f"stats --session {middle}", lambda: c.stats(session=middle)),
        Feature("stats, whole", "stats", c.stats),
        Feature("seal --players", "seal --players", lambda: c.seal(players=True)),
        Feature("dispute list", "dispute list", c.disputes),
    ]


def _recent_fright(c: Campaign) -> int:
    return max(line.id for line in c.log(kind="fright", limit=30) if line.standing == "in force")


def recording(c: Campaign) -> list[Feature]:
    recent = _recent_fright(c)
    first = next(line.id for line in c.log(who="ada") if line.standing == "in force" and line.id != line.who)
    wait = next(line.id for line in c.log(kind="wait") if line.standing == "in force" and not line.retimed)
    return [
        Feature("fright party", "fright party moth", lambda: c.fright("party", "moth"), "undo"),
        Feature("fright party --ask", "fright party --ask", lambda: c.fright("party", ask=True), "undo"),
        Feature("rest 10m", "rest 10m", lambda: c.rest("10m"), "undo"),
        Feature("dispute open", f"dispute open {recent} why", lambda: c.open_dispute(recent, "why"), "undo"),
        Feature("undo, recent", f"undo {recent}", lambda: c.undo(recent), "redo"),
        Feature("undo, first event", f"undo {first}", lambda: c.undo(first), "redo"),
        # The two timelines never agree again, so every later event of the character's is folded twice.
        Feature("amend, first sheet", "amend 2 --will 15", lambda: c.amend(2, sheet={"will": 15}), "undo"),
        Feature("retime, first evening", f"retime {wait} 3h", lambda: c.retime(wait, "3h"), "undo"),
    ]


def fighting(c: Campaign) -> list[Feature]:
    """It starts a battle of fifty."""
    c.add_character("Cultist", npc=True, count=44)
    c.start_battle("party,cultist*")
    c.next_turn()
    return [
        Feature("next, of 50", "next", c.next_turn, "undo"),
        Feature("a hit", "injure ada 1d cut arm", lambda: c.injure("ada", "1d", "cut", "arm"), "undo"),
        Feature(
            "cast",
            "cast ada armor 0 --mod dr=2 --for 3r",
            lambda: c.cast("ada", "armor", 0, mods={"dr": 2}, duration="3r"),
            "undo",
        ),
        Feature("initiative, of 50", "initiative", c.battle),
    ]
