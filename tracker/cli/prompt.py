"""The prompt on a terminal: history, completion, and a bottom line that shows how things stand."""

import os
from collections.abc import Iterator

from click.shell_completion import ShellComplete
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.output import ColorDepth

from tracker.cli.terminal import Desk
from tracker.commands.declare import root
from tracker.errors import Refusal
from tracker.exchange.script import split
from tracker.rules.events import pool_label
from tracker.wording.events import pool_value

# More would crowd the prompt off a small screen.
MOST_SHOWN = 8


class CommandCompleter(Completer):
    """Asks Click, so that the prompt and the shell complete alike."""

    def __init__(self, desk: Desk) -> None:
        self._click = ShellComplete(root, {"obj": desk}, "tracker", "")

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        try:
            # The mark stands for the cursor, so that there is a last word even after a space.
            *words, last = split(f"{text}\0", unfinished=True) or ["#"]
        except Refusal:
            return
        last = last.removesuffix("\0")
        typed = len(last) + (text[: len(text) - len(last)][-1:] in ('"', "'"))
        for item in self._click.get_completions(words, last):
            if item.type == "plain":
                value = f'"{item.value}"' if " " in item.value else item.value
                yield Completion(value, -typed, display=item.value, display_meta=item.help or "")


class BottomLine:
    """It is drawn at every key, and read again only when the log has moved on."""

    def __init__(self, desk: Desk) -> None:
        self.desk, self._seal, self._text = desk, "", ""

    def __call__(self) -> str:
        try:
            if (seal := self.desk.campaign.seal()) != self._seal:
                self._seal, self._text = seal, self._read()
        except Refusal as refusal:
            return refusal.message
        return self._text

    def _read(self) -> str:
        table, words = self.desk.campaign.status(), self.desk.words
        party = [status for status in table.characters if not status.npc]
        owing = [f"{status.name} owes {words.owed(status)}" for status in table.characters if status.owed]
        lines = [" | ".join([words.when(table.time), *owing])]
        width = max((len(status.name[:16]) for status in party), default=0)
        for status in party[:MOST_SHOWN]:
            shown = {name: pool for name, pool in status.pools.items() if pool.now or pool.max is not None}
            pools = " ".join(f"{pool_label(name)} {pool_value(pool):5}" for name, pool in shown.items())
            lines.append(f"{status.name[:16]:{width}}  {pools} {', '.join(words.standing(status))}")
        return "\n".join(lines)


def typed_lines(desk: Desk) -> Iterator[str]:
    # History stays in memory: a file of it would hold the GM's secrets somewhere that nobody thinks to guard.
    session: PromptSession[str] = PromptSession(
        "> ",
        completer=CommandCompleter(desk),
        complete_while_typing=False,
        bottom_toolbar=BottomLine(desk),
        refresh_interval=1,
        color_depth=ColorDepth.MONOCHROME if os.environ.get("NO_COLOR") else None,
    )
    desk.mention(f"{desk.campaign.name}. Tab completes, `help` lists the commands, Ctrl-D leaves.")
    while True:
        try:
            yield from session.prompt().splitlines()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
