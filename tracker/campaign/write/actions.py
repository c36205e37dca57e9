"""Recording any action of a game system, and the passing of time and of sessions."""

import re

from msgspec.structs import replace

from tracker.campaign.options import Duration, Who
from tracker.campaign.read import own_pools, sessions
from tracker.campaign.read.others import AtTheTable
from tracker.campaign.read.secrecy import Secrecy
from tracker.campaign.read.selection import Chosen
from tracker.campaign.read.spoken import rolls_by_character
from tracker.campaign.write import from_seat, maintain, rolls, turns
from tracker.campaign.write.draft import moment_at
from tracker.campaign.write.recurring_text import mind_recurring
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.errors import Refusal
from tracker.rules import events as ev
from tracker.rules import limits
from tracker.rules.actions import Action
from tracker.rules.clock import LENGTHS
from tracker.rules.inputs import by_name_or_option, parameters
from tracker.rules.lists import Lacking
from tracker.rules.pool_events import OnAPool, PoolAdded
from tracker.rules.words import listed


def record(
    work: UnitOfWork, kind: str, who: Who | None, given: ev.Values, wait: bool = False, sure: bool = True
) -> None:
    """An event for each character. With `wait`, one that lasts moves the clock too."""
    action, given = _called_or_not(_action(work, kind), given)
    cls = action.event
    given, for_second = _split(action, _amount_and_pool(work, cls, _in_seconds(work, cls, given)))
    values = _with_copies(work, action, given)
    if issubclass(cls, ev.CampaignEvent):
        work.add(None, work.system.event(cls, cls.with_dice(values, work.dice)))
    elif action.renews:
        maintain.maintain(work, action, _choose(work, action, who, values)[0], values)
    elif issubclass(cls, ev.Settled):
        rolls.roll(work, cls, _choose(work, action, who, values), values)
    else:
        for each in _one_by_one(work, action, who, values):
            chosen = _choose(work, action, who, each)
            _for_each(work, action, chosen, each)
        mind_recurring(work, cls, values, sure)
        if isinstance(added := work.draft.first, PoolAdded) and not work.draft.secret:
            _mind_secret_pool(work, added.name, chosen)
        _second(work, action, chosen, values, for_second)
        turns.follow(work, cls, chosen)
        if wait and not work.moment.backdated and isinstance(first := work.draft.first, ev.Lasting):
            _pass(work, first.seconds, acts=False)


def _with_copies(work: UnitOfWork, action: Action, given: ev.Values) -> ev.Values:
    """The values of the event's fields, with those that are copied from other characters."""
    known = by_name_or_option(action.sources) if action.sources else {}
    sources = {known[key].name: value for key, value in given.items() if key in known and value is not None}
    values = work.system.values(action.event, {key: value for key, value in given.items() if key not in known})
    return action.copies(values | sources, AtTheTable(work.chooser))


def _action(work: UnitOfWork, kind: str) -> Action:
    """One that is placed in the past has the dice and the inputs that the rulebook gave it then."""
    action = work.system.action(kind)
    if action.event.scripted and work.moment.backdated:
        return work.timeline.system_at(work.moment.position).actions.get(kind, action)
    return action


def _mind_secret_pool(work: UnitOfWork, name: str, chosen: list[Chosen]) -> None:
    secrecy, held = Secrecy(work.timeline), (one.state.own_pools.get(name) for one in chosen)
    if any(own and secrecy.hides_pool(own.source) for own in held):
        work.draft.notices.append(f"{ev.pool_label(name)} was secret, and this definition was given without --secret.")


def _called_or_not(action: Action, given: ev.Values) -> tuple[Action, ev.Values]:
    if given.get("ask") and not action.asks:
        return action, given  # It is then refused as an unknown option.
    inputs = {key: value for key, value in given.items() if key != "ask"}
    return replace(action, event=action.asks) if given.get("ask") else action, inputs


def _in_seconds(work: UnitOfWork, cls: type[ev.Event], given: ev.Values) -> ev.Values:
    """No event knows the calendar, or the length of a round."""
    lasting = issubclass(cls, ev.Lasting)
    if not lasting and given.keys().isdisjoint(LENGTHS):
        return given
    timeline, position = work.timeline, work.moment.position
    given = {key: timeline.from_rounds(value, position) if key in LENGTHS else value for key, value in given.items()}
    if lasting:
        given["seconds"] = timeline.calendar.span(given.get("seconds"), timeline.time(position))
    return timeline.calendar.with_length(given, timeline.time(position))


def _amount_and_pool(work: UnitOfWork, cls: type[ev.Event], given: ev.Values) -> ev.Values:
    """`3fp` is an amount and a pool."""
    if not (issubclass(cls, OnAPool) and isinstance(amount := given.get("amount"), str)) or given.get("pool"):
        return given
    pools = "|".join(map(re.escape, own_pools.names(work.chooser)))
    found = re.fullmatch(rf"(.*?[0-9d]) ?({pools})", amount.lower())
    return {**given, "amount": found[1], "pool": found[2]} if found else given


def _one_by_one(work: UnitOfWork, action: Action, who: Who | None, values: ev.Values) -> list[ev.Values]:
    """What ends something may name several, with commas between, unless one has that very name."""
    name = values.get("name")
    if not (action.passes_over and isinstance(name, str) and "," in name):
        return action.event.apart(values)
    if len(name) <= limits.NAME and _applies(work, action, _choose(work, action, who, values)[0], values):
        return [values]
    return [{**values, "name": part} for part in dict.fromkeys(map(limits.folded, name.split(","))) if part] or [values]


