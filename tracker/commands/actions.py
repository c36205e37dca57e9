"""Commands and options made from what a game system declares: its actions, their events' inputs, and its sheet."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Unpack

import click

from tracker.campaign.options import Placed
from tracker.commands.context import Answer, CommandContext, Misuse
from tracker.commands.declare import (
    AFTER,
    AT,
    EXCEPT,
    FULL,
    INPUT,
    NO_INPUTS,
    NUMBER,
    PLACED,
    POOL,
    RECORDING,
    WHO,
    Completed,
    Declared,
    Inputs,
    Several,
    argument,
    flag,
    one_of,
    option,
)
from tracker.commands.lengths import LENGTH_AND_WHO, length_and_who
from tracker.rules.actions import Action
from tracker.rules.engine import Engine
from tracker.rules.events import CampaignEvent, Event, Lasting, RuleSet
from tracker.rules.inputs import Parameter, parameters
from tracker.rules.words import either
from tracker.wording import as_json, show_party

NO_WAIT = flag("--no-wait", "Leave the clock: for a split party, or a rest that may be broken.")
ASK = flag(f"--ask {INPUT}ask", "Call for the roll, and roll no dice. It is then owed.", default=None)
# The input is given by its option, where a word in its usual place could be a slip. No name has two underscores.
SURE = "sure__"


def _type(cls: type[Event], parameter: Parameter) -> click.ParamType[Any] | None:
    if parameter.input.recurs:
        return Completed(lambda ctx: ctx.campaign.recent(cls.kind, parameter.name))
    if parameter.input.choices == "pools":
        return POOL
    if parameter.input.choices == "characters":
        return WHO
    if parameter.input.choices == "attacks":
        return Completed(lambda ctx: ctx.campaign.entries(in_a_fight=True))
    if parameter.input.choices == "scores":
        return Completed(lambda ctx: [*ctx.system.choices(parameter), *ctx.campaign.entries()])
    if parameter.literals or parameter.input.choices:
        return Completed(lambda ctx: ctx.system.choices(parameter))
    return NUMBER if parameter.is_number else None


def _label(parameter: Parameter) -> str:
    return parameter.input.label or ("N" if parameter.is_number else "TEXT")


def _option(cls: type[Event], parameter: Parameter) -> click.Option:
    names, said = f"--{parameter.option} {INPUT}{parameter.name}", parameter.input
    if parameter.type is bool:
        return flag(
            names.replace(" ", f"/--no-{parameter.option} " if parameter.optional else " "), said.help, default=None
        )
    # Dice that are not typed are rolled, and the kind of an owed roll is known.
    required = parameter.required and parameter.is_number
    return option(names, _label(parameter), said.help, _type(cls, parameter), multiple=said.repeats, required=required)


def _params(action: Action, without: str = "") -> Iterator[click.Parameter]:
    cls, fields = action.event, dict(parameters(action.event))
    words = action.usage.split()
    if issubclass(cls, Lasting) and words == ["seconds", "[who]"]:
        yield LENGTH_AND_WHO
        del fields["seconds"]
        words = []
    for word in words:
        if (name := word.strip("[].")) == "who":
            yield argument(word, WHO)
            continue
        parameter = fields.pop(name)
        if parameter.input.repeats:
            yield Several([INPUT + name], nargs=-1, required=True, metavar=f"{name.upper()}...")
            continue
        made = argument(word.replace(name, INPUT + name), _type(cls, parameter), parameter.input.label or name)
        # The pool may be joined to the amount, as in `3fp`.
        made.required = made.required and not (name == "pool" and "amount" in words)
        yield made
        if parameter.input.recurs:
            help = f"The {name}, even if it is a player character's name."
            yield option(f"--{parameter.option} {INPUT}{SURE}{name}", "TEXT", help, _type(cls, parameter))
    yield from (_option(cls, parameter) for name, parameter in fields.items() if name != without)
    yield from (
        _option(cls, parameter) for parameter in (parameters(action.sources) if action.sources else {}).values()
    )


def _second_params(action: Action) -> Iterator[click.Option]:
    if second := action.second:
        yield option(f"--on {INPUT}on", "WHO", "Whom it is put on (default: the same character).", WHO)
        own = parameters(action.event)
        yield from (_option(second, parameter) for name, parameter in parameters(second).items() if name not in own)


def _read(typed: Inputs) -> tuple[Inputs, bool]:
    """The event's inputs, and whether the one that might be a slip was given by its option."""
    sure = {name.removeprefix(SURE): value for name, value in typed.items() if name.startswith(SURE)}
    for name in sure:
        if typed.get(name):
            raise Misuse(f"The {name} is given twice.", "Give it once, and join characters' names with commas.")
    return {name: value for name, value in typed.items() if not name.startswith(SURE)} | sure, bool(sure)


