"""The commands that read."""

from collections.abc import Iterable, Iterator
from itertools import chain

from tracker.campaign.answers import Line
from tracker.commands import bounds
from tracker.commands.context import Answer, CommandContext, Misuse
from tracker.commands.declare import (
    EXCEPT,
    FORCE,
    FULL,
    NUMBER,
    PLAYERS,
    POOL,
    SEAT,
    WHO,
    Completed,
    Topic,
    argument,
    flag,
    option,
)
from tracker.wording import as_json, sharing, show_battle, show_events, show_party
from tracker.wording.rows import Row, row

topic = Topic("Reading")
SESSION = option("--session", "N", "Only that game session.", NUMBER)
Names = tuple[str, ...]


@topic.command(
    "status",
    'status\nstatus ada --at "day 3 14:00"\nstatus --as-of 41',
    argument("[who]", WHO),
    EXCEPT,
    option("--at", "TIME", "At that game time, with all corrections."),
    option("--as-of", "ID_OR_DATE", "As the log stood after that event's command, or at a real date and time."),
    PLAYERS,
    SEAT,
    players=("as-of",),
)
def status(
    ctx: CommandContext,
    who: str | None,
    exclude: Names,
    at: str | None,
    as_of: str | None,
    players: bool,
    seat: str | None,
) -> Answer:
    """Show the clock, the pools, the states and the rolls owed."""
    found = ctx.seen_from(seat, players).status(who, exclude=exclude, at=at, as_of=as_of, players=players)
    words = ctx.words_by(found.calendar)
    remark = f" (as the log stood at #{found.as_of})" if as_of else " (in the past)" if at else ""
    return Answer(
        lambda: as_json.table(words, found),
        lambda: show_party.table(words, ctx.campaign.name, found, remark, ctx.has_blocks),
    )


def _one_or_all(sheets: list[as_json.Json]) -> as_json.Json:
    return sheets[0] if len(sheets) == 1 else {"sheets": sheets}


@topic.command("sheet", "sheet ada", argument("who", WHO), EXCEPT, players=())
def sheet(ctx: CommandContext, who: str, exclude: Names) -> Answer:
    """Show a sheet, with the derived values as they are now."""
    found = ctx.campaign.sheets(who, exclude=exclude)
    return Answer(
        lambda: _one_or_all([as_json.sheet(ctx.words, one) for one in found]),
        lambda: (line for one in found for line in show_party.sheet(ctx.words, one)),
    )


@topic.command("initiative", "initiative", argument("[who]", WHO), EXCEPT, players=())
def initiative(ctx: CommandContext, who: str | None, exclude: Names) -> Answer:
    """Show the order of action (default: those in battle, or else all)."""
    if who is None and not exclude and (battle := ctx.campaign.battle()).fighters:
        return Answer(lambda: as_json.battle(ctx.words, battle), lambda: show_battle.fighters(ctx.words, battle))
    order = ctx.campaign.initiative(who or "all", exclude=exclude)
    return Answer(
        lambda: {"order": [{"name": name, "initiative": score} for name, score in order]},
        lambda: (row((f"{n:3}. ", "dim"), f"{score:<6g}", (name, "name")) for n, (name, score) in enumerate(order, 1)),
    )


@topic.command(
    "log",
    "log --limit 20\nlog --who ada --kind injure --search ghoul\nlog --who bram --state STATE --limit 1",
    option("--who", "WHO", "Only these characters' events.", WHO),
    SESSION,
    option("--kind", "KIND", "Only this kind, named as its command is.", Completed(lambda ctx: ctx.system.kinds)),
    option("--search", "TEXT", "Only events that show these words, or a number such as '#160'."),
    option(
        "--state", "STATE", "Each episode in this state, with all corrections.", Completed(lambda c: c.system.states)
    ),
    option("--limit", "N", "Only the latest so many (on a terminal, 200 by default).", NUMBER),
    flag("--all everything", "On a terminal, do not stop at the latest."),
    PLAYERS,
    SEAT,
    players=("who", "session", "kind", "search", "state", "limit"),
)
def log(
    ctx: CommandContext,
    who: str | None,
    session: int | None,
    kind: str | None,
    search: str | None,
    state: str | None,
    limit: int | None,
    everything: bool,
    players: bool,
    seat: str | None,
) -> Answer:
    """List the events. Those undone or amended stay, and are marked."""
    latest = None if everything or limit is not None else ctx.latest_in_log
    if ctx.asker.seat and limit is not None and limit > bounds.LISTED:
        latest = bounds.LISTED
    if state is not None:
        bounds.check_history(ctx, session)
    found: Iterable[Line] = ctx.seen_from(seat, players).log(
        who=who,
        session=session,
        kind=kind,
        search=search,
        state=state,
        limit=latest + 1 if latest else limit,
        players=players,
    )
    heading = []
    if latest or not ctx.streams:
        found = list(found)
        if latest and len(found) > latest:
            found = found[1:]
            earlier = (
                "--session or --search finds earlier ones" if ctx.asker.seat else "--all lists the earlier ones too"
            )
            heading = [row((f"These are the latest {latest:,}: {earlier}.", "dim"))]
    words = ctx.words
    players = players or seat is not None
    rows = show_events.log(words, found, search) if state is None else show_events.episodes(words, found, players)
    return Answer(
        lambda: {"log": (as_json.line(words, line) for line in found)}, lambda: chain(heading, rows), paged=True
    )


