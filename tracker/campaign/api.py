"""`Campaign`: every command as a typed method. Each opens a transaction, and hands over to one plain function."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from random import Random, SystemRandom
from typing import Concatenate, ParamSpec, Self, TypeVar, Unpack

from tracker.campaign.answers import (
    Audit,
    Battle,
    Chapter,
    Chronicle,
    DefinedPool,
    Dispute,
    Explanation,
    Line,
    Part,
    Recap,
    Recorded,
    Repeat,
    Replay,
    Session,
    Stats,
    Table,
    Verified,
)
from tracker.campaign.options import Amount, Correction, Duration, Id, Options, Placed, Rolls, SheetValues, Who
from tracker.campaign.read.view import View
from tracker.campaign.state.connection import Connection
from tracker.campaign.state.timeline import Progress
from tracker.history.record import Record
from tracker.history.refold import Ripple
from tracker.rules.actions import Odds
from tracker.rules.character import Sheet
from tracker.rules.clock import Calendar
from tracker.rules.dates import Definition
from tracker.rules.engine import Engine
from tracker.rules.events import Values
from tracker.rules.registry import DEFAULT
from tracker.rules.sheets import Imported
from tracker.store import cores
from tracker.store.files import Kept
from tracker.store.seats import GM, PLAYER, Seat, Seats

# Each is imported when it is first used. Importing them all would add a tenth to every command.
lazy from tracker.campaign.read import (
    audit,
    battles,
    chronicle,
    disputes,
    explain,
    filters,
    own_pools,
    recap,
    repeats,
    replay,
    sessions,
    stats,
    status,
)
lazy from tracker.campaign.read.players import PlayersView
lazy from tracker.campaign.read.selection import Chooser
lazy from tracker.campaign.upkeep import connect, create, players_copy, seats, verify
lazy from tracker.campaign.upkeep.connect import Pages
lazy from tracker.campaign.upkeep.players_copy import Copied
lazy from tracker.campaign.write import (
    actions,
    amend,
    calendars,
    characters,
    dispute,
    groups,
    recurring_text,
    retime,
    rewrite,
    rulebooks,
    transaction,
    turns,
    undo,
)
lazy from tracker.campaign.write.characters import import_all
lazy from tracker.campaign.write.draft import Draft
lazy from tracker.campaign.write.unit_of_work import UnitOfWork

P = ParamSpec("P")
J = TypeVar("J")
T = TypeVar("T")


class Campaign:
    """`where` is a file's path or a postgresql:// URL. Every call is a transaction, and raises Refusal or succeeds."""

    def __init__(self, connection: Connection, dice: Random | None = None) -> None:
        self._connection, self.dice, self.progress = connection, dice or SystemRandom(), connection.progress
        self._seat: Seat | None = None

    def _write(
        self,
        options: Placed | Options,
        decide: Callable[Concatenate[UnitOfWork, P], None],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Recorded:
        return transaction.record(
            self._connection, self.dice, self._seat, Placed(**options), lambda work: decide(work, *args, **kwargs)
        )

    def _correct(
        self, options: Correction, decide: Callable[Concatenate[Draft, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> Recorded:
        return transaction.correct(self._connection, options, lambda draft: decide(draft, *args, **kwargs))

    def _catch_up(self, players: bool) -> None:
        """For an answer with a seal in it. Its own transaction only reads, and so can keep no checkpoint."""
        if players or self._seat:
            self._connection.players_seal()

    def _read(self, players: bool, ask: Callable[Concatenate[View, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._connection.timeline() as timeline:
            if self._seat:
                return ask(PlayersView(timeline, self._seat.plays), *args, **kwargs)
            return ask(PlayersView(timeline) if players else View(timeline), *args, **kwargs)

    # Opening and closing.

    @classmethod
    def open(
        cls,
        where: str | Path,
        *,
        dice: Random | None = None,
        progress: Progress | None = None,
        announce: Callable[[str], None] = lambda message: None,
    ) -> Self:
        """`announce` is told if an older schema is backed up and upgraded, or a stray journal is set aside."""
        return cls(connect.open_existing(where, progress, announce), dice)

    @classmethod
    def create(
        cls,
        where: str | Path,
        name: str,
        *,
        system: str | Path = DEFAULT,
        start: str = "",
        calendar: Definition | Values | None = None,
        today: str = "",
        by: str | None = None,
        note: str = "",
        secret: bool = False,
        dice: Random | None = None,
    ) -> Self:
        """Makes a new campaign. `system` is a game's name, or a rulebook's file."""
        own = calendars.setting(calendar or {}, today) if calendar is not None or today else None
        create.create(where, create.beginning(name, system, start), Options(by=by, note=note, secret=secret), own)
        return cls.open(where, dice=dice)

    @classmethod
    def restore(
        cls,
        where: str | Path,
        pages: Pages,
        seal: str,
        progress: Progress | None = None,
        kept: Kept | None = None,
        key: bytes | None = None,
        source: Path | None = None,
    ) -> Self:
        """A new campaign from a whole log, as `records` gives it. If it is refused, no database is left behind.

        With `kept` it may take the place of a file, which is set aside once the new one has verified. Without the
        old campaign's `seal_key` it has other players' seals. A new file is as private as the `source` file.
        """
        connect.restore(where, pages, seal, progress, kept, key, source)
        return cls.open(where, progress=progress)

    @classmethod
    def restore_backup(
        cls, where: str | Path, file: Path, progress: Progress | None, kept: Kept, announce: Callable[[str], None]
    ) -> Self:
        """The same, from the log in a campaign's file, which is left as it is."""
        connect.restore_backup(where, file, progress, kept, announce)
        return cls.open(where, progress=progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of the database."""
        self._connection.db.close()

    def keep_mirror(self) -> None:
        """For a program that stays open: reads from a copy in memory, which spares PostgreSQL most round trips."""
        self._connection.db.keep_mirror()

    def transaction(self) -> AbstractContextManager[None]:
        """Makes all the commands inside it one unit: they are recorded together, or not at all.

        After a database error, or a command that stopped half written, it raises even if that error was caught.
        """
        return self._connection.db.transaction(write=True)

    def still(self) -> AbstractContextManager[object]:
        """Every reading inside it is of the same moment. Nothing can be recorded in it, and writers to a file wait."""
        return self._connection.timeline()

    @property
    def name(self) -> str:
        """The name that the campaign began with."""
        return self._connection.premise().began.name

    @property
    def system(self) -> Engine:
        """The game, with the rulebook that is in force."""
        return self._connection.engine()

    @property
    def calendar(self) -> Calendar:
        """As the log now stands, whoever set it."""
        with self._connection.timeline() as timeline:
            return timeline.calendar

    @property
    def location(self) -> str:
        """The file's path, or the URL without its password."""
        return self._connection.db.label

    # Any action of the campaign's game system.

    def record(
        self,
        kind: str,
        who: Who | None,
        inputs: Values,
        *,
        wait: bool = False,
        sure: bool = True,
        **options: Unpack[Placed],
    ) -> Recorded:
        """By the kind of its event, with the event's fields. The methods below are its callers.

        With `wait`, an action that lasts moves the clock. Without `sure`, likely slips in typing are refused.
        """
        return self._write(options, actions.record, kind, who, inputs, wait, sure)

    def fright(
        self,
        who: Who,
        threat: str = "",
        *,
        roll: Rolls = None,
        mod: int | None = None,
        fighting: bool | None = None,
        touched: bool = False,
        dark: bool = False,
        alone: bool = False,
        forewarned: int = 0,
        ask: bool = False,
        sure: bool = False,
        **options: Unpack[Placed],
    ) -> Recorded:
        """A threat that is a player character's name is taken for a slip, unless the caller is `sure`."""
        how = {"fighting": fighting, "touched": touched, "dark": dark, "alone": alone, "forewarned": forewarned}
        return self.record(
            "fright", who, {"threat": threat, "roll": roll, "mod": mod, "ask": ask, **how}, sure=sure, **options
        )

    def injure(
        self,
        who: Who,
        amount: Amount | None = None,
        type: str | None = None,
        location: str | None = None,
        *,
        dr: int | None = None,
        major: bool = False,
        direct: bool = False,
        magical: bool = False,
        attack: str | None = None,
        attacker: str | None = None,
        **options: Unpack[Placed],
    ) -> Recorded:
        """`attack` and `attacker` are the command line's --with and --from."""
        inputs = {"amount": amount, "dr": dr, "major": major or None, "direct": direct or None}
        inputs |= {"attack": attack, "attacker": attacker, "magical": magical or None}
        return self.record("injure", who, {**inputs, "type": type, "location": location}, **options)

    def kill(self, who: Who, **options: Unpack[Placed]) -> Recorded:
        """Declares a death."""
        return self.record("kill", who, {}, **options)

    def cast(
        self,
        who: Who,
        name: str,
        qp: Amount,
        *,
        on: Who | None = None,
        mods: Mapping[str, int] | None = None,
        duration: Duration | None = None,
        **options: Unpack[Placed],
    ) -> Recorded:
        """Spends QP on a spell. With `mods` or a `duration`, it puts a condition on the caster or on `on`."""
        return self.record(
            "cast", who, {"name": name, "amount": qp, "on": on, "mods": mods, "seconds": duration}, **options
        )

    def maintain(self, who: Who, name: str, qp: Amount | None = None, **options: Unpack[Placed]) -> Recorded:
        """Pays again for the latest casting of a spell, by default what was last paid, and renews its condition."""
        return self.record("maintain", who, {"name": name, "amount": qp}, **options)

    def spend(self, who: Who, amount: Amount, pool: str, **options: Unpack[Placed]) -> Recorded:
        """Spends from a pool by choice. It is refused if the pool cannot pay, except for FP."""
        return self.record("spend", who, {"amount": amount, "pool": pool}, **options)

    def lose(
        self, who: Who, amount: Amount, pool: str, *, held_by: str | None = None, **options: Unpack[Placed]
    ) -> Recorded:
        """Takes what is there. With `held_by`, a condition of that name keeps the points from coming back."""
        return self.record("lose", who, {"amount": amount, "pool": pool, "held_by": held_by}, **options)

    def gain(self, who: Who, amount: Amount, pool: str, **options: Unpack[Placed]) -> Recorded:
        """Adds to a pool, up to its maximum."""
        return self.record("gain", who, {"amount": amount, "pool": pool}, **options)

    def add_pool(
        self,
        who: Who,
        name: str,
        *,
        max: int | str | None = None,
        start: int | str | None = None,
        floor: int = 0,
        recovers: str | None = None,
        drains: str | None = None,
        resting: bool = False,
        during: str | None = None,
        refills: str | None = None,
        states: Sequence[str] = (),
        **options: Unpack[Placed],
    ) -> Recorded:
        """Gives characters a pool of their own. `during` is the command line's --while."""
        bounds = {"name": name, "max": max, "start": start, "floor": floor, "states": states}
        moving = {"recovers": recovers, "drains": drains, "resting": resting, "during": during, "refills": refills}
        return self.record("pool-add", who, {**bounds, **moving}, **options)

    def remove_pool(self, who: Who, name: str, **options: Unpack[Placed]) -> Recorded:
        """Takes away a pool of their own. Its history stays."""
        return self.record("pool-remove", who, {"name": name}, **options)

    def scar(self, who: Who, amount: Amount, **options: Unpack[Placed]) -> Recorded:
        """Gives LSP, which lowers maximum SP."""
        return self.record("scar", who, {"amount": amount}, **options)

    def heal(self, who: Who, amount: Amount, pool: str | None = None, **options: Unpack[Placed]) -> Recorded:
        """Restores the first pool, or the one named, up to its maximum."""
        return self.record("heal", who, {"amount": amount, "pool": pool or None}, **options)

    def set_pool(self, who: Who, pool: str, to: int, **options: Unpack[Placed]) -> Recorded:
        """Overrides a pool, with no knock-on effects."""
        return self.record("set", who, {"pool": pool, "to": to}, **options)

    def rest(
        self,
        duration: Duration,
        who: Who = "party",
        *,
        noisy: bool = False,
        tense: bool = False,
        wait: bool = True,
        **options: Unpack[Placed],
    ) -> Recorded:
        """Rests some characters, and moves the clock on unless `wait` is false."""
        return self.record(
            "rest", who, {"seconds": duration, "noisy": noisy or None, "tense": tense or None}, wait=wait, **options
        )

    def indulge(self, who: Who, what: str = "", **options: Unpack[Placed]) -> Recorded:
        """Gives 1 SP for a small comfort, if the rules allow one now."""
        return self.record("indulge", who, {"what": what}, **options)

    def enter_dread(self, who: Who = "party", place: str = "", **options: Unpack[Placed]) -> Recorded:
        """Takes characters into a place of dread, where recovery stops."""
        return self.record("dread-enter", who, {"place": place}, **options)

    def leave_dread(self, who: Who = "party", **options: Unpack[Placed]) -> Recorded:
        """Brings characters out of a place of dread."""
        return self.record("dread-leave", who, {}, **options)

    def start_battle(self, who: Who = "party", **options: Unpack[Placed]) -> Recorded:
        """Puts characters into the battle, starting one if there is none."""
        return self.record("battle-start", who, {}, **options)

    def end_battle(self, who: Who | None = None, *, extra: int = 0, **options: Unpack[Placed]) -> Recorded:
        """Takes characters out of the battle, by default all who are in it."""
        return self.record("battle-end", who, {"extra": extra or None}, **options)

    def roll(
        self,
        who: Who,
        kind: str | None = None,
        *,
        roll: Rolls = None,
        die: int | None = None,
        mod: int = 0,
        **options: Unpack[Placed],
    ) -> Recorded:
        """A typed roll or die settles the oldest roll owed. Whoever has neither rolls until they owe none."""
        return self.record("roll", who, {"check": kind or None, "roll": roll, "die": die, "mod": mod}, **options)

    def waive(self, who: Who, kind: str | None = None, **options: Unpack[Placed]) -> Recorded:
        """Drops the rolls that are owed, or those of one kind."""
        return self.record("waive", who, {"check": kind or None}, **options)

    def fugue(self, who: Who, **options: Unpack[Placed]) -> Recorded:
        """Has someone in Crisis do nothing, in place of their Crisis rolls."""
        return self.record("fugue", who, {}, **options)

    def strain(self, who: Who, *, roll: Rolls = None, mod: int = 0, **options: Unpack[Placed]) -> Recorded:
        """Rolls for a second of stressful action in Crisis."""
        return self.record("strain", who, {"roll": roll, "mod": mod}, **options)

    def check(
        self,
        who: Who,
        kind: str,
        target: int | None = None,
        *,
        roll: Rolls = None,
        mod: int = 0,
        focused: bool = False,
        ask: bool = False,
        **options: Unpack[Placed],
    ) -> Recorded:
        """Rolls against an attribute, a skill or a target."""
        inputs = {"check": kind, "target": target, "roll": roll, "mod": mod, "focused": focused or None, "ask": ask}
        return self.record("check", who, inputs, **options)

    def add_condition(
        self,
        who: Who,
        name: str,
        mods: Mapping[str, int] | None = None,
        duration: Duration | None = None,
        *,
        every: Duration | None = None,
        lose: Amount | None = None,
        gain: Amount | None = None,
        resist: str | None = None,
        times: int | None = None,
        hold: bool = False,
        shake_off: bool = False,
        **options: Unpack[Placed],
    ) -> Recorded:
        """Adds a condition, or replaces one of the same name. With `every` it repeats."""
        repeat = {"every": every, "lose": lose, "gain": gain, "resist": resist, "times": times}
        given = {"name": name, "mods": mods, "seconds": duration, **repeat, "hold": hold, "shake_off": shake_off}
        return self.record("condition-add", who, given, **options)

    def remove_condition(self, who: Who, name: str, **options: Unpack[Placed]) -> Recorded:
        """Removes a condition, or a state that the rules let the GM end."""
        return self.record("condition-remove", who, {"name": name}, **options)

    def set_rule(self, name: str, value: str | int, **options: Unpack[Placed]) -> Recorded:
        """Changes a house rule, from this game time on."""
        return self.record("rules-set", None, {"name": name, "value": value}, **options)

    def set_rulebook(self, file: str | Path, **options: Unpack[Options]) -> Recorded:
        """The file's text holds from now on."""
        return self._write(options, rulebooks.set_rulebook, file)

    def amend_rulebook(self, file: str | Path, **options: Unpack[Correction]) -> Recorded:
        """As though the text in force had read as the file does, ever since it was set."""
        return self._correct(options, rulebooks.amend_rulebook, file)

    def note(self, text: str, **options: Unpack[Options]) -> Recorded:
        """Writes something in the log."""
        return self.record("note", None, {"text": text}, **options)

    def roll_dice(self, dice: str, text: str = "", *, roll: int | None = None, **options: Unpack[Options]) -> Recorded:
        """A plain roll, from which nothing follows."""
        return self.record("dice", None, {"dice": dice, "text": text, "roll": roll}, **options)

    def open_dispute(self, event: Id, text: str, **options: Unpack[Options]) -> Recorded:
        """Records a doubt about an event. It changes nothing else."""
        return self._write(options, dispute.open_dispute, event, text)

    def close_dispute(self, event: Id, text: str, **options: Unpack[Options]) -> Recorded:
        """Records the answer to the dispute of an event."""
        return self._write(options, dispute.close_dispute, event, text)

    # Characters, time and sessions.

    def add_character(
        self,
        name: str,
        sheet: SheetValues | None = None,
        *,
        npc: bool | None = None,
        count: int | None = None,
        like: Who | None = None,
        force: bool = False,
        away: bool = False,
        **options: Unpack[Placed],
    ) -> Recorded:
        """Adds a character, or several alike."""
        return self._write(options, characters.add, name, sheet or {}, npc, count, force, like, away)

    def edit_character(
        self, who: Who, sheet: SheetValues, *, force: bool = False, **options: Unpack[Placed]
    ) -> Recorded:
        """Changes a sheet. Each pool moves by as much as its maximum."""
        return self._write(options, characters.edit, who, sheet, force)

    def rename_character(self, who: Who, name: str, **options: Unpack[Placed]) -> Recorded:
        """Gives a character another name."""
        return self.record("character-rename", who, {"name": name}, **options)

    def retire_character(self, who: Who, *, with_dead: bool = True, **options: Unpack[Placed]) -> Recorded:
        """Here a group takes in its dead, since they are the ones most often cleared from the table."""
        return self._write(options, characters.retire, who, with_dead)

    def unretire_character(self, who: Who, **options: Unpack[Placed]) -> Recorded:
        """Brings a retired character back."""
        return self.record("character-unretire", who, {}, **options)

    def set_away(self, who: Who, away: bool = True, **options: Unpack[Placed]) -> Recorded:
        """Marks characters as absent, or as back."""
        return self.record("away" if away else "back", who, {}, **options)

    def set_group(self, name: str, who: Who | None, **options: Unpack[Options]) -> Recorded:
        """The group becomes just these characters. With None it is no more."""
        return self._write(options, groups.set_group, name, who)

    def import_characters(
        self,
        characters: Sequence[Imported],
        *,
        update: bool = False,
        count: int | None = None,
        away: bool = False,
        **options: Unpack[Placed],
    ) -> Recorded:
        """Adds the characters that were read from files, or updates them."""
        return self._write(options, import_all, characters, update, count, away)

    def wait(self, duration: Duration, **options: Unpack[Options]) -> Recorded:
        """Moves the clock on, with nobody resting."""
        return self._write(options, actions.wait, duration)

    def next_turn(
        self, after_turn: Id | None = None, *, who: Who | None = None, **options: Unpack[Options]
    ) -> Recorded:
        """With `after_turn`, it is refused unless that event's turn is being taken; 0 stands for none."""
        return self._write(options, turns.next_turn, after_turn, who)

    def set_calendar(self, calendar: Definition | Values, today: str, **options: Unpack[Options]) -> Recorded:
        """`calendar` has the keys of a calendar's TOML file, and `today` is the present game day's date in it."""
        return self._write(options, calendars.set_calendar, calendar, today)

    def start_session(self, title: str = "", **options: Unpack[Options]) -> Recorded:
        """Opens a game session."""
        return self._write(options, actions.start_session, title)

    def end_session(self, **options: Unpack[Options]) -> Recorded:
        """Closes the session that is open."""
        return self._write(options, actions.end_session)

    # Correcting. Each correction is a new event, and none rolls a die.

    def undo(self, *events: Id, **options: Unpack[Correction]) -> Recorded:
        """Takes back those events or, with none, the latest command in force."""
        return self._correct(options, undo.undo, events)

    def redo(self, *events: Id, **options: Unpack[Correction]) -> Recorded:
        """Brings back those events or, with none, what the latest undo took back."""
        return self._correct(options, undo.redo, events)

    def amend(
        self,
        event: Id,
        inputs: Values | None = None,
        *,
        sheet: SheetValues | None = None,
        who: Who | None = None,
        at: str | int | None = None,
        after: Id | None = None,
        note: str | None = None,
        secret: bool | None = None,
        private: Who | None = None,
        **options: Unpack[Correction],
    ) -> Recorded:
        """Puts a corrected event in this one's place. `inputs` are the event's own fields, such as `roll`."""
        change = amend.Amendment(inputs or {}, sheet or {}, who, at, after, note, secret, private)
        return self._correct(options, amend.amend, event, change)

    def retime(self, event: Id, duration: Duration, *, absorb: bool = False, **options: Unpack[Correction]) -> Recorded:
        """That wait or rest lasted this long instead. All that follows moves, unless the next wait `absorb`s it."""
        return self._correct(options, retime.retime, event, duration, absorb)

    def ripple(self, event: Id) -> Ripple:
        """What the command that recorded this event did to the events after it, at the time."""
        return self._read(False, lambda view: rewrite.past_ripple(view.timeline, event))

    # Seats.

    def add_seat(self, name: str, who: Who) -> Seat:
        """Gives a player a seat for some characters, with a link of its own."""
        return seats.add(self._connection, name, who)

    def relink_seat(self, name: str) -> Seat:
        """Gives it a new token, and ends the old one."""
        return seats.relink(self._connection, name)

    def remove_seat(self, name: str) -> Seat:
        """Takes a seat away, and so ends its link."""
        return seats.remove(self._connection, name)

    def seats(self) -> list[Seat]:
        """All the seats, with whom they play."""
        return self._connection.seats.of(PLAYER)

    def seat(self, name: str) -> Seat:
        """The one with that name, in any case. It raises Refusal if there is none."""
        return seats.named(self._connection, name)

    def audience(self) -> set[int]:
        """The characters to whom any event has ever been private. A seat that plays none has the players' view."""
        return self._read(False, lambda view: {who for one in view.timeline.log.private() for who in one.audience})

    def played_by(self, seat: Seat) -> list[str]:
        """Those of its characters who are in play."""
        return [name for who, name in self.party().items() if who in seat.plays]

    def repeats(self, kind: str, who: Who) -> list[Repeat]:
        """What the GM has openly recorded of this kind for a character, and their player may record again."""
        action, players = self.system.action(kind), [seat.name for seat in self.seats()]
        return self._read(
            True,
            lambda view: repeats.latest(view, action, who, players),
        )

    def table_url(self) -> str:
        """Where `table` last served this campaign, if it has."""
        return next((seat.url for seat in self._connection.seats.of(GM)), "")

    @property
    def tokens(self) -> Seats:
        """For a server: every role's token, and the answers that retries are given."""
        return self._connection.seats

    def seated(self, seat: Seat) -> Self:
        """This reads and records in that seat's view. Only the interpreter knows what a seat may ask."""
        seated = type(self)(self._connection, self.dice)
        seated._seat = seat
        return seated

    def for_sharing(self) -> Self:
        """For what is made to be passed on: the same, less all that is private to this seat."""
        return self.seated(self._seat._replace(plays=())) if self._seat else self

    # Reading. `players=True` gives the players' view.

    def status(
        self,
        who: Who | None = None,
        *,
        exclude: Who = (),
        at: str | int | None = None,
        as_of: Id | datetime | None = None,
        players: bool = False,
    ) -> Table:
        """The characters' pools, states, conditions and rolls owed, now or at an earlier point."""
        return self._read(players, status.status, who, exclude, at, as_of)

    def sheets(self, who: Who, *, exclude: Who = ()) -> list[Sheet]:
        """The characters' sheets, with all that follows from them."""
        return self._read(False, status.sheets, who, exclude)

    def initiative(self, who: Who = "all", *, exclude: Who = ()) -> list[tuple[str, float]]:
        """Names and scores, the first to act first."""
        return self._read(False, status.initiative, who, exclude)

    def battle(self, *, players: bool = False) -> Battle:
        """Those who are fighting, in their order, and whose turn it is."""
        return self._read(players, battles.battle)

    def forecast(self, kind: str, who: Who, inputs: Values, *, exclude: Who = ()) -> list[Odds]:
        """The exact chance of each outcome of an action. It takes what `record` takes, less the roll."""
        return self._read(False, status.odds, kind, who, inputs, exclude)

    def odds(self, who: Who, threat: str = "", *, exclude: Who = (), **circumstances: int | bool) -> list[Odds]:
        """The chances of each outcome of a roll. It records nothing."""
        return self.forecast("fright", who, {"threat": threat, **circumstances}, exclude=exclude)

    def rules(self) -> dict[str, str]:
        """The house rules as they stand."""
        return self._read(False, status.house_rules)

    def own_pools(self, who: Who | None = None, *, players: bool = False) -> list[DefinedPool]:
        """With their definitions. By default everyone's."""
        return self._read(players, own_pools.listed, who)

    def pool_names(self) -> list[str]:
        """The game's, and those that anyone in play has of their own."""
        return self._read(False, lambda view: own_pools.names(Chooser(view, view.timeline.now)))

    def groups(self) -> dict[str, list[str]]:
        """The named groups, with their members."""
        return self._read(False, status.groups)

    def party(self, *, players: bool = False) -> dict[int, str]:
        """The names of the player characters in play, by their numbers."""
        return self._read(players, status.party)

    def names(self) -> list[str]:
        """Of the characters in play."""
        return self._read(False, status.names)

    def entries(self, *, in_a_fight: bool = False) -> list[str]:
        """The names in the lists of those in play: the skills and their like, or else the attacks."""
        return self._read(False, status.entries, in_a_fight)

    def recent(self, kind: str, field: str) -> list[str]:
        """The values that a field has lately been given, the latest first."""
        return self._read(False, lambda view: recurring_text.recent(view.timeline, kind, field))

    def open_session(self, *, players: bool = False) -> Session | None:
        """The session that is open, if there is one."""
        return self._read(players, sessions.current)

    def session(self, number: int | None = None, *, players: bool = False) -> Session:
        """By default the latest. In a campaign that has none, the whole log stands for one."""
        return self._read(players, lambda view: sessions.Sessions(view).get(number))

    def sessions(self, *, players: bool = False) -> list[Session]:
        """All the game sessions, in order."""
        return self._read(players, sessions.every)

    def log(
        self,
        *,
        who: Who | None = None,
        session: int | None = None,
        kind: str | None = None,
        search: str | None = None,
        state: str | None = None,
        limit: int | None = None,
        players: bool = False,
    ) -> Iterator[Line]:
        """Oldest first; with a `limit`, the latest so many. No lock is held while the caller has a line.

        With a `state` there is a line for each `episode` in it, worked out as things stand.
        """
        return self._read(players, filters.log, who, session, kind, search, state, limit)

    def audit(
        self,
        who: Who,
        pool: str | None = None,
        *,
        session: int | None = None,
        since: str | int | None = None,
        until: str | int | None = None,
        players: bool = False,
    ) -> Audit:
        """Each pool's rows add up to its value. When narrowed, the first is the value brought forward."""
        return self._read(players, audit.audit, who, pool, session, since, until)

    def audits(
        self,
        who: Who,
        pool: str | None = None,
        *,
        session: int | None = None,
        since: str | int | None = None,
        until: str | int | None = None,
        players: bool = False,
    ) -> list[Audit]:
        """The same, for each of several characters. Here a group takes in its dead."""
        return self._read(players, audit.audits, who, pool, session, since, until)

    def stats(self, who: Who | None = None, *, session: int | None = None, players: bool = False) -> Stats:
        """By default for all the player characters who had a part, over the whole campaign."""
        return self._read(players, stats.stats, who, session)

    def recap(self, session: int | None = None, *, players: bool = True) -> Recap:
        """By default the latest session. `tracker.wording.recap.markdown` fits it into one chat message."""
        self._catch_up(True)
        return self.for_sharing()._read(players, recap.recap, session)

    def calls(self, *, players: bool = False) -> list[Line]:
        """Those of `--ask` whose rolls are still owed."""
        return self._read(players, status.calls)

    def disputes(self, *, players: bool = False) -> list[Dispute]:
        """Those that are open."""
        return self._read(players, disputes.still_open)

    def explain(self, event: Id, *, players: bool = False) -> Explanation:
        """What the table was told of an event, what holds now, and where its numbers came from."""
        return self._read(players, explain.explain, event)

    def replay(self, session: int | None = None, *, corrected: bool = False, players: bool = False) -> Replay:
        """A session step by step, as it was played or as it now stands."""
        self._catch_up(players)
        return self._read(players, replay.replay, session, corrected)

    def chronicle(
        self, session: int | None = None, *, players: bool = True, earlier: Chronicle | None = None
    ) -> Chronicle:
        """What the pages open on, for every session or one. An `earlier` one, of the same view, saves work."""
        self._catch_up(players)
        return self.for_sharing()._read(players, chronicle.chronicle, session, earlier)

    def chapter(self, part: Part, as_of: int, *, players: bool = True, explained: bool = True) -> Chapter:
        """One of a chronicle's parts, as of the last event that the chronicle counted."""
        return self.for_sharing()._read(players, chronicle.chapter, part, as_of, explained)

    # Keeping.

    def seal(self, *, players: bool = False) -> str:
        """The number of events, and 128 bits of a hash of them all. Only the players' seal is safe to give out."""
        return self._connection.players_seal() if players else self._connection.seal()

    def seal_key(self) -> bytes:
        """The secret behind the players' seal. A whole copy of the campaign must keep it."""
        return connect.key_of(self._connection)

    def records(self, seal: str) -> Iterator[list[Record]]:
        """The log as it is stored, up to a seal, a page at a time. No lock is held between pages."""
        return connect.records(self._connection, seal)

    def players_copy(self, seal: str) -> Iterator[list[Copied]]:
        """The same up to a players' seal, with what their view shows opened and all else withheld."""
        return players_copy.players_copy(self._connection, seal)

    def verify(self, seal: str | None = None) -> Verified:
        """The seal may be of either kind."""
        return verify.verify(self._connection, seal)

    def rebuild(self) -> int:
        """Makes all projections again from the log, and puts back any missing guard. Returns the number of events."""
        return verify.rebuild(self._connection)

    def backup(self, file: str | Path, *, overwrite: bool = False) -> str:
        """A SQLite copy, whichever database this is, verified before it takes its name. Returns its seal."""
        return connect.backup(self._connection, file, overwrite)

    def spread(self, work: Callable[[J], T], jobs: Iterable[J], cost: int) -> Iterator[T]:
        """`map`, on several cores, for a long report. See store/cores.py."""
        return cores.spread(self._connection.db, work, jobs, cost)

    def refuse_own_file(self, target: Path) -> None:
        """Refuses to let an output be written over the campaign itself."""
        self._connection.refuse_own_file(target)
