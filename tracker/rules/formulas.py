"""Formulas, such as `(con + siz) / 10`, for a table's own pools and for rulebooks.

A formula may come in someone else's export, so it is data. Python's parser reads it, once syntax.py has checked its
size and nesting, and `Translator` accepts only the forms that the manual lists. It writes the function afresh from
those forms, out of its own fixed pieces, whole numbers and quoted keys. So no word of the formula is ever run as code,
and a formula costs about what a line of Python does.
"""

import ast
import re
import unicodedata
from collections.abc import Callable, Collection, Container, Mapping
from functools import lru_cache
from typing import Any, NamedTuple
lazy from difflib import get_close_matches

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.clock import DAY, HOUR, MINUTE
from tracker.rules.syntax import FORMS, NAME_IT, NO_DICE, parse

CONSTANTS = {"minute": MINUTE, "hour": HOUR, "day": DAY}
COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
ARITHMETIC = {
    ast.Add: "cut({} + {})",
    ast.Sub: "cut({} - {})",
    ast.Mult: "cut({} * {})",
    ast.Div: "divide({}, {})",
    ast.FloorDiv: "divide({}, {})",
    ast.Mod: "remainder({}, {})",
}
# For a name that is unknown, but no typing slip.
NOT_HERE = {
    r"d[0-9]+": NO_DICE,
    r"true|false|yes|no": "Write 1 for true, and 0 for false.",
    r"roll|target|passed|margin|critical": "Only an action with dice has `roll`, and only a check has the others.",
    r"score": "Only an action with score = true has it.",
    r"dead|away|resting|fighting": "A formula cannot ask that. For what happens only in a rest, give resting = true.",
}

# It takes the numbers by their keys, and the names of the conditions that are held.
Evaluate = Callable[[Mapping[str, int], Container[str]], int]


def cut(number: int) -> int:
    return number if -limits.NUMBER <= number <= limits.NUMBER else limits.NUMBER if number > 0 else -limits.NUMBER


def _divide(number: int, by: int) -> int:
    return number // by if by else 0


def _remainder(number: int, by: int) -> int:
    return number % by if by else 0


def key_of(name: str) -> str:
    """How a formula spells a name."""
    return name.replace("-", "_")


def likely(word: str, known: Collection[str]) -> str:
    """A hint for a word that is none of these."""
    if close := get_close_matches(word[: limits.NAME].lower(), list(known), n=1, cutoff=0.6):
        return f"Did you mean {close[0]}?"
    return f"It can be: {', '.join(list(known)[:30])}." if known else "There are none."


class Translator:
    """From a formula's tree to the source of a Python expression, noting all that it names."""

    def __init__(self, spell: Callable[[str], str] = lambda key: f"n[{key!r}]") -> None:
        self.spell = spell
        self.names: dict[str, None] = {}
        self.conditions: dict[str, None] = {}
        # How many parts it has, as a measure of its cost.
        self.size = 0

    def source(self, node: ast.expr, depth: int = 0) -> str:
        def inner(*parts: ast.expr) -> list[str]:
            return [self.source(part, depth + 1) for part in parts]

        self.size += 1
        if depth > limits.DEPTH:
            raise Refusal(f"A formula has over {limits.DEPTH} steps in a row.", NAME_IT)
        match node:
            case ast.Constant(value=int(number)) if not isinstance(number, bool):
                return f"{cut(number):d}"
            case ast.Name(id=name):
                return self._name(name.lower())
            case ast.BinOp(left, operator, right) if type(operator) in ARITHMETIC:
                return ARITHMETIC[type(operator)].format(*inner(left, right))
            case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Not() as sign, operand):
                return {ast.USub: "(-{})", ast.UAdd: "{}"}.get(type(sign), "(0 if {} else 1)").format(*inner(operand))
            case ast.BoolOp(operator, parts):
                return f"(1 if {(' and ' if isinstance(operator, ast.And) else ' or ').join(inner(*parts))} else 0)"
            case ast.Compare(left, operators, others) if all(type(one) in COMPARISONS for one in operators):
                first, *rest = inner(left, *others)
                chain = "".join(f" {COMPARISONS[type(one)]} {part}" for one, part in zip(operators, rest, strict=True))
                return f"(1 if {first}{chain} else 0)"
            case ast.IfExp(test, yes, no):
                return "({} if {} else {})".format(*inner(yes, test, no))
            case ast.Call(ast.Name(id=which), [_, _, *_] as parts, []) if which.lower() in ("min", "max"):
                return f"{'min' if which.lower() == 'min' else 'max'}({', '.join(inner(*parts))})"
            case ast.Call(ast.Name(id=which), [ast.Constant(value=str(name))], []) if which.lower() == "has":
                self.conditions[key := limits.folded(name)] = None
                return f"(1 if {key!r} in held else 0)"
        raise _no_formula(node)

    def _name(self, key: str) -> str:
        if key in CONSTANTS:
            return f"{CONSTANTS[key]:d}"
        self.names[key] = None
        return self.spell(key)


