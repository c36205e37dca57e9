"""Threats: the recent ones, and the slips that are made in typing one."""

import re

from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.work import Decision
from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.inputs import quoted

# How far back to look for a threat with nearly the same spelling.
RECENT_EVENTS = 400


def recent_threats(timeline: Timeline) -> list[str]:
    """The latest first."""
    events = map(
        timeline.event,
        timeline.log.recent(timeline.system.versions("fright"), timeline.upto - RECENT_EVENTS, timeline.upto),
    )
    return [threat for threat in dict.fromkeys(getattr(event, "threat", "") for event in events) if threat]


def mind_the_threat(decision: Decision, threat: str, sure: bool) -> None:
    if not sure and re.fullmatch(r"[0-9]{1,2}|.*=[0-9]+", threat):
        raise Refusal(f"The threat {threat!r} looks like a roll.", "Give --roll 11, or --roll ada=11,bram=15.")
    for member in () if sure else decision.timeline.cache.party():
        if threat in (member.folded, member.folded.split()[0]) and not member.retired:
            hint = f"Join names with a comma (`fright ada,bram`), or give --threat {quoted(threat)}."
            raise Refusal(f"The threat {threat!r} is a player character's name.", hint)
    recent = {limits.folded(name): name for name in recent_threats(decision.timeline)}
    if recent and threat not in recent:
        from difflib import get_close_matches

        for close in get_close_matches(threat, recent, n=1, cutoff=0.8):
            amend = "" if decision.options.get("dry_run") else f"amend {decision.draft.records[0].id} "
            mend = f"{amend}--threat {quoted(recent[close])}"
            notice = f"{threat!r} is spelt almost like {recent[close]!r}, and gets no exposure from it: `{mend}`."
            decision.draft.notices.append(notice)
