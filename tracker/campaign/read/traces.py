"""What a word leaves in the stored text of the rows that show it. Looking for that is far quicker than wording them.

A shown word is stored as it is, or is the title of a stored key, or comes with a kind of event, or is in a name. The
rest are the wording's own, such as "critically" or a month. They leave no trace, so `Sieve` words every row for them.
"""

from collections.abc import Callable, Iterable

from tracker.campaign.read.words import Phrase, plain
from tracker.rules.clock import Calendar
from tracker.rules.engine import Engine
from tracker.store.queries import ITEM

# What `Wording` adds to a line, and any word of an event's own that turns on a number. test_search.py checks them.
OWN_WORDS = """
    a against amended amends as at by campaign cause change character clock critically d day due ends failed false for
    given h idle in is longer m more moves no none note now owed owes passed placed reason retimed rolled rolls s secret
    such the then to true undone was with action or pool there gains condition target auto
"""
_ZEROED = bytes.maketrans(b"123456789", b"0" * 9)


def leaves_traces(clue: Phrase, system: Engine, calendar: Calendar) -> bool:
    words = [OWN_WORDS, *(word for field in system.fields.values() for word in field.words or ())]
    if calendar.anchor:
        words += [month.name for month in calendar.anchor.definition.months]
    # An amendment names what it changed, and says what it was. A default is not stored.
    for event in system.events:
        words += [*event.__struct_fields__, *(value for value in event.__struct_defaults__ if isinstance(value, str))]
    return clue.text.isalpha() and not clue.is_in(" ".join(words))


class Traces:
    def __init__(self, clue: Phrase, system: Engine, in_a_name: bool, event_fits: Callable[[str, str], bool]) -> None:
        titles = [*((state, system.title(state)) for state in system.game.states), *system.rolls.items()]
        # JSON may spell a letter as an escape. `now` has other characters by number, where a line has their names.
        stored = [clue.text, "\\u", *['"now"'] * in_a_name, *(key for key, title in titles if clue.is_in(title))]
        self._stored, self._event_fits = set(map(plain, stored)), event_fits
        self._shape_fits: dict[tuple[str, bytes], bool] = {}

    def within(self, kinds: str, bodies: str, *others: str) -> set[str]:
        """A row that shows the word has one of these in its `plain` text. Each argument is a column, joined by ITEM."""
        texts = list(map(plain, (bodies, *others)))
        found = {trace for trace in self._stored if any(trace in text for text in texts)}
        return found.union(map(plain, self._fitting_kinds(kinds, bodies)))

    def _fitting_kinds(self, kinds: str, bodies: str) -> Iterable[str]:
        """Most events differ only in their digits, so one of each shape is worded."""
        shapes = list(zip(kinds.split(ITEM), bodies.encode().translate(_ZEROED).split(ITEM.encode()), strict=True))
        distinct = set(shapes) if kinds else set()
        if new := distinct.difference(self._shape_fits):
            examples = dict(zip(shapes, bodies.split(ITEM), strict=True))
            self._shape_fits |= {shape: self._event_fits(shape[0], examples[shape]) for shape in new}
        return {kind for kind, shape in distinct if self._shape_fits[kind, shape]}
