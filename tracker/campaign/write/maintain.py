"""`maintain`: paying again for a spell, and the offer to do so when one runs out."""

from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import asdict, replace

from tracker.campaign.read.repeats import beside
from tracker.campaign.read.selection import Chosen
from tracker.campaign.read.view import View
from tracker.campaign.state.timeline import Timeline
from tracker.campaign.write import turns
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.errors import Forbidden, Refusal
from tracker.history.record import Position, Record
from tracker.rules.actions import Action
from tracker.rules.character import Condition
from tracker.rules.clock import duration
from tracker.rules.common import can_be_extended
from tracker.rules.events import ConditionAdded, Measured, Values
from tracker.rules.hints import Notice
from tracker.rules.limits import folded


def _payments(
    view: View, action: Action, who: int, spell: str, at: Position, not_by: Collection[str] = ()
) -> Iterator[Record]:
    """The castings of a spell and their renewals, the latest first."""
    timeline = view.timeline
    assert action.renews
    kinds = [name for cls in (action.event, action.renews) for name in timeline.system.versions(cls.kind)]
    for record in timeline.log.latest_of_kind(who, kinds, not_by, timeline.upto):
        is_it = folded(getattr(timeline.event(record), "name", "")) == folded(spell)
        if is_it and timeline.retimes.position(record) <= at and not (view.for_players and view.is_secret(record.id)):
            yield record


def _cost(timeline: Timeline, record: Record) -> int:
    event = timeline.event(record)
    assert isinstance(event, Measured)
    return event.amount


def maintain(work: UnitOfWork, action: Action, caster: Chosen, values: Values) -> None:
    timeline, view, at = work.timeline, work.chooser.view, work.moment.position
    who, name, spell = caster.member.who, caster.member.name, str(values.get("name", ""))
    assert action.renews
    cast = next((one for one in _payments(view, action, who, spell, at) if one.is_a(action.renews)), None)
    if not cast:
        raise Refusal(f"{name} has cast no spell called {spell[:40]!r}.", "`log --kind cast` lists the castings.")

    def known(not_by: Collection[str] = ()) -> Iterator[Record]:
        """A player's open payment must not repeat a cost that only they were shown."""
        payments = _payments(view, action, who, spell, at, not_by)
        return (one for one in payments if view.is_private(cast.id) or not view.is_private(one.id))

    latest = next(known())
    given = {"amount": _cost(timeline, latest), **values, "name": getattr(timeline.event(cast), "name", spell)}
    payment = work.system.event(action.event, action.event.with_dice(given, work.dice))
    assert isinstance(payment, Measured)
    if work.player:
        by_the_gm = known(work.player.all_names)
        if payment.faces or not any(_cost(timeline, record) == payment.amount for record in by_the_gm):
            raise Forbidden(
                f"The GM has not recorded that cost of {spell} for {name}.", "Ask the GM to record it once."
            )
    _hide_like(work, cast)
    work.add_action(caster, payment)
    for record in _effects(view, cast):
        effect = timeline.event(record)
        assert isinstance(effect, ConditionAdded)
        if not effect.seconds:
            continue
        member = view.member(record.who)
        target = Chosen(member, view.state(record.who, timeline.state(member, at)))
        held = target.state.conditions.get(folded(effect.name))
        if held and not can_be_extended(held, timeline.time(at), effect.seconds):
            left = duration((held.until or 0) - timeline.time(at))
            raise Refusal(f"{effect.name} has been renewed already, and has {left} to run.", "Maintain it again later.")
        fields = {key: value for key, value in asdict(effect).items() if key in ConditionAdded.__struct_fields__}
        _hide_like(work, record if record.secret else cast)
        work.add_action(target, turns.timed(timeline, replace(ConditionAdded(**fields), extends=True), at), acts=False)


def _hide_like(work: UnitOfWork, renewed: Record) -> None:
    """What renews a secret names it, so it is for the same eyes unless the command says whose."""
    if not work.options.get("secret") and work.options.get("private") is None:
        work.draft.secret, work.draft.audience = bool(renewed.secret), renewed.audience


def _effects(view: View, cast: Record) -> list[Record]:
    """The conditions that a casting gave, as they are in force."""
    timeline = view.timeline
    if view.for_players:
        return [record for record in beside(view, cast.origin) if record.is_a(ConditionAdded)]
    together = timeline.log.command(timeline.record(cast.origin).command, timeline.upto)
    families = timeline.families(record for record in together if record.is_a(ConditionAdded)).values()
    return [family.current for family in families if family.holds]


def offers(timeline: Timeline, ran_out: Iterable[Condition]) -> Iterator[Notice]:
    """For each of these conditions that its caster's latest payment for a spell gave or renewed."""
    view = View(timeline)
    for action in [action for action in timeline.system.actions.values() if action.renews]:
        assert action.renews
        for held in ran_out:
            together = timeline.log.command(timeline.record(held.source).command, timeline.upto)
            if not (paid := next((one for one in together if one.is_a(action.event, action.renews)), None)):
                continue
            paid = timeline.family(paid.id).current
            payments = _payments(view, action, paid.who, held.name, timeline.now)
            cast = next((one for one in payments if one.is_a(action.renews)), None)
            caster = view.member(paid.who)
            if (
                cast
                and cast.origin <= paid.origin
                and not (caster.retired or timeline.state(caster, timeline.now).dead)
            ):
                yield Notice(
                    f"{held.name} has run out for {{names}}:", (action.command, caster.name, held.name), " renews it."
                )
