"""How commands are declared: the root group, the kinds of argument, and the options that many commands share."""

import re
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any

import click
from click.shell_completion import CompletionItem

from tracker.cli.paths import PATH
from tracker.cli.terminal import Desk, Misuse
from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.registry import names, system_named

SYSTEMS = {name: system_named(name) for name in names()}


class HelpWanted(Exception):
    """Raised in place of printing, so that `play --json` can give help as it gives any other answer."""


def _want_help(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        raise HelpWanted(context.get_help())


def _want_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        from importlib.metadata import version

        raise HelpWanted(f"tracker {version('tracker')}")


def _want_json(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and isinstance(context.obj, Desk) and not context.resilient_parsing:
        context.obj.json = True


def flag(names: str, help: str, **more: Any) -> click.Option:
    return click.Option(names.split(), is_flag=True, help=help, **more)


def option(names: str, metavar: str, help: str, type: Any = None, **more: Any) -> click.Option:
    return click.Option(names.split(), metavar=metavar, help=help, type=type, **more)


def argument(name: str, type: Any = None, **more: Any) -> click.Argument:
    """`[name]` is optional, and `name...` takes all the words that are left."""
    many, bare = "..." in name, name.strip("[].")
    metavar = name.upper()
    return click.Argument([bare], type=type, required=name[0] != "[", nargs=-1 if many else 1, metavar=metavar, **more)


class Number(click.types.IntParamType):
    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            return limits.whole(str(value), "value")
        except Refusal as refusal:
            self.fail(refusal.message, param, ctx)


class Completed(click.types.StringParamType):
    """Text that completes from the campaign, in the shell and at the prompt alike."""

    def __init__(self, choices: Callable[[Desk], Iterable[str]]) -> None:
        self.choices = choices

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        desk = ctx.find_object(Desk) or Desk()
        desk.db = desk.db or ctx.find_root().params.get("db")
        before, comma, last = incomplete.rpartition(",")
        try:
            fitting = [choice for choice in self.choices(desk) if limits.folded(choice).startswith(limits.folded(last))]
        except Refusal:
            return []
        return [CompletionItem(before + comma + choice) for choice in fitting]


def _names(desk: Desk) -> list[str]:
    """A first name where that is enough, as it needs no quotes."""
    names = desk.campaign.names()
    short = {name: name.split()[0] for name in names}
    unique = [
        first if sum(o.lower().startswith(first.lower()) for o in names) == 1 else name for name, first in short.items()
    ]
    return [*unique, "party", "all"]


def one_of(*choices: str) -> Completed:
    return Completed(lambda desk: choices)


NUMBER = Number()
WHO = Completed(_names)
THREAT = Completed(lambda desk: desk.campaign.recent("fright", "threat"))
POOL = Completed(lambda desk: desk.campaign.system.pool_names)
ROLL_KIND = Completed(lambda desk: desk.campaign.system.rolls)

HELP = flag("-h --help", "Show this help.", expose_value=False, is_eager=True, callback=_want_help)
JSON = flag("--json", "Answer with one line of JSON.", expose_value=False, is_eager=True, callback=_want_json)
EXCEPT = option("--except exclude", "WHO", "Leave these out.", WHO, multiple=True)
PLAYERS = flag("--players", "The players' view: no NPCs and no secrets.")
FORCE = flag("--force overwrite", "Replace the file if there is one.")
BY = option("--by", "NAME", "Who records it (default: TRACKER_USER, else the login).")
DRY_RUN = flag("--dry-run", "Show what would happen, and record nothing.")
FULL = flag("--full", "List everything, where a long answer would be summed up.")
AT = option("--at", "TIME", "Place it in the past, after all else at that game time.")
AFTER = option("--after", "ID", "Place it right after that event's command.")
NOTE = option("--note", "TEXT", "Keep a note with it.", default="")
SECRET = flag("--secret", "Leave it out of the players' view.")
RECORDING = [NOTE, BY, SECRET, DRY_RUN, FULL]
PLACED = [EXCEPT, AT, AFTER, *RECORDING]
CORRECTING = [option("--reason", "TEXT", "Why; it is kept in the log."), BY, DRY_RUN, FULL]


def _sheet_options() -> list[click.Option]:
    """Of every system, since the campaign is not open yet. Its own system then refuses the others' by name."""
    options = []
    for key, field in {key: field for system in SYSTEMS.values() for key, field in system.fields.items()}.items():
        help = f"{field.label} ({', '.join(name for name, system in SYSTEMS.items() if key in system.fields)})."
        name = f"sheet_{key.replace('-', '_')}"
        if field.flag:
            options.append(flag(f"--{key}/--no-{key} {name}", help, default=None))
        else:
            options.append(option(f"--{key} {name}", "N", help, NUMBER))
    return options


SHEET = _sheet_options()


def take_sheet(given: dict[str, Any]) -> dict[str, Any]:
    return {key.removeprefix("sheet_"): given.pop(key) for key in list(given) if key.startswith("sheet_")}


def condition_mods(typed: Iterable[str]) -> dict[str, int]:
    mods: dict[str, int] = {}
    for pair in (pair for text in typed for pair in text.split(",")):
        key, equals, value = pair.partition("=")
        key = re.sub(r"[ _]", "-", key.strip().lower())
        if not equals or key in mods:
            raise Refusal(f"The modifier {pair[:40]!r} is unclear.", "Name each value once, like --mod dodge=2.")
        mods[key] = limits.whole(value, "modifier")
    return mods


TOPICS = {
    "playing": "Many commands at once",
    "characters": "Setting up",
    "recording": "Recording",
    "correcting": "Correcting",
    "reading": "Reading",
    "files": "Keeping and sharing",
}
_topics: dict[click.Command, str] = {}


class Group(click.Group):
    """Lists its commands as they are declared: the root's under a heading for each module."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self.commands, key=lambda name: list(TOPICS).index(_topics[self.commands[name]]))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        commands = [self.commands[name] for name in self.list_commands(ctx)]
        for topic, listed in groupby(commands, _topics.get):
            with formatter.section("Commands" if ctx.parent else TOPICS[topic or ""]):
                formatter.write_dl([(str(one.name), one.get_short_help_str(200)) for one in listed])


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click would keep the last of a repeated option, and `--mod -2 --mod -1` would quietly lose the -2."""
        typed = [word.partition("=")[0].lower() for word in args if word.startswith("--")]
        for param in self.params if len(set(typed)) < len(typed) and not ctx.resilient_parsing else ():
            if (
                isinstance(param, click.Option)
                and not (param.multiple or param.is_flag)
                and typed.count(param.opts[0]) > 1
            ):
                raise Misuse(f"{param.opts[0]} is given more than once.", "Give it once; add modifiers up yourself.")
        return super().parse_args(ctx, args)


def group(parent: click.Group, name: str, help: str, example: str) -> Group:
    made = Group(name, help=help, params=[HELP], add_help_option=False, epilog=_examples(example))
    parent.add_command(made)
    return made


def _examples(text: str) -> str:
    lines = text.split("\n")
    return f"\b\nExample{'s' * (len(lines) > 1)}:\n" + "\n".join(f"  tracker {line}" for line in lines)


def command(
    parent: click.Group, name: str, example: str, *params: click.Parameter
) -> Callable[[Callable[..., Any]], None]:
    """The function takes the desk and the values, and returns an Answer. Its docstring is the help."""

    def declare(function: Callable[..., Any]) -> None:
        made = Command(
            name,
            callback=click.pass_obj(function),
            params=[*params, JSON, HELP],
            help=function.__doc__,
            epilog=_examples(example),
            add_help_option=False,
        )
        parent.add_command(made)
        _topics[made] = _topics[parent] = function.__module__.rpartition(".")[2]

    return declare


@click.pass_obj
def _choose_database(desk: Desk, db: str | None) -> None:
    if db is not None:
        desk.outside_only("--db")
        if not db:
            raise Refusal("--db is empty.", "Give a file's path or a postgresql:// URL.")
        desk.db = db


root = Group(
    "tracker",
    callback=_choose_database,
    params=[
        option(
            "--db",
            "PATH_OR_URL",
            "Default: TRACKER_DB, else campaign.db in this folder or the nearest above.",
            PATH,
        ),
        JSON,
        flag("--version", "Show the release.", expose_value=False, is_eager=True, callback=_want_version),
        HELP,
    ],
    add_help_option=False,
    help="""A campaign tracker that keeps every change, so that any of them can be audited, undone or replayed.

\b
WHO       a name or its beginning; ada,bram; party; all; 'ghoul*'
DURATION  30s, 10m, 1h30m, 1.5h, 2d, 1w
TIME      "day 3 14:00", or "1923-11-02 14:00" if there is a start date
AMOUNT    a whole number, or dice: 2d, 1d-1, 2d6+3
ID        an event's number, as shown beside it""",
    epilog=_examples('demo\ninit "The Sunken Chapel"'),
    context_settings={"token_normalize_func": str.lower, "max_content_width": 80},
)
