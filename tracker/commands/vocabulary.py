"""The commands on offer: those that a front end lists, and those of the campaign's game system.

Click asks for one command at a time, and only that one is built. The game system is asked for only if the command
depends on it, so `init` and `import` need no campaign.
"""

from collections.abc import Sequence
from itertools import groupby
from weakref import WeakKeyDictionary

import click

from tracker.commands import actions
from tracker.commands.context import Answer, CommandContext
from tracker.commands.declare import HELP, JSON, Command, Declared, HelpWanted, Topic, examples
from tracker.rules.engine import Engine

TOPICS = ("Many commands at once", "Setting up", "Recording", "Correcting", "Reading", "Keeping and sharing")

ABOUT = """A campaign tracker that keeps every change, so that any of them can be audited, undone or replayed.

\b
WHO       a name or its beginning; ada,bram; party; npcs; all; 'ghoul*'
DURATION  30s, 10m, 1h30m, 1.5h, 2d, 1w, 3 months, 1y, 3r (rounds); until 7am
TIME      "day 3 14:00"; with dates, "1923-11-02 14:00" or "3 Hammer 1492"
AMOUNT    a whole number, or dice: 2d, 1d-1, 2d6+3
ID        an event's number, as shown beside it"""


class Vocabulary:
    def __init__(
        self, topics: Sequence[Topic], options: Sequence[click.Parameter] = (), example: str = "status"
    ) -> None:
        self._listed = {one.path: one for topic in topics for one in topic.commands}
        self._groups = {word: help for topic in topics for word, help in topic.groups.items()}
        self._offered: WeakKeyDictionary[Engine, dict[str, Declared]] = WeakKeyDictionary()
        self._built: WeakKeyDictionary[Engine, dict[str, click.Command]] = WeakKeyDictionary()
        self._built_for_any: dict[str, click.Command] = {}
        self.root = Group(self, "tracker", ABOUT, example, [*options, JSON, HELP])
        self.root.context_settings = {"token_normalize_func": str.lower, "max_content_width": 80}

    @property
    def listed(self) -> set[str]:
        """The paths of the commands that no game system declares."""
        return set(self._listed)

    def offered(self, system: Engine) -> dict[str, Declared]:
        """By path, in the order of the help."""
        if system not in self._offered:
            listed = [one for one in self._listed.values() if not one.needs or one.needs in system.kinds]
            every = sorted([*actions.declared(system), *listed], key=lambda one: _order(one, one.path in self._listed))
            self._offered[system] = {one.path: one for one in every}
        return self._offered[system]

    def find(self, ctx: CommandContext, path: str) -> click.Command | None:
        listed = self._listed.get(path)
        return self.find_in(
            None if listed and not listed.depends_on_system and path not in self._groups else ctx.system, path
        )

    def find_in(self, system: Engine | None, path: str) -> click.Command | None:
        built = self._built.setdefault(system, {}) if system else self._built_for_any
        if path not in built and (command := self._build(system, path)):
            built[path] = command
        return built.get(path)

    def _build(self, system: Engine | None, path: str) -> click.Command | None:
        offered = self.offered(system) if system else self._listed
        one, below = offered.get(path), [other for other in offered.values() if other.path.startswith(f"{path} ")]
        if system and below:
            help = system.game.groups.get(path) or self._groups.get(path, "")
            return Group(self, path, help, (one or below[0]).example, [JSON, HELP] if one else [HELP], one)
        if not one:
            return None
        params, callback = self.params(one, system), click.pass_obj(one.handler)
        name, epilog = path.split()[-1], examples(one.example)
        return Command(
            name, callback=callback, params=[*params, JSON, HELP], help=one.help, epilog=epilog, add_help_option=False
        )

    def params(self, one: Declared, system: Engine | None) -> list[click.Parameter]:
        params: list[click.Parameter] = []
        for param in one.params:
            params += [param] if isinstance(param, click.Parameter) else param(system) if system else []
        return params


def _order(one: Declared, is_listed: bool) -> tuple[int, bool]:
    """A system's own actions are what is recorded most, so they come first there, and last under other headings."""
    topic = TOPICS.index(one.topic) if one.topic in TOPICS else len(TOPICS)
    return topic, is_listed == (one.topic == "Recording")


class Group(click.Group):
    """The root, or a first word that several commands share."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        name: str,
        help: str,
        example: str,
        params: list[click.Parameter],
        alone: Declared | None = None,
    ) -> None:
        """`alone` is what the word does with nothing after it."""
        super().__init__(name, help=help, params=params, epilog=examples(example), add_help_option=False)
        self.vocabulary, self.prefix = vocabulary, "" if name == "tracker" else f"{name} "
        if alone:

            @click.pass_context
            def by_itself(context: click.Context) -> Answer | None:
                return None if context.invoked_subcommand else alone.handler(context.obj)

            self.callback, self.invoke_without_command, self.no_args_is_help = by_itself, True, False

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0].lower() == "help" and not ctx.resilient_parsing:
            if len(args) == 1:
                raise HelpWanted(ctx.get_help())
            args = [*args[1:], "--help"]
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return None if " " in cmd_name else self.vocabulary.find(ctx.obj, self.prefix + cmd_name)

    def _topics(self, ctx: click.Context) -> dict[str, str]:
        """For each word that may follow, its heading."""
        offered = self.vocabulary.offered(ctx.obj.system)
        topics: dict[str, str] = {}
        for path, one in offered.items():
            if path.startswith(self.prefix):
                topics.setdefault(path.removeprefix(self.prefix).split()[0], one.topic)
        if self.prefix:
            # In the order in which the group's own help names them.
            named = (self.help or "").lower()
            return dict(sorted(topics.items(), key=lambda pair: named.find(pair[0]) % (len(named) + 1)))
        return topics

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._topics(ctx))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        topics = self._topics(ctx)
        for topic, words in groupby(topics, lambda word: "Commands" if ctx.parent else topics[word]):
            commands = ((word, self.get_command(ctx, word)) for word in words)
            with formatter.section(topic):
                formatter.write_dl([(word, command.get_short_help_str(200)) for word, command in commands if command])
