"""The one error that users are meant to see, and what no message may show."""

import re
from typing import Self


class Refusal(Exception):
    """Something cannot be done, and nothing was recorded. `message` is the cause and `hint` the way out.

    Refusals are written for someone who types commands. A Python program gets them with each option spelt as the
    keyword that it would give, or with the hint `in_python` where that would not do.
    """

    def __init__(self, message: str, hint: str = "", in_python: str = "") -> None:
        super().__init__(message, hint, in_python)
        self.typed = message, hint
        self._in_python = in_python
        self._for_commands = False

    @property
    def message(self) -> str:
        return self.typed[0] if self._for_commands else _with_keywords(self.typed[0])

    @property
    def hint(self) -> str:
        return self.typed[1] if self._for_commands else self._in_python or _with_keywords(self.typed[1])

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()

    def for_commands(self) -> Self:
        """Makes it speak of options, for a caller who gave a line."""
        self._for_commands = True
        return self

    def within(self, where: str) -> Refusal:
        """The same refusal, saying which file or line it is about."""
        return Refusal(f"{where}: {self.typed[0]}", self.typed[1], self._in_python)


class Forbidden(Refusal):
    """It could be done, but not from this seat."""


class Unreachable(Refusal):
    """The database failed, and the same call may work later. Only this kind may name it, and only to the GM."""

    def for_players(self) -> Unreachable:
        return Unreachable("The campaign cannot be reached just now.", "Tell the GM.")


# The options whose keywords have other names.
KEYWORDS = {"except": "exclude", "db": "where", "from": "since", "to": "until", "for": "duration"}
# Whole commands and users' own text stand in quotes of some kind, and are left as they are.
OPTION = re.compile(r"`[^`]*`|(?<!\w)'[^']*'|(?<![\w-])--(no-)?([a-z][a-z-]*)(?: ([A-Z]+\b|[0-9]+\b))?")


def _with_keywords(text: str) -> str:
    def keyword(found: re.Match[str]) -> str:
        negated, name, value = found.groups()
        if not name:
            return found[0]
        name = KEYWORDS.get(name, name.replace("-", "_"))
        return f"`{name}={value or False}`" if value or negated else f"`{name}`"

    return OPTION.sub(keyword, text)


def is_url(where: object) -> bool:
    """Even a mistyped one, so that it is never taken for a file's name and shown with its password."""
    return re.match(r"\s*([\w+]{2,}://|postgres\w*(\+\w+)?:)", str(where), re.IGNORECASE) is not None


def without_password(text: str) -> str:
    text = re.sub(r"((?:://|postgres(?:ql)?:/?(?!/))[^:/@\s]*):.*@", r"\1:***@", text, flags=re.IGNORECASE)
    return re.sub(r"(password=)[^&\s]+", r"\1***", text, flags=re.IGNORECASE)
