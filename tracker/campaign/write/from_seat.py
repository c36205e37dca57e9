"""Recording from a player's seat: whose characters, which repeats, and the answer as the players may see it.

Which commands and options a seat has is declared with each command. Here the work is done in the players' view, so
that it behaves as though nothing secret existed, but for what is private to that seat.
"""

from msgspec.structs import replace

from tracker.campaign.answers import Battle, Recorded, Shift
from tracker.campaign.read import battles
from tracker.campaign.read.players import PlayersView
from tracker.campaign.read.repeats import beside, repeats
from tracker.campaign.read.selection import Chooser, Chosen
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.errors import Forbidden, Refusal
from tracker.history.told import Audience
from tracker.rules import limits
from tracker.rules.actions import Action
from tracker.rules.character import Status
from tracker.rules.events import Event, Values
from tracker.rules.inputs import parameters
from tracker.rules.words import listed


def must_play(work: UnitOfWork, chosen: list[Chosen]) -> None:
    if work.player and (others := [one.member.name for one in chosen if one.member.who not in work.player.plays]):
        raise Forbidden(f"You do not play {listed(others)}.", "Name your own character.")


def must_have_the_turn(work: UnitOfWork, found: battles.Order) -> None:
    if work.player:
        turn = battles.turn_shown(work.chooser.view, work.timeline.now)
        if not (turn and turn.name and found.current and found.current.member.who in work.player.plays):
            raise Forbidden("It is not your turn.", "`initiative` shows whose it is.")


def _inputs(event: Event | None) -> object:
    values = {name: getattr(event, name) for name in parameters(type(event))} if event else {}
    return {name: limits.folded(value) if isinstance(value, str) else value for name, value in values.items()}


def must_repeat(work: UnitOfWork, action: Action, caster: Chosen, second: Event, targets: list[Chosen]) -> None:
    """The command's first event is the action's own."""
    if not work.player:
        return
    view, first = work.chooser.view, work.draft.first
    known = repeats(view, action, caster.member.who, work.player.all_names)
    if not any((_inputs(one.first), _inputs(one.second)) == (_inputs(first), _inputs(second)) for one in known):
        cause = f"The GM has not recorded that `{action.command}` for {caster.member.name}, with that cost and effect."
        raise Forbidden(cause, "Ask the GM to record it once. After that you can repeat it.")
    for one in targets:
        held = one.state.conditions.get(limits.folded(getattr(second, "name", "")))
        if held and not any(record.is_a(action.event) for record in beside(view, held.source)):
            raise Forbidden(f"That would replace {one.member.name}'s condition {held.name}.", "Ask the GM.")


def keep_skill_private(work: UnitOfWork, action: Action, one: Chosen, typed: Values, read: Values) -> None:
    """A check names its skill. If the seat knows of that only in private, the check is private to the seat."""
    view, reads = work.chooser.view, action.reads
    if not (work.player and reads):
        return
    work.draft.secret, work.draft.audience = False, ()
    if not (isinstance(view, PlayersView) and view.secrecy.confided):
        return
    true = work.timeline.state(view.member(one.member.who), work.moment.position)

    def knows(*plays: int) -> bool:
        try:
            return reads(typed, PlayersView(work.timeline, plays).state(one.member.who, true)) == read
        except Refusal:
            return False

    if not knows():
        work.draft.secret, work.draft.audience = True, tuple(filter(knows, work.player.plays)) or work.player.plays


def party(timeline: Timeline, plays: Audience) -> dict[int, Status]:
    chosen = Chooser(PlayersView(timeline, plays), timeline.now).in_play()
    return {one.member.who: timeline.system.status(one.state) for one in chosen}


def as_players_see(done: Recorded, before: dict[int, Status], timeline: Timeline, plays: Audience) -> Recorded:
    """It is made again from the players' view of the log. Only the times are taken from the GM's answer."""
    view, after = PlayersView(timeline, plays), party(timeline, plays)
    lines = [line for line in view.lines(timeline.log.command(done.events[0], timeline.upto)) if line]
    named = {line.who for line in lines}
    changes = [
        Shift(now.name, before.get(who), now) for who, now in after.items() if who in named or before[who] != now
    ]
    answer = Recorded(
        events=[line.id for line in lines if line.id],
        lines=lines,
        changes=changes,
        time_before=done.time_before,
        time=done.time,
        calendar=done.calendar,
        ripple=None,
        notices=[],
        dry_run=False,
    )
    if not done.battle:
        return answer
    seen = battles.battle(view)
    acting = [one for one in seen.fighters if seen.turn and one.status.name == seen.turn.name]
    return replace(answer, battle=Battle(seen.turn, acting))