def _no_formula(node: ast.expr) -> Refusal:
    hint = FORMS
    match node:
        case ast.Call(ast.Name(id=name)):
            hint = _about_a_call(name.lower())
        case ast.Call():
            hint = "Write * to multiply."
        case ast.Tuple():
            hint = "Write a number with no commas."
        case ast.Compare():
            hint = "Compare with <, <=, ==, !=, >= or >."
        case ast.Constant(value=str()):
            hint = 'Write a name with no quotes, has("name") for a condition, and 2 * hour for two hours.'
        case ast.Constant(value=float()):
            hint = "Use whole numbers: for 1.5 * x, write 3 * x / 2."
        case ast.Constant(value=bool()):
            hint = "Write 1 for true, and 0 for false."
    return Refusal(f"{excerpt(node)} cannot stand in a formula.", hint)


def _about_a_call(name: str) -> str:
    match name:
        case "has":
            return 'Give it one name, in quotes: has("poisoned").'
        case "min" | "max":
            return "Give it two numbers or more, with commas between."
        case "floor" | "ceil" | "round" | "int":
            return "/ rounds down already. To round half of x up, write (x + 1) / 2."
        case "abs":
            return "Write max(x, -x)."
        case "roll" | "dice" | "random":
            return NO_DICE
    return likely(name, ("min", "max", "has"))


def excerpt(node: ast.AST) -> str:
    return repr(ast.unparse(node).partition("\n")[0][:60]) if sum(1 for _ in ast.walk(node)) < 60 else "A part of it"


def function(parameters: str, body: str) -> Any:
    """Of source that a `Translator` wrote. It can reach nothing but these few functions."""
    scope: dict[str, Any] = {"cut": cut, "divide": _divide, "remainder": _remainder, "min": min, "max": max}
    exec(f"def made({parameters}):\n{body}", scope := {"__builtins__": {}, **scope})
    return scope["made"]


class Formula(NamedTuple):
    tree: ast.expr
    names: tuple[str, ...]
    conditions: tuple[str, ...]
    size: int
    evaluate: Evaluate

    @classmethod
    def of(cls, tree: ast.expr) -> Formula:
        seen = Translator()
        body = f" return {seen.source(tree)}"
        return cls(tree, tuple(seen.names), tuple(seen.conditions), seen.size, function("n, held", body))


@lru_cache(maxsize=1_024)
def formula(text: str) -> Formula:
    """Each text is read once."""
    return Formula.of(parse(text, "eval").body)


def must_name_only(names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise Refusal(f"There is no {name[:40]!r} for a formula to name.", _meant(name, names, known))


def _meant(name: str, names: Collection[str], known: Collection[str]) -> str:
    for key in known:
        if key.startswith(f"{name}_") and set(key.split("_")) <= {*names, *CONSTANTS}:
            return f"Write the hyphen of a name as _: {key}."
    if hint := next((hint for pattern, hint in NOT_HERE.items() if re.fullmatch(pattern, name)), ""):
        return hint
    hint = likely(name, known)
    return hint if hint.endswith("?") else f'{hint} A condition is has("{name[:40]}").'


def plain_name(typed: object) -> str:
    """The name of a pool, a state or the like, as it is stored: `Hero Points` is `hero-points`."""
    return re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", str(typed)).strip().lower())
