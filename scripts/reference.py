"""Writes the generated part of docs/commands.md from the commands' own help: `python -m scripts.reference`."""

from pathlib import Path

import click

from tracker.cli.main import VOCABULARY
from tracker.commands.context import Asker, CommandContext
from tracker.rules.registry import DEFAULT, system_named

PAGE = Path(__file__).resolve().parent.parent / "docs" / "commands.md"
MARK = "<!-- What follows is generated from the help, by scripts/reference.py. -->\n"


def commands(name: str = DEFAULT) -> list[tuple[str, click.Command]]:
    """Each that does something in a game system, with the words that call it."""
    system = system_named(name)
    return [(path, command) for path in VOCABULARY.offered(system) if (command := VOCABULARY.find_in(system, path))]


def helps(name: str) -> dict[str, str]:
    ctx, found = CommandContext(None, Asker()), {}
    for path, command in commands(name):
        if not isinstance(command, click.Group):
            context = click.Context(
                command, info_name=f"tracker {path}", obj=ctx, terminal_width=100, max_content_width=100
            )
            found[path] = command.get_help(context)
    return found


def page() -> str:
    usual, other = helps(DEFAULT), helps("prime")
    sections = [*usual.items(), *((f"{path} (prime)", text) for path, text in other.items() if text != usual.get(path))]
    return (
        PAGE.read_text(encoding="utf-8").partition(MARK)[0]
        + MARK
        + "".join(f"\n### {title}\n\n```text\n{text}\n```\n" for title, text in sections)
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
