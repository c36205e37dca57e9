"""The pools that characters have of their own."""

from tracker.campaign.answers import DefinedPool
from tracker.campaign.options import Who
from tracker.campaign.read.selection import Chooser
from tracker.campaign.read.view import View
from tracker.rules import pools


def listed(view: View, who: Who | None) -> list[DefinedPool]:
    chooser, system = Chooser(view, view.timeline.now), view.timeline.system
    chosen = chooser.in_play() if who is None else chooser.choose(who)
    own = [
        (state, one)
        for _, state in chosen
        for one in state.own_pools.values()
        if one.definition.name in system.pools(state)
    ]
    families = view.families(view.timeline.log.numbered({one.source for _, one in own}))
    return [
        DefinedPool(
            state.name,
            one.definition,
            system.pools(state)[one.definition.name],
            family.holds,
            family.holds in family.secret,
        )
        for state, one in own
        for family in [families[one.source]]
    ]


def names(chooser: Chooser) -> list[str]:
    """Of the game's pools, and of those that anyone in play has, as far as the view shows them."""
    system, hidden = chooser.timeline.system, chooser.timeline.system.secret_tags if chooser.view.for_players else ()
    everyones = (name for name in system.pool_names if f"pool:{name}" not in hidden)
    return list(dict.fromkeys([*everyones, *(name for _, state in chooser.in_play() for name in state.own_pools)]))


def states(view: View) -> list[str]:
    own = (
        one.definition for _, state in Chooser(view, view.timeline.now).in_play() for one in state.own_pools.values()
    )
    return list(dict.fromkeys(state.name for definition in own for state in pools.defined_by(definition)[1]))
