"""What the routes do with the campaign, which may not have been started yet."""

import tempfile
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from tracker.campaign.api import Campaign
from tracker.commands.context import Answer, Asker, CommandContext, Misuse
from tracker.commands.once import Reply, interpret_once, once
from tracker.errors import Forbidden, Refusal, Unreachable
from tracker.exchange.script import split
from tracker.exchange.sheets import import_sheets
from tracker.store.seats import GM, Seat, new_token
from tracker.web.table.feed import Feed

# Starts the campaign, from its name, its game system and its first date.
Starter = Callable[[str, str, str], Campaign]


def asker(seat: Seat) -> Asker:
    return Asker() if seat.role == GM else Asker(seat=seat)


class Host:
    def __init__(self, find: Callable[[], Campaign | None], start: Starter, terminal_only: Collection[str]) -> None:
        """`find` opens the campaign, if there is one by now."""
        self._find, self._start, self._terminal_only = find, start, terminal_only
        self._starting = threading.RLock()
        self._feed: Feed | None = None
        self._campaign_id = b""
        campaign = find()
        self.gm = campaign.tokens.lasting(GM) if campaign else Seat(GM, "", new_token())
        if campaign:
            self._serve(campaign)

    def _serve(self, campaign: Campaign) -> None:
        self._campaign_id, self._feed = campaign.tokens.campaign_id(), Feed(campaign)

    def _take_up(self, campaign: Campaign) -> None:
        """It came after the GM's link was printed, so it is given that link."""
        campaign.tokens.keep(self.gm)
        self._serve(campaign)

    def has_campaign(self) -> bool:
        """While there is none, this looks for one that was started elsewhere, such as by `init` at a terminal."""
        with self._starting:
            if not self._feed:
                try:
                    if campaign := self._find():
                        self._take_up(campaign)
                except Refusal as refusal:
                    raise Unreachable(*refusal.args) from None
        return bool(self._feed)

    def await_campaign(self) -> None:
        """With no page open to ask, links that are made at the terminal must still lead here."""
        while not self._feed:
            time.sleep(0.2)
            with suppress(Unreachable):
                self.has_campaign()

    @property
    def feed(self) -> Feed:
        if not self._feed:
            raise Refusal("There is no campaign yet.", "Start one on the GM's screen.")
        return self._feed

    @property
    def campaign(self) -> Campaign:
        return self.feed.campaign

    def serves_at(self, url: str) -> None:
        self.gm = self.gm._replace(url=url)
        if self.has_campaign():
            self.campaign.tokens.keep(self.gm)

    def seat(self, token: str, is_poll: bool) -> Seat | None:
        """Polls share the watcher's look. Any other request has a person waiting, and asks for itself."""
        if not self.has_campaign():
            return self.gm if self.gm.has(token) else None
        look = self.feed.watcher.look if is_poll else self.campaign.tokens.news
        if not (seat := look().holding(token)) and self.gm.has(token) and self._seat_the_gm_again():
            return look().holding(token)
        return seat

    def _seat_the_gm_again(self) -> bool:
        """A backup that has taken the file's place has no seats. A link that was ended stays ended."""
        tokens = self.campaign.tokens
        with self.campaign.transaction():
            if is_lost := not tokens.of(GM) and tokens.campaign_id() == self._campaign_id:
                tokens.keep(self.gm)
        return is_lost

    def start(self, name: str, system: str, start: str) -> None:
        with self._starting:
            if self.has_campaign():
                raise Refusal("There is a campaign already.", "Reload the page.")
            self._take_up(self._start(name, system, start))

    def command(self, seat: Seat, line: str | list[str], key: str) -> Reply:
        words = split(line) if isinstance(line, str) else line
        said = [word.lower() for word in words if word.lower() != "--json"]
        if said and (said[0].partition("=")[0] == "--db" or {said[0], " ".join(said[:2])} & {*self._terminal_only}):
            raise Forbidden(
                "That names a file or a database, and is for the terminal.", "`help` lists what a seat can do."
            )
        reply = interpret_once(self.campaign, asker(seat), words, key)
        self.feed.watcher.wake()
        return reply

    def import_sheet(self, seat: Seat, name: str, content: bytes, npc: bool, key: str) -> Reply:
        """The file's own name is kept where it is harmless, since a sheet with no name goes by it."""
        name = "".join(letter for letter in name[-100:] if letter.isalnum() or letter in " .-_").strip(". ") or "sheet"

        def run() -> Answer:
            with tempfile.TemporaryDirectory() as folder:
                (file := Path(folder, name)).write_bytes(content)
                try:
                    done = import_sheets(self.campaign, [file], npc=npc)
                except Unreachable:
                    raise
                except Refusal as refusal:
                    raise Misuse(*(text.replace(str(file), name) for text in refusal.typed)) from None
            done.notices = [notice.replace(str(file), name) for notice in done.notices]
            return CommandContext(self.campaign, asker(seat)).recorded(done, False)

        reply = once(self.campaign, asker(seat), key, ("sheet", name, npc, sha256(content).hexdigest()), run)
        self.feed.watcher.wake()
        return reply
