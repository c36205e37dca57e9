"""Commands about who is in the campaign, and their sheets."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from tracker.campaign.options import SheetValues, Who
from tracker.campaign.read.secrecy import Secrecy
from tracker.campaign.read.selection import Chooser, Chosen
from tracker.campaign.write import sheet_updates
from tracker.campaign.write.unit_of_work import UnitOfWork
from tracker.errors import Refusal
from tracker.history.fold import Fold
from tracker.rules import limits
from tracker.rules.character import Character
from tracker.rules.events import (
    CharacterAdded,
    Event,
    Retired,
    SheetEdited,
    SheetImported,
    Values,
    WentAway,
    pool_label,
)
from tracker.rules.lists import lacking
from tracker.rules.pool_events import PoolAdded
from tracker.rules.sheets import Imported
from tracker.rules.words import listed
from tracker.store.cache import Member


def add(
    work: UnitOfWork,
    name: str,
    sheet: SheetValues,
    npc: bool | None,
    count: int | None,
    force: bool,
    like: Who | None,
    away: bool,
) -> None:
    name, (values, lists) = limits.name(name), work.system.sheet_and_lists(sheet)
    own: list[tuple[PoolAdded, bool]] = []
    if like is not None:
        model = work.chooser.one(like).state
        npc = model.npc if npc is None else npc
        values = _sheet_like(work, replace(model, npc=npc), values, force)
        lists = work.system.lists(replace(model, lists=[*model.lists, (lists, 0)]))
        secrecy = Secrecy(work.timeline)
        # A `while` comes after the pools that it names, so that it is as secret as they are.
        defined = sorted(model.own_pools.values(), key=lambda one: (bool(one.definition.during), one.source))
        own = [(replace(one.definition, value=None), secrecy.hides_pool(one.source)) for one in defined]
    # Whatever was waived for the model is waived for a copy.
    given = {"npc": bool(npc), "sheet": values, "lists": lists, "force": force}
    _join(work, name, count, given, own, waive=like is not None)
    if away:
        _send_away(work)


def _send_away(work: UnitOfWork) -> None:
    """Those whom the command has added."""
    for record in [record for record in work.draft.records if record.is_a(CharacterAdded)]:
        work.draft.add(record.who, WentAway(), work.moment, acts=False)


def _join(
    work: UnitOfWork, name: str, count: int | None, values: Values, own: list[tuple[PoolAdded, bool]], waive: bool
) -> None:
    """`own` has their own pools, each with whether it is secret."""
    for each in [name] if count is None else _numbered(work, name, count):
        values, who = {**values, "name": each}, work.draft.next
        if waive:
            values = _waived(work, _nobody(work), CharacterAdded, values)
        work.add(None, work.system.event(CharacterAdded, values))
        for definition, secret in own:
            work.system.validate(definition)
            work.draft.add(who, definition, work.moment, only_for=() if secret else None)
            # A copy holds as its model does, though its `while` may name a pool that is gone, or that comes next.
            work.draft.judged.discard(work.draft.next - 1)
        if not values["npc"]:
            _mention_missing(work, each, [definition.name for definition, _ in own])


def _mention_missing(work: UnitOfWork, name: str, own: list[str]) -> None:
    others = [state.own_pools for _, state in work.chooser.in_play(npcs=False) if not state.dead]
    shared = [
        pool for pool in (others[0] if others else ()) if pool not in own and all(pool in theirs for theirs in others)
    ]
    if shared:
        lacks = f"{name} lacks {listed(list(map(pool_label, shared)))}, which all the others have"
        work.draft.notices.append(f"{lacks}. `pool list` shows how each is defined, and `pool add` gives one.")


def _sheet_like(work: UnitOfWork, model: Character, changes: dict[str, int], force: bool) -> dict[str, int]:
    """The model's sheet as `character edit` would leave it, so that what follows from a changed value moves too."""
    system, state = work.system, work.system.copy(model)
    if not (changes and SheetEdited in system.rules):
        return system.stored_sheet(state) | changes
    event = system.event(SheetEdited, {"sheet": changes, "force": force})
    if objection := system.objection(state, event):
        raise objection
    system.rules[SheetEdited](state, event, 0, None)
    return system.stored_sheet(state)


def _nobody(work: UnitOfWork) -> Character:
    """The state of a character who has yet to join, which holds only the house rules."""
    return Fold(work.timeline.shared).reach(work.moment.position)


def _numbered(work: UnitOfWork, name: str, count: int) -> list[str]:
    """The names of a mob, which go on from the highest number that is taken."""
    if not (name and 1 <= count <= limits.MOB):
        raise Refusal(f"Cannot add {count} of {name!r}.", f"Give a name, and a count from 1 to {limits.MOB}.")
    stem = limits.folded(name)
    endings = (member.folded[len(stem) + 1 :] for member in work.timeline.cache.named(f"{stem} *") if member.present)
    last = max((int(ending) for ending in endings if re.fullmatch("[0-9]+", ending)), default=0)
    return [f"{name} {last + number}" for number in range(1, count + 1)]


