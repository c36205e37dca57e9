"""How commands are declared: the kinds of argument, the options that many share, and the topics that hold them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import click
from click.shell_completion import CompletionItem

from tracker.commands.context import Answer, CommandContext, Misuse
from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.engine import Engine


class HelpWanted(Exception):
    """Raised in place of printing, so that `play --json` can give help as it gives any other answer."""


def _want_help(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        raise HelpWanted(context.get_help())


def _want_json(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and isinstance(context.obj, CommandContext) and not context.resilient_parsing:
        context.obj.json = True


def _author(context: click.Context, _: click.Parameter, given: str | None) -> str | None:
    return given or (context.obj.asker.name if isinstance(context.obj, CommandContext) else None)


def flag(names: str, help: str, **more: Any) -> click.Option:
    return click.Option(names.split(), is_flag=True, help=help, **more)


def option(names: str, metavar: str, help: str, type: Any = None, **more: Any) -> click.Option:
    return click.Option(names.split(), metavar=metavar, help=help, type=type, **more)


def argument(name: str, type: Any = None, label: str = "", **more: Any) -> click.Argument:
    """`[name]` is optional, and `name...` takes all the words that are left."""
    many, bare = "..." in name, name.strip("[].")
    metavar = name.replace(bare, label or bare).upper()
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

    def __init__(self, choices: Callable[[CommandContext], Iterable[str]]) -> None:
        self.choices = choices

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        before, comma, last = incomplete.rpartition(",")
        try:
            fitting = [
                choice for choice in self.choices(ctx.obj) if limits.folded(choice).startswith(limits.folded(last))
            ]
        except Refusal:
            return []
        return [CompletionItem(before + comma + choice) for choice in fitting]


def _names(ctx: CommandContext) -> list[str]:
    """A first name where that is enough, as it needs no quotes."""
    names = ctx.campaign.names()
    short = {name: name.split()[0] for name in names}
    unique = [
        first if sum(o.lower().startswith(first.lower()) for o in names) == 1 else name for name, first in short.items()
    ]
    return [*unique, *ctx.campaign.groups(), "party", *(() if ctx.asker.seat else ("npcs", "all"))]


def one_of(*choices: str) -> Completed:
    return Completed(lambda ctx: choices)


NUMBER = Number()
WHO = Completed(_names)
POOL = Completed(lambda ctx: ctx.campaign.pool_names())

HELP = flag("-h --help", "Show this help.", expose_value=False, is_eager=True, callback=_want_help)
JSON = flag("--json", "Answer with one line of JSON.", expose_value=False, is_eager=True, callback=_want_json)
EXCEPT = option("--except exclude", "WHO", "Leave these out.", WHO, multiple=True)
PLAYERS = flag("--players", "The players' view: no NPCs and no secrets.")
SEAT = option(
    "--seat", "NAME", "What that seat sees.", Completed(lambda ctx: [one.name for one in ctx.campaign.seats()])
)
FORCE = flag("--force overwrite", "Replace the file if there is one.")
BY = option("--by", "NAME", "Who records it (default: TRACKER_USER, else the login).", callback=_author)
DRY_RUN = flag("--dry-run", "Show what would happen, and record nothing.")
FULL = flag("--full", "List everything, where a long answer would be summed up.")
AT = option("--at", "TIME", "Place it in the past, after all else at that game time.")
AFTER = option("--after", "ID", "Place it right after that event's command.")
NOTE = option("--note", "TEXT", "Keep a note with it.", default="")
SECRET = flag("--secret", "Leave it out of the players' view.")
PRIVATE = option("--private", "WHO", "Show it only to the GM and the players of the characters named.", WHO)
AWAY = flag("--away", "Prepare them out of sight, until `back` brings them on.")
RECORDING = [NOTE, BY, SECRET, PRIVATE, DRY_RUN, FULL]
PLACED = [EXCEPT, AT, AFTER, *RECORDING]
CORRECTING = [option("--reason", "TEXT", "Why; it is kept in the log."), BY, DRY_RUN, FULL]


# The parameters that a game system declares have names that begin with this. A handler gets those that were typed as
# one value, `inputs`, so that its other keywords can have types.
INPUT = "input_"
Inputs = Mapping[str, object]
NO_INPUTS: Inputs = MappingProxyType({})


class Several(click.Argument):
    """Its words are several values, and not one text."""


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        inputs = {}
        for param in self.params:
            if param.name and param.name.startswith(INPUT) and (value := ctx.params.pop(param.name)) not in (None, ()):
                between = " " if isinstance(param, click.Argument) and not isinstance(param, Several) else ","
                inputs[param.name.removeprefix(INPUT)] = between.join(value) if isinstance(value, tuple) else value
        ctx.params |= {"inputs": inputs} if inputs else {}
        return super().invoke(ctx)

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


def examples(text: str) -> str:
    lines = text.split("\n")
    return f"\b\nExample{'s' * (len(lines) > 1)}:\n" + "\n".join(f"  tracker {line}" for line in lines)


# It takes the call, and the command's values as keywords. None is the answer of one that has done its own printing.
Handler = Callable[..., Answer | None]
# A parameter, or a function that gives some for the campaign's game system.
Param = click.Parameter | Callable[[Engine], Sequence[click.Parameter]]


class Declared(NamedTuple):
    # The words that call it, such as `character add`.
    path: str
    # The heading under which the help lists it.
    topic: str
    help: str
    example: str
    params: Sequence[Param]
    handler: Handler
    # The kind of event that a game system must have, for the command to be offered in it.
    needs: str = ""
    # The options that a player may give it. With None it is the GM's alone.
    players: tuple[str, ...] | None = None

    @property
    def depends_on_system(self) -> bool:
        return bool(self.needs) or not all(isinstance(param, click.Parameter) for param in self.params)


class Topic:
    """Commands that the help lists together."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.commands: list[Declared] = []
        # The help of each first word that several commands share.
        self.groups: dict[str, str] = {}

    def command(
        self, path: str, example: str, *params: Param, needs: str = "", players: tuple[str, ...] | None = None
    ) -> Callable[[Handler], None]:
        """The handler's docstring is the help."""
        return lambda handler: self.commands.append(
            Declared(path, self.title, handler.__doc__ or "", example, params, handler, needs, players)
        )
