"""Forms, made from the commands' own declarations. The page only turns a filled form back into a command's words."""

from collections.abc import Iterator
from contextlib import suppress

import click
from msgspec import Struct

from tracker.campaign.answers import Line, Repeat
from tracker.commands.actions import SURE
from tracker.commands.context import CommandContext, Misuse
from tracker.commands.declare import WHO, Completed
from tracker.commands.interpreter import vocabulary_of
from tracker.commands.lengths import LENGTH_AND_WHO
from tracker.errors import Refusal
from tracker.rules.actions import Action
from tracker.rules.events import pool_label
from tracker.rules.inputs import parameters

# Nothing is lost without these: the page has the whole answer, its own preview, and the seat's name.
LEFT_OUT = ("--json", "--help", "--full", "--dry-run", "--by", "--except")
SELDOM = ("--note", "--at", "--after", "--force")
QUICK_AMOUNTS = 4


class Field(Struct, omit_defaults=True):
    label: str
    # With none it is an argument.
    option: str = ""
    help: str = ""
    flag: bool = False
    # The option that switches it off, if it has one.
    off: str = ""
    required: bool = False
    # It may be left empty, but seldom is, so the cursor starts there.
    usual: bool = False
    who: bool = False
    seldom: bool = False
    choices: list[str] = []
    # What it holds at first. It is sent only if that is changed.
    value: str | bool = ""


class Shortcut(Struct):
    label: str
    words: list[str]


class Form(Struct):
    words: list[str]
    help: str
    fields: list[Field]
    shortcuts: list[Shortcut] = []
    # The command that gives its odds, and the options which that takes.
    forecast: tuple[str, list[str]] | None = None


def _command(ctx: CommandContext, path: str) -> click.Command:
    command = vocabulary_of(ctx.asker).find(ctx, path)
    if not command or isinstance(command, click.Group):
        raise Misuse(f"There is no command {path[:40]!r}.", "`help` lists the commands.")
    return command


def _fields(ctx: CommandContext, command: click.Command) -> Iterator[Field]:
    seldom = {*SELDOM, *(f"--{key}" for key, field in ctx.system.fields.items() if field.seldom)}
    for param in command.params:
        choices = list(param.type.choices(ctx)) if isinstance(param.type, Completed) else []
        if param is LENGTH_AND_WHO:
            yield from (Field("duration", required=True), Field("who", who=True, choices=list(WHO.choices(ctx))))
        elif not isinstance(param, click.Option):
            label = str(param.metavar).strip("[].").lower()
            yield Field(label, required=param.required, usual=label == "amount", who=param.type is WHO, choices=choices)
        elif not param.hidden and (name := param.opts[-1]) not in LEFT_OUT and SURE not in str(param.name):
            yield Field(
                name[2:].replace("-", " "),
                name,
                param.help or "",
                flag=param.is_flag,
                off="".join(param.secondary_opts),
                required=param.required,
                seldom=name in seldom,
                choices=choices,
            )


def form(ctx: CommandContext, path: str, who: str) -> Form:
    command = _command(ctx, path)
    made = Form(path.split(), (command.help or "").partition("\n")[0], list(_fields(ctx, command)))
    action = next((action for action in ctx.system.actions.values() if action.command == path), None)
    if action and action.forecast and not ctx.asker.seat:
        theirs = _command(ctx, action.forecast.command).params
        made.forecast = action.forecast.command, [param.opts[-1] for param in theirs]
    if action and ctx.asker.seat and who:
        made.shortcuts = list(_shortcuts(ctx, action, who))
    return made


def _shortcuts(ctx: CommandContext, action: Action, who: str) -> Iterator[Shortcut]:
    """So that what a player does most takes two taps."""
    pool = parameters(action.event).get("pool")
    if action.second:
        yield from (_repeat(action, who, one) for one in ctx.campaign.repeats(action.event.kind, who))
    elif pool and action.usage == "who amount pool":
        for name, most in _spendable(ctx, action, who):
            for amount in map(str, range(1, most + 1)):
                yield Shortcut(f"{amount} {pool_label(name)}", [action.command, who, amount, name])


def _spendable(ctx: CommandContext, action: Action, who: str) -> Iterator[tuple[str, int]]:
    """Each pool, with the most to offer. The game's own may be spent below 0."""
    for name, pool in ctx.campaign.status(who).characters[0].pools.items():
        with suppress(Refusal):
            ctx.system.event(action.event, {"amount": 1, "pool": name})
            if pool.max != 0:
                yield name, QUICK_AMOUNTS if name in ctx.system.game.pool_names else min(QUICK_AMOUNTS, pool.now)


def _typed(value: object) -> str:
    if isinstance(value, dict):
        return ",".join(f"{key}={number}" for key, number in value.items())
    return "" if value is None else ",".join(value) if isinstance(value, tuple) else str(value)


def _repeat(action: Action, who: str, one: Repeat) -> Shortcut:
    arguments = [_typed(getattr(one.first, name)) for name in action.usage.split()[1:]]
    options = []
    for name, parameter in parameters(type(one.second)).items() if one.second else ():
        if name not in parameters(action.event) and (value := getattr(one.second, name)):
            options.append(f"--{parameter.option}={_typed(value)}{'s' * (name == 'seconds')}")
    label = "; ".join(event.words() for event in one if event)
    return Shortcut(label, [action.command, *options, "--", who, *arguments])


def amendment(ctx: CommandContext, line: Line) -> Form:
    """`amend`, with only the options that this event has, and what they hold now."""
    assert line.event
    own = {f"--{p.option}": (getattr(line.event, name), p) for name, p in parameters(type(line.event)).items()}
    held = {option: value for option, (value, p) in own.items() if p.input.amendable}
    held |= {"--who": line.name} if line.who else {}
    held |= {"--note": line.note, "--secret": line.secret, "--private": ",".join(line.audience), "--reason": ""}
    offered = {field.option: field for field in _fields(ctx, _command(ctx, "amend"))}
    fields = [offered[option] for option in held if option in offered]
    for field in fields:
        value = held[field.option]
        field.value = bool(value) if field.flag else _typed(value) + "s" * (field.option == "--for" and bool(value))
        field.help = own[field.option][1].input.help if field.option in own else field.help
    return Form(["amend", str(line.id)], "Change what was wrong. The same dice stand.", fields)
