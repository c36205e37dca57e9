"""Writes the generated part of docs/commands.md from the commands' own help: `python -m scripts.reference`."""

from pathlib import Path

import click

from tracker.cli.main import root

PAGE = Path(__file__).resolve().parent.parent / "docs" / "commands.md"
MARK = "<!-- What follows is generated from the help, by scripts/reference.py. -->\n"


def commands(group: click.Group = root, prefix: str = "") -> list[tuple[str, click.Command]]:
    """Each that does something, with the words that call it."""
    found: list[tuple[str, click.Command]] = []
    for name in group.list_commands(click.Context(group)):
        command = group.commands[name]
        if command.callback:
            found.append((prefix + name, command))
        if isinstance(command, click.Group):
            found += commands(command, f"{prefix}{name} ")
    return found


def page() -> str:
    text = PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK
    for path, command in commands():
        context = click.Context(command, info_name=f"tracker {path}", terminal_width=100, max_content_width=100)
        text += f"\n### {path}\n\n```text\n{command.get_help(context)}\n```\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