def _applies(work: UnitOfWork, action: Action, one: Chosen, values: ev.Values) -> bool:
    return not work.system.objection(one.state, work.system.event(action.event, values))


def _split(action: Action, given: ev.Values) -> tuple[ev.Values, ev.Values]:
    """The inputs of an action's own event, and those that only its second one takes."""
    theirs = {"on", *parameters(action.second)} - parameters(action.event).keys() if action.second else set()
    return {k: v for k, v in given.items() if k not in theirs}, {k: v for k, v in given.items() if k in theirs and v}


def _second(work: UnitOfWork, action: Action, chosen: list[Chosen], values: ev.Values, given: ev.Values) -> None:
    if not (cls := action.second):
        return
    on = given.get("on")
    targets = work.choose(on if isinstance(on, list | tuple) else str(on)) if on else chosen
    if own := work.system.values(cls, {key: value for key, value in given.items() if key != "on"}):
        shared = {key: value for key, value in values.items() if key in parameters(cls)}
        event = work.system.event(cls, work.system.action(cls.kind).defaults(shared | own))
        from_seat.must_repeat(work, action, chosen[0], event, targets)
        event = turns.timed(work.timeline, event, work.moment.position)
        for one in targets:
            work.add_action(one, event, acts=False)
    elif on:
        names = listed([one.member.name for one in targets])
        work.draft.notices.append(f"With no --mod or --for, nothing was put on {names}.")


def _choose(work: UnitOfWork, action: Action, who: Who | None, values: ev.Values) -> list[Chosen]:
    def applies(one: Chosen) -> bool:
        return _applies(work, action, one, values)

    if who is None and action.nobody:
        if chosen := work.chooser.without(list(filter(applies, work.chooser.in_play())), work.exclude):
            return chosen
        raise Refusal(*action.nobody.typed)
    if who is None:
        if not action.default_who:
            raise Refusal(f"`{action.command}` needs to know who.", "Name a character or a group.")
        who = action.default_who
    # Whoever is away rests with the party, and is not left behind in what the party comes out of.
    with_away = issubclass(action.event, ev.Lasting) or action.event.ending or action.event is PoolAdded
    chosen = [work.chooser.one(who)] if action.single else work.choose(who, with_away)
    from_seat.must_play(work, chosen)
    if issubclass(action.event, OnAPool) and (pool := values.get("pool")) and pool not in work.system.pool_names:
        return [one for one in chosen if pool in one.state.own_pools] or chosen[:1]
    # If it applies to none of a group, the first one's objection stands.
    return (list(filter(applies, chosen)) or chosen[:1]) if action.passes_over else chosen


def read_for_each(
    work: UnitOfWork, action: Action, chosen: list[Chosen], values: ev.Values
) -> list[tuple[Chosen, ev.Values]]:
    """The values as each one's sheet makes them whole. Whoever lacks what they name is passed over, unless all do."""
    able, lacks = [], {}
    for one in chosen:
        try:
            able.append((one, action.reads(values, one.state) if action.reads else values))
        except Lacking as refusal:
            lacks[one.state.name] = refusal
    if not able:
        raise next(iter(lacks.values()))
    if lacks:
        work.draft.notices.append(f"Passed over, as it is not on their sheet: {listed(list(lacks))}.")
    return able


def _for_each(work: UnitOfWork, action: Action, chosen: list[Chosen], values: ev.Values) -> None:
    cls = action.event
    is_check = issubclass(cls, ev.Checked)
    able = read_for_each(work, action, chosen, values)
    rolls = rolls_by_character([one.member for one, _ in able], values.get("roll")) if is_check else {}
    for one, read in able:
        from_seat.keep_skill_private(work, action, one, values, read)
        own = {**read, "roll": rolls.get(one.member.who)} if is_check else read
        event = work.system.event(cls, cls.with_dice(action.defaults(own), work.dice))
        work.add_action(one, turns.timed(work.timeline, event, work.moment.position))
        if (one.state.dead or one.state.retired) and not (action.passes_over or cls.ending or cls is ev.Renamed):
            work.draft.notices.append(f"{one.member.name} is {'dead' if one.state.dead else 'retired'}.")


def wait(work: UnitOfWork, duration: Duration) -> None:
    seconds = work.timeline.calendar.span(work.timeline.from_rounds(duration, work.timeline.now), work.timeline.clock)
    work.refuse_placing(ev.Waited(seconds))
    _pass(work, seconds)


def _pass(work: UnitOfWork, seconds: int, acts: bool = True) -> None:
    turns.end_round(work)
    work.add(None, ev.Waited(seconds), moment_at(work.timeline, work.timeline.clock + seconds), acts)


def start_session(work: UnitOfWork, title: str) -> None:
    if sessions.one_is_open(work.timeline):
        raise Refusal(f"Session {len(sessions.Sessions(work.chooser.view))} is still open.", "`session end` closes it.")
    work.add(None, work.system.event(ev.SessionStarted, {"title": title}))


def end_session(work: UnitOfWork) -> None:
    if not sessions.one_is_open(work.timeline):
        raise Refusal("No session is open.", "`session start` opens one.")
    event = ev.SessionEnded()
    work.add(None, event)
    # The party is advised with the roll call. NPCs are in no roll call.
    for member, state in work.chooser.in_play():
        if state.npc:
            work.draft.shared_notices += [(notice, member.name) for notice in work.system.advice(state, event)]
