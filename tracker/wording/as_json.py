"""The answers under --json. docs/commands.md lists the keys that scripts may rely on."""

from collections.abc import Iterable
from typing import Any

from msgspec import to_builtins
from msgspec.structs import asdict

from tracker.campaign.answers import Battle, DefinedPool, Dispute, Explanation, Line, Recorded, Replay, Table, Turn
from tracker.errors import Refusal, without_password
from tracker.history.refold import Ripple
from tracker.history.told import Change
from tracker.rules.actions import Odds
from tracker.rules.character import Pool, Sheet, Status
from tracker.rules.events import Checked, DiceThrown
from tracker.rules.hints import commands_in
from tracker.rules.trace import Check
from tracker.wording.events import Wording

Json = dict[str, Any]


def _pools(words: Wording, pools: dict[str, Pool]) -> Json:
    """A tally of the game's own, such as LSP, stands beside the others."""
    beside = {
        name: pool.now for name, pool in pools.items() if pool.max is None and name in words.system.game.pool_names
    }
    return beside | {"pools": {name: pool._asdict() for name, pool in pools.items() if name not in beside}}


def own_pool(one: DefinedPool) -> Json:
    inputs = {
        "while" if key == "during" else key: value for key, value in asdict(one.definition).items() if key != "value"
    }
    return {
        "character": one.character,
        "name": inputs.pop("name"),
        **one.value._asdict(),
        "definition": inputs,
        "event": one.event,
        "secret": one.secret,
        "private": one.private,
        "audience": one.audience,
    }


def status(words: Wording, one: Status | None) -> Json | None:
    if not one:
        return None
    listed = {"states": one.states, "conditions": one.conditions, "owed": one.owed}
    return {"name": one.name, "npc": one.npc, "retired": one.retired, **_pools(words, one.pools), **listed}


def table(words: Wording, found: Table) -> Json:
    characters = [status(words, one) for one in found.characters]
    clock = {"time": found.time, "when": words.when(found.time), "date": found.date and found.date._asdict()}
    return {**clock, "characters": characters, "turn": turn(found.turn)}


def turn(found: Turn | None) -> Json | None:
    return {"name": found.name, "round": found.round} if found else None


def battle(words: Wording, found: Battle) -> Json:
    order = [
        {
            **(status(words, one.status) or {}),
            "initiative": one.initiative,
            "values": one.values,
            "attacks": one.attacks,
            "out": one.out or None,
        }
        for one in found.fighters
    ]
    return {"turn": turn(found.turn), "order": order}


def sheet(words: Wording, one: Sheet) -> Json:
    numbers = {"derived": one.derived, "points": one.points, **_pools(words, one.pools)}
    lists = {f"{key}s": one.lists.get(key, {}) for key in words.system.game.lists}
    standing = {"states": one.states, "conditions": one.conditions}
    return {
        "name": one.name,
        "npc": one.npc,
        "attributes": one.attributes,
        **lists,
        **standing,
        **one.traits,
        **numbers,
    }


def _check(check: Check) -> Json:
    margin = None if check.target is None else check.margin
    return {"target": check.target, "success": check.success, "margin": margin, "critical": check.verdict == "critical"}


def _own_check(one: Line) -> Json:
    assert one.told.check
    bonus = {"bonus": one.told.bonus} if one.told.bonus else {}
    return _check(one.told.check) | {"critical_success": one.told.is_critical_success(one.event)} | bonus


def _change(name: str, change: Change) -> Json:
    pools = {pool: {"before": a and a._asdict(), "after": b and b._asdict()} for pool, (a, b) in change.pools.items()}
    return {
        "name": name,
        "pools": pools,
        "gained": change.gained + change.put_on,
        "lost": change.lost + change.taken_off,
        "owed": {check: {"before": a, "after": b} for check, (a, b) in change.owed.items()},
    }


