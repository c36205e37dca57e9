"""A search's quick pass: which stored rows may show a word. It lets too many through, but never too few.

Wording every event would be slow, but a long log says the same few things over and over. So each distinct event is
worded once, and so is each distinct thing that the table was told, by the same code that words the log. A row whose
words depend on other rows, or on its date, is let through unread. For most words, `Traces` first rules out nearly all.
"""

import re
from collections.abc import Callable, Collection
from functools import cache
from itertools import compress

from tracker.campaign.answers import Line
from tracker.campaign.read.traces import Traces, leaves_traces
from tracker.campaign.read.view import View
from tracker.campaign.read.words import Phrase, Shown, plain
from tracker.history.told import Told, decode_told
from tracker.rules.events import Checked, Event
from tracker.store.queries import FIELD, ITEM

# In a stored `told`, the numbers that differ most and decide no word: a pool's move, and a reason's value and sources.
# A maximum or a value of 0 hides its name, so it counts. So does all else, and a new key needs nothing here.
POOL = r"\[[-0-9]+,(?:[1-9][0-9]*|null)\]"
FIGURES = re.compile(rf'"(?::\[{POOL},{POOL}\]|,(?:-?[1-9][0-9]*|(null)),\[[0-9,]*\]\])')


def _clue(phrase: Phrase) -> Phrase:
    """A piece that cannot span two parts of a line, such as a name and what follows it."""
    pieces = (re.findall(pattern, phrase.text) for pattern in ("#[0-9]+", r"[^\W\d_]+", "[0-9]+", "."))
    return Phrase(max(next(filter(None, pieces)), key=len))


def _has_any(stored: str, traces: set[str]) -> bool:
    return bool(traces) and any(map(plain(stored).__contains__, traces))


class Sieve:
    def __init__(self, view: View, shown: Shown, phrase: Phrase, any_check: bool) -> None:
        """`any_check` lets every check through."""
        self.view, self.shown, self.clue, self.any_check = view, shown, _clue(phrase), any_check
        self._log, system = view.timeline.log, view.timeline.system
        self._origins = self._log.in_corrections()
        self._unread = self._origins.keys() | view.present.retimes.lengths.keys()
        self._is_word = self.clue.text.isalpha()
        self._row_fits, self._event = cache(self._try_row), cache(self._try_event)
        self._outline_fits: dict[object, bool] = {}
        everyone = [who for who in self._log.everyone() if who <= view.timeline.upto]
        view.meet(everyone)
        self._named = {str(who) for who in everyone if view.sees(view.member(who)) and self.clue.is_in(view.name(who))}
        self._marked = self._may_be_marked()
        self._traces = None
        if leaves_traces(self.clue, system, view.timeline.calendar):
            self._traces = Traces(self.clue, system, bool(self._named), lambda kind, body: self._event(kind, body)[1])

    def _may_be_marked(self) -> Collection[int]:
        """The events that may show the word in their mark as private, which depends on other rows."""
        view, in_the_mark = self.view, self.clue.is_in("[private to , ]")
        if view.for_players:
            is_told = in_the_mark and any(not one.is_secret_from(view.plays) for one in self._log.private())
            return range(1, view.timeline.upto + 1) if is_told else ()
        origins = {one.origin for one in self._log.private()} if in_the_mark or self._named else set()
        origins.update(self._log.caused_by(origins))
        return origins | {number for number, origin in self._origins.items() if origin in origins}

    def numbers(self, first: int, last: int) -> list[int]:
        """The events of a stretch that are worth wording, in order."""
        stretch = range(first, last + 1)
        unread = self._unread.intersection(stretch)
        found = {number for number in stretch if number in self._marked} if self._marked else set()
        if not self._traces:
            return sorted(found | unread | self._sift(first, last, self._row_fits))
        found |= self._corrections(unread, self._traces)
        traces = self._traces.within(*self._log.texts(first, last))
        if traces or self._named:
            found |= self._sift(first, last, lambda row: _has_any(row, traces) and self._row_fits(row))
        return sorted(found)

    def _sift(self, first: int, last: int, row_fits: Callable[[str], bool]) -> set[int]:
        numbers, whose, rows, texts = self._log.columns(first, last)
        found: set[int] = set()

        def sift(column: list[str], fits: Callable[[str], bool]) -> None:
            if fitting := set(filter(fits, set(column))):
                found.update(map(int, compress(numbers, map(fitting.__contains__, column))))

        sift(whose, self._named.__contains__)
        sift(rows, row_fits)
        sift(texts, self._try_texts)
        if not self._is_word:
            sift(numbers, lambda number: self.clue.text in f"#{number}")
        return found

    def _corrections(self, numbers: set[int], traces: Traces) -> set[int]:
        """Those that may show the word. A correction quotes an earlier version, and says more of what changed."""
        origins = {number: origin for number in numbers if (origin := self._origins.get(number, number)) < number}
        if not origins:
            return set()
        versions = self._log.numbered(wanted := set(origins.values())) + self._log.corrections(wanted)
        rows = [(one.kind, one.body, one.told) for one in versions]
        found = traces.within(*map(ITEM.join, zip(*rows, strict=True)))
        fitting = {
            one.origin
            for one, row in zip(versions, rows, strict=True)
            if str(one.who) in self._named or _has_any(FIELD.join(row), found)
        }
        return {number for number, origin in origins.items() if origin in fitting}

    def _try_texts(self, texts: str) -> bool:
        note, reason, author = texts.split(FIELD)
        line = Line(time=0, told=Told(), note=note, reason=reason, author=author)
        return self.clue.is_in(self.shown.details(line))

    def _try_event(self, kind: str, body: str) -> tuple[Event, bool]:
        system = self.view.timeline.system
        event = system.decoders[kind](body)
        return event, self.clue.is_in("\n".join(map(system.words, self.view.event_forms(event))))

    def _try_row(self, row: str) -> bool:
        kind, secret, body, told = row.split(FIELD)
        event, fits = self._event(kind, body)
        if fits or not self._is_word:
            return fits or self._try_line(event, told, secret)
        # Beside an event's own words, a line shows only its dice and what the table was told.
        outline = kind, secret, isinstance(event, Checked) and event.roll, FIGURES.sub(r'"\1', told)
        if outline not in self._outline_fits:
            self._outline_fits[outline] = self._try_line(event, told, secret)
        return self._outline_fits[outline]

    def _try_line(self, event: Event, stored: str, secret: str) -> bool:
        told = decode_told(stored)
        if told.past or (self.any_check and told.check):
            return True
        line = Line(time=0, event=event, told=told, secret=secret == "1")
        return any(self.clue.is_in(self.shown.line(form)) for form in self.view.line_forms(line))
