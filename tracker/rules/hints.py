"""Advice that holds a command. It reads as a sentence, and a screen or a bot can make a button of the same words."""

from collections.abc import Sequence
from typing import NamedTuple

from tracker.rules.words import listed, quoted

Command = tuple[str, ...]
# In a notice's command, these stand for the characters who share it, and for the event that it is about.
WHO, EVENT = "{who}", "{event}"


class Hint(str):
    # The words of each command that it holds, as `interpret` takes them.
    commands: tuple[Command, ...] = ()


def hint(*parts: str | tuple[object, ...]) -> Hint:
    """Each tuple among the parts is a command."""
    made = Hint("".join(part if isinstance(part, str) else _typed(part) for part in parts))
    made.commands = tuple(tuple(map(str, part)) for part in parts if not isinstance(part, str))
    return made


def _typed(command: tuple[object, ...]) -> str:
    return f"`{' '.join(quoted(str(word)) for word in command)}`"


def commands_in(text: str) -> tuple[Command, ...]:
    return text.commands if isinstance(text, Hint) else ()


class Notice(NamedTuple):
    """What a rule tells the GM as an event is recorded. Characters with the same one share it, as its {names}."""

    text: str
    command: Command = ()
    # What follows the command.
    rest: str = "."

    def worded(self, names: Sequence[str], event: int = 0, options: Command = ()) -> str:
        """The `options` put a command for those characters where the event is, and keep it as secret."""
        text = self.text.replace("{names}", listed(names))
        if not self.command:
            return text
        words = [{WHO: ",".join(names), EVENT: str(event)}.get(word, word) for word in self.command]
        return hint(f"{text} ", (*words, *(options if WHO in self.command else ())), self.rest)
