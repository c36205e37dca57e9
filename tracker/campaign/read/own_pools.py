"""The pools that characters have of their own."""

from tracker.campaign.answers import DefinedPool
from tracker.campaign.options import Who
from tracker.campaign.read.secrecy import Secrecy
from tracker.campaign.read.selection import Chooser
from tracker.campaign.read.view import View
from tracker.history.record import START
from tracker.rules import pools
from tracker.rules.pool_events import PoolAdded
from tracker.store.cache import Member


def listed(view: View, who: Who | None) -> list[DefinedPool]:
    chooser, system = Chooser(view, view.timeline.now), view.timeline.system
    chosen = chooser.in_play() if who is None else chooser.choose(who)
    own = [
        (state, one)
        for _, state in chosen
        for one in state.own_pools.values()
        if one.definition.name in system.pools(state)
    ]
    secrecy = Secrecy(view.timeline)
    families = view.families(view.timeline.log.numbered({one.source for _, one in own}))
    found = []
    for state, one in own:
        family, hidden = families[one.source], secrecy.hides_pool(one.source)
        pool = DefinedPool(state.name, one.definition, system.pools(state)[one.definition.name], family.holds, hidden)
        if view.plays:
            pool.secret, pool.private = False, hidden
        elif hidden and not view.for_players:
            pool.audience = list(map(view.name, family.audience(family.holds)))
            pool.private = bool(pool.audience)
        found.append(pool)
    return found


def names(chooser: Chooser) -> list[str]:
    """Of the game's pools, and of those that anyone in play has, as far as the view shows them."""
    system, hidden = chooser.timeline.system, chooser.timeline.system.secret_tags if chooser.view.for_players else ()
    everyones = (name for name in system.pool_names if f"pool:{name}" not in hidden)
    return list(dict.fromkeys([*everyones, *(name for _, state in chooser.in_play() for name in state.own_pools)]))


def states(view: View, members: list[Member]) -> list[str]:
    """Of every own pool that the view shows, even one that is gone."""
    timeline = view.timeline
    records = (
        record for member in members for record in timeline.log.uncaused_after(member.who, START, PoolAdded.kind)
    )
    added = view.lines(timeline.in_force(list(records)))
    own = (line.event for line in added if line and isinstance(line.event, PoolAdded))
    return list(dict.fromkeys(state.name for definition in own for state in pools.defined_by(definition)[1]))
