"""Free text that matters when it recurs, such as a threat: its recent values, and the slips made in typing one."""

import re

from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.events import Event, Values
from tracker.rules.hints import hint
from tracker.rules.inputs import Parameter, parameters
from tracker.rules.words import quoted

# How far back to look for a value with nearly the same spelling.
RECENT_EVENTS = 400


def recent(timeline: Timeline, kind: str, field: str) -> list[str]:
    """The latest first."""
    system = timeline.system
    classes = (cls for cls in system.events if kind in (cls.kind, getattr(cls, "owes", None)))
    kinds = [name for cls in classes for name in cls.stored_names()]
    rows = timeline.log.recent(kinds, timeline.upto - RECENT_EVENTS, timeline.upto)
    return list(filter(None, dict.fromkeys(getattr(system.decoders[kind](body), field, "") for kind, body in rows)))


def mind_recurring(work: UnitOfWork, cls: type[Event], values: Values, sure: bool) -> None:
    """Unless the caller is `sure`, a roll or a player character's name in its place is refused as a slip."""
    for parameter in parameters(cls).values():
        if parameter.input.recurs and (text := limits.folded(str(values.get(parameter.name, "")))):
            if not sure:
                _refuse_slip(work, cls, parameter, text)
            _notice_near_miss(work, cls, parameter, text)


def _refuse_slip(work: UnitOfWork, cls: type[Event], parameter: Parameter, text: str) -> None:
    if re.fullmatch(r"[0-9]{1,2}|.*=[0-9]+", text):
        raise Refusal(f"The {parameter.name} {text!r} looks like a roll.", "Give --roll 11, or --roll ada=11,bram=15.")
    for member in work.timeline.cache.party():
        if text in (member.folded, member.folded.split()[0]) and not member.retired:
            raise Refusal(
                f"The {parameter.name} {text!r} is a player character's name.",
                f"Join names with a comma (`{cls.command()} ada,bram`), or give --{parameter.option} {quoted(text)}.",
                in_python="Give several characters as a list, or say sure=True.",
            )


def _notice_near_miss(work: UnitOfWork, cls: type[Event], parameter: Parameter, text: str) -> None:
    known = {
        limits.folded(value): value for value in recent(work.timeline, getattr(cls, "owes", cls.kind), parameter.name)
    }
    if known and text not in known:
        from difflib import get_close_matches

        for close in get_close_matches(text, known, n=1, cutoff=0.8):
            slip = f"{text!r} is spelt almost like {known[close]!r}, and {parameter.input.recurs}: "
            if work.options.get("dry_run"):
                work.draft.notices.append(f"{slip}`--{parameter.option} {quoted(known[close])}`.")
                continue
            mends = [("amend", record.id, f"--{parameter.option}", known[close]) for record in work.draft.records]
            work.draft.notices.append(hint(slip, *[part for mend in mends for part in (", ", mend)][1:], "."))
