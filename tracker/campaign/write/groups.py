"""Named groups, for a split party."""

from tracker.campaign.options import Who
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.events import GroupJoined, GroupLeft
from tracker.rules.words import listed


def set_group(work: UnitOfWork, name: str, who: Who | None) -> None:
    """The group becomes just these characters. With None it is no more."""
    joining = work.system.event(GroupJoined, {"name": limits.name(name)})
    key, groups = limits.folded(joining.name), work.chooser.groups()
    if key not in groups:
        if who is None:
            raise Refusal(f"There is no group called {name!r}.", f"The groups are: {listed(list(groups)) or 'none'}.")
        named = work.timeline.cache.named(f"{key}*")
        taken = [member.name for member in named if member.present and not member.retired]
        if taken or key == "npcs":
            raise Refusal(f"{name!r} stands for {listed(taken) or 'a group'} already.", "Choose another name.")
    old = {one.member.who: one for one in groups.get(key, [])}
    new = {one.member.who: one for one in ([] if who is None else work.choose(who, with_away=True))}
    if old.keys() == new.keys():
        raise Refusal(f"That is who the group {joining.name} is already.", "`group list` shows the groups.")
    for number, one in (old | new).items():
        if (number in old) != (number in new):
            work.add(one, joining if number in new else GroupLeft(joining.name))
