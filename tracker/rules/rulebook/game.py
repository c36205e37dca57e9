"""A rulebook behind the interface of a game system.

A campaign may have had several texts. Its commands and words are those of the latest, and each character's fold goes by
the text of its place on the timeline.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any

import msgspec

from tracker.errors import Refusal
from tracker.rules import events as ev
from tracker.rules import limits, lists, owed, pools, resting, turns
from tracker.rules.actions import Action, Rule
from tracker.rules.character import Character, Owed, Pool, Sheet
from tracker.rules.definitions import Definitions
from tracker.rules.formulas import key_of, likely, plain_name
from tracker.rules.lists import SKILL
from tracker.rules.passage import roll_count
from tracker.rules.pool_events import Moved
from tracker.rules.rulebook.book import Deed, Rulebook
from tracker.rules.rulebook.events import ACTION, CALL, Asked, Resolved, Scripted, class_for_body, class_of
from tracker.rules.rulebook.reader import read
from tracker.rules.rulebook.rules import Figure, Rules, digest
from tracker.rules.sheets import SheetForm
from tracker.rules.system import RollKind, Scripting, State
from tracker.rules.thresholds import Threshold

STATES = {
    "dead": State("dead", "recovers nothing and owes no rolls"),
    "resting": State("resting", kind="activity"),
    "fighting": State("fighting", kind="activity"),
}
SHARED = (
    Action(ev.Killed, "who", "Declare a death.", "kill bandit"),
    Action(
        ev.Rested,
        "seconds [who]",
        "Rest for a while, or until a time. The clock moves on once.",
        "rest 8h\nrest until 7am",
        default_who="party",
    ),
    Action(
        Resolved,
        "who",
        "Settle rolls owed: the oldest with --roll, or else all of them.",
        "roll party",
        players=("roll", "kind", "die"),
    ),
    Action(ev.Waived, "who", "Drop rolls owed.", "waive party", passes_over=True),
)
BATTLES = (
    Action(
        turns.BattleStarted, "[who]", "Start a battle (default: the party).", "battle start all", default_who="party"
    ),
    Action(
        turns.BattleEnded,
        "[who]",
        "End a battle (default: for all who are fighting).",
        "battle end",
        nobody=turns.NOBODY,
        passes_over=True,
    ),
)


class RulebookGame(Rules):
    state = Figure
    pool_names = ()
    memory = 0
    groups = {"battle": "Start or end a battle."}

    def __init__(self, texts: Sequence[tuple[str, ...]]) -> None:
        """The first is the one that the campaign began with, and the last the one in force."""
        books = list(map(read, texts))
        self.books = {"": books[0]} | {digest(text): book for text, book in zip(texts[1:], books[1:], strict=True)}
        self.text, self.book = texts[-1], (book := books[-1])
        self.name, self.fields, self.defined = book.name, {**book.stats, **book.traits}, book.defined
        self.by_session = any(one.defined.by_session for one in books)
        self.labels = {name: title for name, title in book.titles.items() if title}
        self.labels |= {key_of(name): title for name, title in self.labels.items()}
        self.modifiable = _modifiable(book)
        self.house_rules = {"round": (str(book.round), "N")}
        self.states = {
            s.name: State(s.name.replace("-", " "), s.means, "from pools") for one in books for s in one.defined.states
        } | STATES
        rolls = [(name, one) for one in (book, *books) for name in one.rolls]
        self.rolls = {name: RollKind(name.replace("-", " "), one.actions[name].every) for name, one in rolls[::-1]}
        self.rolls = {name: self.rolls[name] for name, _ in rolls}
        # The latest first.
        self._classes = [cls for one in books[::-1] for action in one.actions.values() for cls in _classes_of(action)]
        self.own_rules = [*self._shared_rules(), *(Rule(cls, self.act) for cls in self._classes[::-1])]
        has_battles = any(one.initiative for one in books)
        self.own_actions = [*map(self._action, book.actions.values()), *SHARED, *BATTLES * has_battles]
        self.scripting = Scripting(self._decoder, self.act, self._may_refuse, self._result_of)

    def _shared_rules(self) -> list[Rule[Figure]]:
        return [
            Rule(ev.CharacterAdded, self.join),
            Rule(ev.SheetEdited, self.edit),
            Rule(ev.RulebookSet, self.set_book),
            Rule(ev.RuleSet, self.set_rule),
            Rule(ev.Rested, resting.begin),
            Rule(ev.Killed, owed.kill),
            Rule(ev.Waived, owed.waive),
            Rule(Resolved, self.settle),
            Rule(turns.BattleStarted, self.start_battle),
            Rule(turns.BattleEnded, turns.end_battle),
            Rule(turns.TurnsJoined, turns.join),
            Rule(turns.TurnTaken, self.take_turn),
            Rule(turns.RoundEnded, turns.end_round),
        ]

    def _action(self, action: Deed) -> Action:
        inputs, (cls, *called) = action.inputs, _classes_of(action)
        first, *others = [key_of(name) for name in inputs.amounts] or [""]
        usage = ["who", *["score"] * inputs.score, first, *(f"[{name}]" for name in others)]
        example = [
            inputs.name,
            "ada",
            *[next(iter(self.scores_to_roll()))] * inputs.score,
            "/".join("2" for _ in inputs.amounts),
        ]
        options = (*dict(inputs.flags), *dict(inputs.extra), "roll", *["mod"] * inputs.score)
        return Action(
            cls,
            " ".join(usage),
            inputs.help or f"An action of the {self.name} rulebook.",
            " ".join(example).strip(),
            asks=next((one for one in called if issubclass(one, Asked)), None),
            players=options if action.players else None,
            reads=partial(self._whole_score, inputs.is_check) if inputs.score else None,
        )

    def scores_to_roll(self) -> list[str]:
        secret = self.defined.secret
        return [
            name for name in (*self.fields, *self.defined.values, *self.defined.pools) if key_of(name) not in secret
        ] or ["10"]

    def _whole_score(self, is_check: bool, values: ev.Values, c: Character) -> ev.Values:
        """A check's score may have a modifier after it, as in `con-20`."""
        typed, skills = str(values.get("score", "")), c.listed(SKILL)
        assert isinstance(c, Figure)
        if not typed or self.score(c, typed) is not None:
            return values
        named = partial(self._score_named, c, skills)
        score, mod = lists.with_modifier(typed, named) if is_check else (named(typed), 0)
        if not score:
            raise self._no_score(c, typed)
        given = limits.whole(str(values.get("mod", 0)), "modifier")
        return {**values, "score": score, **({"mod": given + mod} if mod else {})}

    def _no_score(self, c: Figure, typed: str) -> Refusal:
        known = [*self.scores_to_roll(), *c.listed(SKILL)]
        return lists.Lacking(f"{c.name} has no score {typed[:40]!r}.", likely(typed, known))

    def _score_named(self, c: Figure, skills: Collection[str], typed: str) -> str | None:
        """By its title, or by a beginning that only it has. The rulebook's own come before the skills."""
        if self.score(c, typed) is not None:
            return typed
        spellings = [
            (name, word) for name in self.scores_to_roll() for word in (name, plain_name(self.labels.get(name, name)))
        ]
        fitting = {name for name, word in spellings if word == typed} or {
            name for name, word in spellings if word.startswith(typed)
        }
        if len(fitting) == 1:
            return fitting.pop()
        skill = lists.find(typed, skills)
        return skill and plain_name(skill)

    # Scripting.

    def _decoder(self, kind: str) -> Callable[[str], ev.Event] | None:
        name, _, suffix = kind.rpartition(".")
        if suffix not in (ACTION, CALL) and kind != "injure.1":
            return None
        decoders = [
            msgspec.json.Decoder(cls).decode for cls in dict.fromkeys(self._classes) if kind in cls.stored_names()
        ]

        def decode(body: str) -> ev.Event:
            for one in decoders:
                try:
                    return one(body)
                except msgspec.ValidationError:
                    continue
            return msgspec.json.decode(
                body, type=class_for_body(name, suffix == CALL, msgspec.json.decode(body, type=dict[str, Any]))
            )

        return decode

    def _may_refuse(self, c: Figure, event: ev.Event) -> bool:
        """Whether it is worth trying the event on a copy. Turns and owed rolls go on past a refusal."""
        book = self.books[c.book]
        if isinstance(event, Resolved | turns.TurnTaken | ev.CampaignEvent):
            return False
        whens = [
            "become",
            *["lose"] * isinstance(event, Moved | Scripted),
            *["sheet"] * isinstance(event, ev.CharacterAdded | ev.SheetEdited),
        ]
        scripts = [script for key, script in book.on.items() if key.startswith(tuple(whens))]
        if isinstance(event, Scripted) and event.inputs.name in book.actions:
            scripts.append(book.actions[event.inputs.name].does)
        return any(script.can("refuse") for script in scripts)

    def _result_of(self, c: Figure, due: Owed) -> ev.Values:
        return {"inputs": self.books[c.book].actions[due.check].inputs, "step": due.step}

    # How a character stands.

    def definitions(self, c: Figure) -> Definitions:
        return self.books[c.book].defined

    def scores(self, c: Figure) -> dict[str, int]:
        scores, mods = c.scores, c.mods
        return {
            key: scores.get(key, default) + mods.get(key, 0) for key, default in self.books[c.book].defaults.items()
        }

    def pools(self, c: Figure) -> dict[str, Pool]:
        return {}

    def levels(self, c: Figure) -> dict[str, int]:
        return {}

    def sheet(self, c: Figure) -> Sheet:
        book, hidden = self.books[c.book], self.books[c.book].defined.secret if c.veiled else ()
        given = book.defaults | c.scores
        keys = {name: pool.max_key for name, pool in book.defined.pools.items() if pool.max}
        keys |= {name: key_of(name) for name in book.defined.values}
        return Sheet(
            c.name,
            c.npc,
            attributes={name: given[key_of(name)] for name in book.stats},
            traits={key_of(name): given[key_of(name)] for name in book.traits},
            derived={name: c.numbers[key] for name, key in keys.items() if key not in hidden},
            pools={},
            points={},
        )

    def initiative(self, c: Figure) -> tuple[float, ...]:
        score = self.books[c.book].initiative
        return (score.evaluate(c.numbers, c.conditions) if score else 0,)

    def why_out(self, c: Figure) -> str:
        out = (self.states[s.name].title for s in pools.holding(c, self.definitions(c)) if s.out)
        return "dead" if c.dead else next(out, "")

    def in_a_fight(self, c: Figure) -> dict[str, int]:
        book = self.books[c.book]
        shown = (name for name in book.fight if not (c.veiled and key_of(name) in book.defined.secret))
        return {book.title_of(name): c.numbers[key_of(name)] for name in shown}

    def counted(self, c: Figure, check: str) -> int:
        return c.counts.get(roll_count(check), 0)

    def thresholds(self, pool: str) -> list[Threshold]:
        """A chart marks the states that follow from a pool alone, and hold at its floor."""
        own, found = self.defined.pools.get(pool), []
        for state in self.defined.states if own and own.max else ():
            assert own
            if {*state.when.names} - {own.max_key} == {own.key} and not state.when.conditions:
                found.append(Threshold(state.name, partial(pools.top_of, own, state.when)))
        return [one for one in found if own and own.floor <= one.top(own.floor + 100) < own.floor + 100]

    def validate(self, event: ev.Event) -> None:
        if isinstance(event, ev.RulebookSet):
            read(event.text)

    def objection(self, c: Figure, event: ev.Event) -> Refusal | None:
        book = self.books[c.book]
        if isinstance(event, Scripted):
            if event.inputs.name not in book.actions:
                return Refusal(f"The rulebook of that moment has no `{event.inputs.name}`.", "Choose another moment.")
            if (score := getattr(event, "score", "")) and self.score(c, score) is None:
                return self._no_score(c, score)
        elif isinstance(event, ev.CharacterAdded | ev.SheetEdited):
            try:
                SheetForm(book.name, {**book.stats, **book.traits}).validate(event.sheet)
            except Refusal as refusal:
                return refusal
        return None


def _classes_of(action: Deed) -> Iterator[type[ev.Event]]:
    yield class_of(action.inputs)
    if action.inputs.dice:
        yield class_of(action.inputs, called=True)


def _modifiable(book: Rulebook) -> tuple[str, ...]:
    checks = (name for name, action in book.actions.items() if action.test)
    with_a_maximum = (name for name, pool in book.defined.pools.items() if pool.max)
    return (*book.defined.values, *book.stats, *book.traits, *with_a_maximum, *checks)