def edit(work: UnitOfWork, who: Who, sheet: SheetValues, force: bool) -> None:
    if SheetEdited not in work.system.rules:
        raise work.system.lacks(SheetEdited.command())
    values, lists = work.system.sheet_and_lists(sheet)
    if not (values or lists):
        raise Refusal("Nothing on the sheet was given.", "`help character edit` lists what can change.")
    event = work.system.event(SheetEdited, {"sheet": values, "lists": lists, "force": force})
    for one in (chosen := work.choose(who)):
        work.add(one, event)
    for key, entries in lists.items():
        for name in (name for name, value in entries.items() if not value):
            if not any(one.state.entry(key, name)[0] for one in chosen):
                first = chosen[0].state
                raise lacking(first.name, key, name, first.listed(key), "To remove one, give its whole name.")


def retire(work: UnitOfWork, who: Who, with_dead: bool) -> None:
    for one in Chooser(work.chooser.view, work.moment.position, with_dead).choose(who, work.exclude):
        work.add(one, Retired())


def import_all(work: UnitOfWork, characters: Sequence[Imported], update: bool, count: int | None, away: bool) -> None:
    if update and count is not None:
        raise Refusal("--count adds new characters, and --update edits those who are there.", "Give one of the two.")
    if (total := len(characters) * (count or 1)) > limits.MOB:
        hint = f"Import at most {limits.MOB} at a time. --only NAME picks from a file."
        raise Refusal(f"That is {total:,} characters.", hint)
    renamed = work.timeline.cache.renamed() if update else []
    seen: dict[str, str] = {}
    for character in characters:
        try:
            name = limits.name(character.name)
            member = _known_as(work, name, renamed) if count is None else None
            name = member.name if member else name
            if (key := limits.folded(name)) in seen:
                raise Refusal(f"{name} is in {seen[key]} too.", "Give each character once.")
            seen[key] = character.source
            if member and not update:
                hint = "--update records the file as a sheet edit, and --name or --count adds another."
                raise Refusal(f"There is a character called {name} already.", hint)
            if member:
                _update(work, name, character)
            else:
                fields, given = work.system.fields, _taken(work, character.sheet, character.npc)
                sheet = {key: v for key, v in given.items() if not (fields[key].seldom and v == fields[key].unset)}
                lists = {key: entries for key, entries in character.lists.items() if entries}
                values = {"npc": character.npc, "sheet": sheet, "lists": lists, "pools": character.pools}
                own = [(pool, False) for pool in character.own_pools]
                _join(work, name, count, values, own, waive=True)
        except Refusal as refusal:
            raise refusal.within(character.source) from None
    if not work.draft.records:
        raise Refusal("There is nothing to import.", "The files give no values.")
    if away:
        _send_away(work)


def _taken(work: UnitOfWork, sheet: dict[str, int], npc: bool) -> dict[str, int]:
    """A player character follows the formulas, whatever the file has in their place."""
    return {key: value for key, value in sheet.items() if not work.system.form.field(key).overrides or npc}


def _known_as(work: UnitOfWork, name: str, renamed: list[Member]) -> Member | None:
    """Whoever has the name now or, failing that, the one among `renamed` who had it."""
    key = limits.folded(name)
    if now := [member for member in work.timeline.cache.named(key) if member.present and member.folded == key]:
        return now[0]
    once = [member for member in renamed if member.present and key in member.former.splitlines()]
    if len(once) > 1:
        cause = f"{name} is an earlier name of {listed([member.name for member in once])}."
        raise Refusal(cause, "Say which one is meant, with --name.")
    if once:
        work.draft.notices.append(f"{name} is called {once[0].name} now, and keeps that name.")
    return once[0] if once else None


def _update(work: UnitOfWork, name: str, character: Imported) -> None:
    if SheetEdited not in work.system.rules:
        raise work.system.lacks(SheetEdited.command())
    if character.sheet:
        one = work.chooser.one([name])
        changes = sheet_updates.changes(work, one, _taken(work, character.sheet, one.state.npc), character.lists)
        values = _waived(work, one.state, SheetImported, changes)
        work.add(one, work.system.event(SheetImported, values))
        _update_pools(work, one, character.own_pools)
        if character.pools:
            work.draft.notices.append(f"{name} keeps the damage that the log knows of, not the file's.")


def _update_pools(work: UnitOfWork, one: Chosen, pools: Sequence[PoolAdded]) -> None:
    room = limits.OWN_POOLS - len(one.state.own_pools)
    for pool in pools:
        work.system.validate(pool)
        if held := one.state.own_pools.get(pool.name):
            # One that the GM has defined stays as it is, and so does whatever they have amended but the maximum.
            if held.definition.value is not None and held.definition.max != pool.max:
                secrecy = Secrecy(work.timeline)
                only_for = secrecy.family(held.source).current.audience if secrecy.hides_pool(held.source) else None
                work.draft.add(one.member.who, replace(held.definition, max=pool.max), work.moment, only_for=only_for)
        elif (room := room - 1) >= 0:
            work.add(one, pool)
        else:
            work.draft.notices.append(f"{one.member.name} has {limits.OWN_POOLS} pools, so {pool.name} is left out.")


def _waived(work: UnitOfWork, state: Character, cls: type[Event], values: Values) -> Values:
    """A sheet beyond the limits keeps its true values, under a waiver."""
    if objection := work.system.objection(state, work.system.event(cls, values)):
        values = {**values, "force": True}
        if work.system.objection(state, work.system.event(cls, values)):
            raise objection
        work.draft.notices.append(f"{objection.message} The true values stand, under a waiver.")
    return values