def _record(
    action: Action,
    ctx: CommandContext,
    full: bool,
    inputs: Inputs = NO_INPUTS,
    who: str | None = None,
    no_wait: bool = False,
    words: tuple[str, ...] = (),
    **options: Unpack[Placed],
) -> Answer:
    if words:
        length, who = length_and_who(ctx, words)
        inputs = {**inputs, "seconds": length}
    inputs, sure = _read(inputs)
    return ctx.recorded(
        ctx.campaign.record(action.event.kind, who, inputs, wait=not no_wait, sure=sure, **options), full
    )


def _forecast(
    action: Action, ctx: CommandContext, who: str, exclude: tuple[str, ...], full: bool, inputs: Inputs = NO_INPUTS
) -> Answer:
    found = ctx.campaign.forecast(action.event.kind, who, _read(inputs)[0], exclude=exclude)
    return Answer(lambda: {"odds": list(map(as_json.odds, found))}, lambda: show_party.odds(found, full))


def _own_params(action: Action, system: Engine) -> list[click.Parameter]:
    cls = action.event
    to_nobody = RECORDING if issubclass(cls, CampaignEvent) else PLACED
    shared = [AT, AFTER, *RECORDING] if action.single or cls is RuleSet else to_nobody
    switches = [ASK] * bool(action.asks) + [NO_WAIT] * issubclass(cls, Lasting)
    return [*_params(action), *_second_params(action), *switches, *shared]


def _forecast_params(action: Action, system: Engine) -> list[click.Parameter]:
    return [*_params(action, without="roll"), EXCEPT, FULL]


def declared(system: Engine) -> Iterator[Declared]:
    """The system's own commands. Their parameters are made only for the one that is called."""
    for action in system.actions.values():
        params = [partial(_own_params, action)]
        yield Declared(
            action.command,
            action.topic,
            action.help,
            action.example,
            params,
            partial(_record, action),
            players=action.players,
        )
        if forecast := action.forecast:
            params = [partial(_forecast_params, action)]
            yield Declared(
                forecast.command, "Reading", forecast.help, forecast.example, params, partial(_forecast, action)
            )


def options_of(cls: type[Event], *names: str) -> list[click.Option]:
    """For a command that is written by hand: the options for some of its event's fields, under their own names."""
    return [flag(f"--{name}", parameters(cls)[name].input.help) for name in names]


def sheet_options(system: Engine) -> list[click.Option]:
    numbers = [
        flag(f"--{key}/--no-{key} {INPUT}{key.replace('-', '_')}", f"{field.label}.", default=None)
        if field.flag
        else _sheet_option(system, key)
        for key, field in system.fields.items()
        if not field.part_of
    ]
    lists = [
        option(
            f"--{key} {INPUT}{key}",
            f"NAME={one.label}",
            f"{one.heading}, as in {one.example}; may be repeated. NAME=0 removes one.",
            multiple=True,
        )
        for key, one in system.game.lists.items()
    ]
    return numbers + lists


def _sheet_option(system: Engine, key: str) -> click.Option:
    field, names = system.fields[key], f"--{key} {INPUT}{key.replace('-', '_')}"
    if field.words:
        return option(names, "WORD", f"{field.label}: {either(field.words)}.", one_of(*field.words))
    if field.overrides:
        return option(names, "N", f"{field.label}, in place of its formula; auto goes back to that.")
    if part := next((name for name, other in system.fields.items() if other.part_of == key), None):
        return option(names, "N", f"{field.label}, with any exceptions: 3,{part.removeprefix(f'{key}-')}=6.")
    return option(names, "N", f"{field.label}: {field.means}." if field.means else f"{field.label}.", NUMBER)


def amend_options(system: Engine) -> list[click.Option]:
    """One for each option that any event has. Only the event that is amended can say how its value is read."""
    uses: dict[str, list[tuple[type[Event], Parameter]]] = {}
    for cls in system.events:
        for parameter in parameters(cls).values():
            if parameter.input.amendable:
                uses.setdefault(parameter.option, []).append((cls, parameter))
    own = [_amend_option(name, those) for name, those in sorted(uses.items())]
    return own + [one for one in sheet_options(system) if one.opts[0][2:] not in uses]


def _amend_option(name: str, uses: list[tuple[type[Event], Parameter]]) -> click.Option:
    commands = ", ".join(dict.fromkeys(cls.command() for cls, _ in uses))
    key, help = INPUT + name.replace("-", "_"), f"As in: {commands}."
    if all(parameter.type is bool for _, parameter in uses):
        return flag(f"--{name}/--no-{name} {key}", help, default=None)
    # A rulebook's switch may have the name of another event's option.
    help += " For a switch, give yes or no." * any(parameter.type is bool for _, parameter in uses)
    types = [found for use in uses if isinstance(found := _type(*use), Completed)]
    choices = Completed(lambda ctx: dict.fromkeys(choice for one in types for choice in one.choices(ctx)))
    repeats = any(parameter.input.repeats for _, parameter in uses)
    return option(f"--{name} {key}", _label(uses[0][1]), help, choices, multiple=repeats)
