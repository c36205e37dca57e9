"""A player's vocabulary: only the commands and options that are declared to be theirs."""

import click

from tracker.commands.context import CommandContext
from tracker.commands.declare import Declared, flag
from tracker.commands.vocabulary import Vocabulary
from tracker.errors import Forbidden
from tracker.rules.engine import Engine

# Any of their commands that has one of these options may be given it.
HARMLESS = ("note", "full", "except")
HINT = "`help` lists what your seat can do."


def _for_players(one: Declared, param: click.Parameter) -> click.Parameter:
    name = param.opts[0].removeprefix("--")
    if isinstance(param, click.Argument) or name in (*HARMLESS, *(one.players or ())):
        return param
    if name == "players":
        return flag("--players", "", hidden=True, callback=lambda *_: True)
    assert isinstance(param, click.Option)
    is_switch = param.is_flag and param.default is not None

    def refuse(context: click.Context, _: click.Parameter, given: object) -> object:
        if given is not None and given != () and not context.resilient_parsing:
            raise Forbidden(f"--{name} is for the GM.", HINT)
        # The handler still gets the keyword, as it would if the option were left out.
        left_out = False if is_switch else given
        return param.callback(context, param, left_out) if param.callback else left_out

    return click.Option(
        [*param.opts, str(param.name)],
        is_flag=param.is_flag or None,
        multiple=param.multiple,
        default=() if param.multiple else None,
        hidden=True,
        is_eager=True,
        callback=refuse,
    )


class PlayersVocabulary(Vocabulary):
    def offered(self, system: Engine) -> dict[str, Declared]:
        return {path: one for path, one in super().offered(system).items() if one.players is not None}

    def find(self, ctx: CommandContext, path: str) -> click.Command | None:
        found = self.find_in(ctx.system, path)
        if not found and any(f"{other} ".startswith(f"{path} ") for other in super().offered(ctx.system)):
            raise Forbidden(f"`{path}` is for the GM.", HINT)
        return found

    def params(self, one: Declared, system: Engine | None) -> list[click.Parameter]:
        return [_for_players(one, param) for param in super().params(one, system)]
