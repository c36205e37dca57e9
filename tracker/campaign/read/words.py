"""What a search compares: all the words that are shown for an event, and the words that were typed.

A report has no server to ask, so `FileSource` in web/templates/sources.js does the same. A test holds the two together.
"""

import re
import unicodedata

from tracker.campaign.answers import Line
from tracker.rules.clock import Calendar
from tracker.rules.engine import Engine
from tracker.wording.events import TURNED, Wording

# What stands for each capital or sign that is hard to type, and has no accent to take off.
PLAIN = {
    **dict.fromkeys("‘’‚‛ʼ′", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‐–—−", "-"),
    **{"→": "->", "Æ": "AE", "Œ": "OE", "Ø": "O", "Ł": "L", "Đ": "D", "Ð": "D", "Þ": "TH", "ẞ": "SS"},
}
_ACCENTS = range(0x300, 0x370)
_TO_PLAIN = str.maketrans(PLAIN) | dict.fromkeys(_ACCENTS)


def plain(text: str) -> str:
    """With no case, accents or curly quotes. It is in capitals, as JavaScript makes those just as Python does."""
    return text.upper() if text.isascii() else unicodedata.normalize("NFKD", text).upper().translate(_TO_PLAIN)


class Shown:
    """The words of a line, as `log` gives them. They come from the line, so nothing that its view hides is here."""

    # Those of a check that a later correction has turned round.
    TURNED = "\n".join(f"[{flag}]" for flag in TURNED.values())

    def __init__(self, system: Engine, calendar: Calendar) -> None:
        self._words = Wording(system, calendar)

    def line(self, line: Line) -> str:
        flags = "".join(f" [{flag}]" for flag in self._words.flags(line))
        return f"#{line.id} {self._words.headline(line)}{flags}\n{self.details(line)}"

    def details(self, line: Line) -> str:
        return "\n".join([*(detail.text for detail in self._words.details(line)), line.author])


class Phrase:
    """It may begin or end in the middle of a word, but `#16` is no part of `#160`."""

    def __init__(self, typed: str) -> None:
        self.text = plain(typed)
        whole_number = "(?![0-9])" if re.search("#[0-9]+$", self.text) else ""
        self._pattern = re.compile(re.escape(self.text) + whole_number)

    def is_in(self, text: str) -> bool:
        return self._pattern.search(plain(text)) is not None