@topic.command(
    "audit",
    "audit ada\naudit party\naudit ada --session 3 --csv ada.csv",
    argument("who", WHO),
    argument("[pool]", POOL),
    SESSION,
    option("--from since", "TIME", "From that game time."),
    option("--to until", "TIME", "Up to that game time."),
    option("--csv", "[FILE]", "Write CSV, to that file or to standard output.", is_flag=False, flag_value="-"),
    FORCE,
    PLAYERS,
    SEAT,
    players=("session", "from", "to"),
)
def audit(
    ctx: CommandContext,
    who: str,
    pool: str | None,
    session: int | None,
    since: str | None,
    until: str | None,
    csv: str | None,
    overwrite: bool,
    players: bool,
    seat: str | None,
) -> Answer:
    """Show a ledger: each change to a pool, its cause, and the running value."""
    bounds.check_history(ctx, session)
    found = ctx.seen_from(seat, players).audits(who, pool, session=session, since=since, until=until, players=players)
    ledgers: list[as_json.Json] = [{"name": one.name, "rows": one.rows} for one in found]
    data = ledgers[0] if len(found) == 1 else {"ledgers": ledgers}
    if not csv:
        return Answer(lambda: data, lambda: (r for one in found for r in show_party.ledger(ctx.words, one)), paged=True)
    text = sharing.ledger_csv(ctx.words, found)
    if csv == "-":
        return Answer(lambda: data | {"csv": text}, lambda: (row(line, hang=None) for line in text.split("\r\n")[:-1]))
    # Without the byte-order mark, Excel garbles accented names.
    csv = ctx.write_file(csv, f"\ufeff{text}", overwrite)
    written = sum(len(one.rows) for one in found)
    return Answer(lambda: data | {"file": csv}, lambda: [row(f"Wrote {written:,} rows to {csv}.")])


@topic.command(
    "explain",
    "explain 41",
    argument("id"),
    flag("--ripple", "For a correction: all that it changed among the later events."),
    PLAYERS,
    SEAT,
    players=(),
)
def explain(ctx: CommandContext, id: str, ripple: bool, players: bool, seat: str | None) -> Answer:
    """Show an event's modifiers, dice, rule, author and corrections."""
    if ripple and (players or seat is not None):
        raise Misuse("A ripple is the GM's view.", f"Leave out --ripple or {'--players' if players else '--seat'}.")
    if ripple:
        spread = ctx.campaign.ripple(id)
        rows = list(show_events.ripple(spread, None)) or [row("No later event came out differently.")]
        return Answer(lambda: {"ripple": as_json.ripple(spread)}, lambda: rows, paged=True)
    found = ctx.seen_from(seat, players).explain(id, players=players)
    return Answer(lambda: as_json.explanation(ctx.words, found), lambda: show_events.explanation(ctx.words, found))


@topic.command(
    "replay",
    "replay\nreplay 3 --corrected\nreplay --players --markdown",
    argument("[session]", NUMBER),
    flag("--corrected", "As it stands now, not as it was played."),
    flag("--step", "A command at a time: Enter goes on, q stops."),
    flag("--markdown", "In a form to paste into a group chat."),
    FULL,
    PLAYERS,
    SEAT,
    players=("corrected", "markdown"),
)
def replay(
    ctx: CommandContext,
    session: int | None,
    corrected: bool,
    step: bool,
    markdown: bool,
    full: bool,
    players: bool,
    seat: str | None,
) -> Answer:
    """Replay a game session (default: the latest)."""
    bounds.check_session(ctx, session, bounds.REPLAYED)
    campaign = ctx.seen_from(seat, players)
    # Markdown is for the group's chat.
    campaign = campaign.for_sharing() if markdown else campaign
    found, words = campaign.replay(session, corrected=corrected, players=players), ctx.words
    if markdown:
        lines = list(sharing.markdown(words, found, full))
        return Answer(lambda: {"markdown": "\n".join(lines)}, lambda: (row(line, hang=None) for line in lines))

    def rows() -> Iterator[Row]:
        for index, part in enumerate(show_events.replay(words, found, full)):
            if step and index and not ctx.go_on():
                return
            yield from part

    return Answer(lambda: as_json.replay(words, found), rows, paged=not step)


@topic.command(
    "seal", "seal --players", flag("--players", "The players' seal, which is the one to give out."), players=()
)
def seal(ctx: CommandContext, players: bool) -> Answer:
    """Print the seal. Whoever keeps it can later tell if the log was rewritten."""
    found = ctx.campaign.seal(players=players)
    return Answer(lambda: {"seal": found}, lambda: [row(found)])