def line(words: Wording, one: Line) -> Json:
    now = [_change(name, change) for name, change in one.now]
    episode = {"name": one.name, "episode": one.episode} if one.episode else {}
    if not one.event:
        return {"id": None, "time": one.time, "text": words.headline(one), "now": now, **episode}
    told = one.told
    return {
        "id": one.id,
        "command": one.command,
        "kind": one.event.kind,
        "name": one.name or None,
        "time": one.time,
        "text": words.headline(one),
        "inputs": {name: value for name, value in asdict(one.event).items() if name != "shifts"},
        "dice": one.event.dice_were or None,
        "check": told.check and _own_check(one),
        "modifiers": [
            {"label": r.label, "value": r.value, "sources": [n for n in r.sources if n >= 0]}
            for r in (*told.reasons, *told.asides)
            if r.label
        ],
        "change": _change(one.name, told) if told else None,
        "idle": told.idle,
        "now": now,
        "note": one.note,
        "reason": one.reason,
        "author": one.author,
        "recorded": one.recorded_at.isoformat(),
        "secret": one.secret,
        "private": one.private,
        "audience": one.audience,
        "standing": one.standing,
        "corrects": one.subject and one.subject.id,
        "corrections": one.corrections,
        "retimed": one.retimed,
        **episode,
    }


def ripple(found: Ripple) -> Json:
    checks = [{"event": t.event, "name": t.name, "was": _check(t.was), "now": _check(t.now)} for t in found.checks]
    return {**to_builtins(found), "checks": checks}


def hints(texts: Iterable[str]) -> list[Json]:
    """Those that hold commands."""
    return [{"text": str(text), "commands": commands} for text in texts if (commands := commands_in(text))]


def recorded(words: Wording, done: Recorded) -> Json:
    owing = (words.system.settle_hint(after) for _, _, after in done.changes if after and after.owed)
    checks = [
        {"event": one.id, "name": one.name, "roll": one.event.roll, **_own_check(one)}
        for one in done.lines
        if one.told.check and isinstance(one.event, Checked)
    ]
    return {
        "events": done.events,
        "changes": [
            {"name": name, "before": status(words, a), "after": status(words, b)} for name, a, b in done.changes
        ],
        "checks": checks,
        "dice": [{"event": one.id, **asdict(one.event)} for one in done.lines if isinstance(one.event, DiceThrown)],
        "time": done.time,
        "ripple": done.ripple and ripple(done.ripple),
        "notices": list(map(str, done.notices)),
        "hints": hints([*done.notices, *owing]),
        "dry_run": done.dry_run,
        "seal": done.seal or None,
        **(battle(words, done.battle) if done.battle else {}),
    }


def odds(one: Odds) -> Json:
    outcomes = [{**outcome._asdict(), "chance": outcome.ways / outcome.out_of} for outcome in one.outcomes]
    return {"name": one.name, "target": one.target, "outcomes": outcomes}


def replay(words: Wording, found: Replay) -> Json:
    return {
        "session": found.session,
        "corrected": found.corrected,
        "start": [status(words, one) for one in found.start.values()],
        "events": (line(words, step.line) for step in found.steps),
        "end": [status(words, one) for one in found.end.values()],
        "added_later": [line(words, one) for one in found.added_later],
        "seal": found.seal,
        "seal_then": found.seal_then,
    }


def explanation(words: Wording, found: Explanation) -> Json:
    return {
        "told": line(words, found.line),
        "now": found.now and line(words, found.now),
        "rule": found.line.event and found.line.event.rule,
        "corrections": [line(words, one) for one in found.corrections],
        "sources": [line(words, one) for one in found.sources.values()],
        "disputes": [dispute(words, one) for one in found.disputes],
    }


def dispute(words: Wording, one: Dispute) -> Json:
    closed = one.closed and line(words, one.closed)
    return {"subject": line(words, one.subject), "opened": line(words, one.opened), "closed": closed}


def refusal(error: Refusal) -> Json:
    found = hints([error.typed[1]])
    return {"error": without_password(str(error))} | ({"hints": found} if found else {})
