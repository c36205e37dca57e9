"""The prompt on a terminal: history, completion, and a bottom line that shows how things stand."""

import os
from collections.abc import Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.output import ColorDepth

from tracker.cli.terminal import Terminal
from tracker.commands.interpreter import completions
from tracker.errors import Refusal
from tracker.rules.events import pool_label
from tracker.wording.events import pool_value
from tracker.wording.show_battle import whose_turn

# More would crowd the prompt off a small screen.
MOST_SHOWN = 8


class CommandCompleter(Completer):
    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        for text, replaces, help in completions(self.terminal.vocabulary, self.terminal, document.text_before_cursor):
            yield Completion(text, -replaces, display=text.strip('"'), display_meta=help)


class BottomLine:
    """It is drawn at every key, and read again only when the log has moved on."""

    def __init__(self, terminal: Terminal) -> None:
        self.terminal, self._seal, self._text = terminal, "", ""

    def __call__(self) -> str:
        try:
            if (seal := self.terminal.campaign.seal()) != self._seal:
                self._seal, self._text = seal, self._read()
        except Refusal as refusal:
            return refusal.message
        return self._text

    def _read(self) -> str:
        table, words = self.terminal.campaign.status(), self.terminal.words
        party = [status for status in table.characters if not status.npc]
        owing = [f"{status.name} owes {words.owed(status)}" for status in table.characters if status.owed]
        lines = [" | ".join([words.when(table.time), *([whose_turn(table.turn)] if table.turn else []), *owing])]
        width = max((len(status.name[:16]) for status in party), default=0)
        for status in party[:MOST_SHOWN]:
            shown = {name: pool for name, pool in status.pools.items() if pool.now or pool.max is not None}
            pools = " ".join(f"{pool_label(name)} {pool_value(pool):5}" for name, pool in shown.items())
            lines.append(f"{status.name[:16]:{width}}  {pools} {', '.join(words.standing(status))}")
        return "\n".join(lines)


def typed_lines(terminal: Terminal) -> Iterator[str]:
    # History stays in memory: a file of it would hold the GM's secrets somewhere that nobody thinks to guard.
    session: PromptSession[str] = PromptSession(
        "> ",
        completer=CommandCompleter(terminal),
        complete_while_typing=False,
        bottom_toolbar=BottomLine(terminal),
        refresh_interval=1,
        color_depth=ColorDepth.MONOCHROME if os.environ.get("NO_COLOR") else None,
    )
    terminal.mention(f"{terminal.campaign.name}. Tab completes, `help` lists the commands, Ctrl-D leaves.")
    while True:
        try:
            yield from session.prompt().splitlines()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
