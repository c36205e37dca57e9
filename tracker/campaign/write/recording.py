"""Recording any action of a game system, and the passing of time and of sessions."""

from tracker.campaign.options import Duration, Who
from tracker.campaign.read import sessions
from tracker.campaign.read.who import Chosen, rolls_by_character
from tracker.campaign.write import rolling
from tracker.campaign.write.draft import moment_at
from tracker.campaign.write.recurring import mind_recurring
from tracker.campaign.write.work import Work
from tracker.errors import Refusal
from tracker.rules import events as ev
from tracker.rules.actions import Action


def record(work: Work, kind: str, who: Who | None, given: ev.Values, wait: bool = False, sure: bool = True) -> None:
    """An event for each character. With `wait`, one that lasts moves the clock too."""
    system, action = work.system, work.system.action(kind)
    cls = action.event
    now = work.timeline.time(work.moment.position)
    if issubclass(cls, ev.Lasting):
        given = {**given, "seconds": (seconds := work.timeline.calendar.span(given.get("seconds"), now))}
    values = system.values(cls, work.timeline.calendar.with_length(given, now))
    if issubclass(cls, ev.CampaignEvent):
        work.add(None, system.event(cls, values))
    elif issubclass(cls, ev.Settled):
        rolling.roll(work, cls, _choose(work, action, who, values), values)
    else:
        _for_each(work, action, _choose(work, action, who, values), values)
        mind_recurring(work, cls, values, sure)
    if issubclass(cls, ev.Lasting) and wait and not work.moment.backdated:
        _pass(work, seconds)


def _choose(work: Work, action: Action, who: Who | None, values: ev.Values) -> list[Chosen]:
    def applies(one: Chosen) -> bool:
        return not work.system.objection(one.state, work.system.event(action.event, values))

    if who is None and action.nobody:
        if chosen := work.chooser.without(list(filter(applies, work.chooser.in_play())), work.exclude):
            return chosen
        raise Refusal(*action.nobody.typed)
    if (who := action.default_who or None if who is None else who) is None:
        raise Refusal(f"`{action.command}` needs to know who.", "Name a character or a group.")
    chosen = [work.chooser.one(who)] if action.single else work.choose(who)
    # If it applies to none of a group, the first one's objection stands.
    return (list(filter(applies, chosen)) or chosen[:1]) if action.passes_over else chosen


def _for_each(work: Work, action: Action, chosen: list[Chosen], values: ev.Values) -> None:
    cls = action.event
    rolls = rolls_by_character(chosen, values.get("roll")) if issubclass(cls, ev.Checked) else {}
    for one in chosen:
        own = {**values, "roll": rolls.get(one.member.who)} if issubclass(cls, ev.Checked) else values
        work.add(one, work.system.event(cls, cls.with_dice(own, work.dice)))
        if (one.state.dead or one.state.retired) and not (action.passes_over or action.single or cls.ending):
            work.draft.notices.append(f"{one.member.name} is {'dead' if one.state.dead else 'retired'}.")


def wait(work: Work, duration: Duration) -> None:
    seconds = work.timeline.calendar.span(duration, work.timeline.clock)
    work.refuse_placing(ev.Waited(seconds))
    _pass(work, seconds)


def _pass(work: Work, seconds: int) -> None:
    work.add(None, ev.Waited(seconds), moment_at(work.timeline, work.timeline.clock + seconds))


def start_session(work: Work, title: str) -> None:
    if sessions.one_is_open(work.timeline):
        raise Refusal(f"Session {len(sessions.Sessions(work.chooser.view))} is still open.", "`session end` closes it.")
    work.add(None, work.system.event(ev.SessionStarted, {"title": title}))


def end_session(work: Work) -> None:
    if not sessions.one_is_open(work.timeline):
        raise Refusal("No session is open.", "`session start` opens one.")
    work.add(None, event := ev.SessionEnded())
    # The party is advised with the roll call. NPCs are in no roll call.
    for member, state in work.chooser.in_play():
        if state.npc:
            work.draft.shared_notices += [(notice, member.name) for notice in work.system.advice(state, event)]
