"""Formulas, such as `(con + siz) / 10`, for a table's own pools and for rulebooks.

A formula may come in someone else's export, so it is data. Python's parser reads it, once its size and nesting have
been checked, and `Translator` accepts only the forms that the manual lists. It writes the function afresh from those
forms, out of its own fixed pieces, whole numbers and quoted keys. So no word of the formula is ever run as code, and
a formula costs about what a line of Python does.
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
FORMS = 'Use whole numbers, names, + - * / %, comparisons, and, or, not, A if C else B, min(), max() and has("name").'
TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "−": "-", "–": "-", "×": "*", "≤": "<=", "≥": ">=", "\xa0": " "})
# A text in quotes, or a comment.
QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'|#.*""")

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
    if close := get_close_matches(word.lower(), list(known), n=1, cutoff=0.6):
        return f"Did you mean {close[0]}?"
    return f"It can be: {', '.join(list(known)[:30])}." if known else "There are none."


def parse(text: str, mode: str) -> Any:
    """Python's tree for a formula (`eval`) or a script (`exec`). A refusal in a script names its line."""
    text = text.translate(TYPOGRAPHY)
    text = re.sub(r"(?<!\w)‘([^‘’\n]*)’(?!\w)", r'"\1"', text)
    _refuse_unsafe(text, mode)
    try:
        return ast.parse(text, mode=mode)
    except SyntaxError as error:
        line = text.split("\n")[min((error.lineno or 1) - 1, text.count("\n"))]
        near = line[max(0, (error.offset or 1) - 1) :].strip()[:20]
        if isinstance(error, IndentationError):
            problem, hint = "The indentation is wrong.", "Indent the lines under an `if` alike, and no others."
        elif re.match(r"\s*(if|elif|else)\b[^:]*$", line) and mode == "exec":
            problem, hint = "A colon is missing.", "End the line with one."
        elif re.match(r"=(?!=)", near) or "'=='" in error.msg:
            problem, hint = f"{line.strip()[:60]!r} has a single =.", "Write == to compare."
        else:
            where = f"at {near!r}" if near and error.offset else "at its end"
            problem, hint = f"{line.strip()[:60]!r} cannot be read {where}.", FORMS
        raise at_line(Refusal(problem, hint), error.lineno or 1, mode) from None


class InScript(Refusal):
    """It is about one line of a script, counted from 1."""

    line = 1


def at_line(refusal: Refusal, line: int, mode: str = "exec") -> Refusal:
    if mode != "exec" or isinstance(refusal, InScript):
        return refusal
    placed = InScript(*refusal.typed)
    placed.line = line
    return placed


def _refuse_unsafe(text: str, mode: str) -> None:
    """A few kB of brackets or of minus signs can exhaust the parser."""
    if len(text) > limits.SCRIPT:
        raise Refusal(f"It is {len(text):,} characters long.", f"Shorten it to {limits.SCRIPT:,} or fewer.")
    depth = length = 0
    for number, line in enumerate(text.split("\n"), 1):
        code, problem = QUOTED.sub("''", line), None
        length = len(code) + (length if depth > 0 else 0)
        for bracket in re.findall(r"[()\[\]{}]", code):
            depth += 1 if bracket in "([{" else -1
            if depth > limits.BRACKETS:
                problem = f"Its brackets are over {limits.BRACKETS} deep.", "Give some of it a name, as a value."
        if length > limits.FORMULA:
            problem = f"A formula is over {limits.FORMULA} characters long.", "Give some of it a name, as a value."
        elif "\\" in line or "'''" in code or limits.UNSAFE.search(line.replace("\t", " ")):
            problem = "It holds a backslash, a control character or three quotes.", "Type it as plain text."
        elif found := re.search(r"(?<![\w.])[0-9][0-9_]*\.?[0-9]*[^\W\d]\w*", code):
            hint = "A formula has no dice or units: write 2 * hour for two hours, and give dice to an action."
            problem = f"{found[0][:20]!r} is neither a number nor a name.", hint
        if problem:
            raise at_line(Refusal(*problem), number, mode)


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
            raise Refusal(f"A formula has over {limits.DEPTH} steps in a row.", "Give some of it a name, as a value.")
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
            case ast.Call(ast.Name(id="min" | "max" as which), [_, _, *_] as parts, []):
                return f"{'min' if which == 'min' else 'max'}({', '.join(inner(*parts))})"
            case ast.Call(ast.Name(id="has"), [ast.Constant(value=str(name))], []):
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
        case ast.Call(ast.Name(id="has")):
            hint = 'Give it one name, in quotes: has("poisoned").'
        case ast.Call(ast.Name(id="min" | "max")):
            hint = "Give it two numbers or more, with commas between."
        case ast.Call(ast.Name(id=name)):
            hint = likely(name, ("min", "max", "has"))
        case ast.Constant(value=float()):
            hint = "Use whole numbers: for 1.5 * x, write 3 * x / 2."
        case ast.Constant(value=bool()):
            hint = "Write 1 for true, and 0 for false."
    return Refusal(f"{excerpt(node)} cannot stand in a formula.", hint)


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
    if not text.strip():
        raise Refusal("The formula is empty.", FORMS)
    return Formula.of(parse(" ".join(text.split("\n")).strip(), "eval").body)


def must_name_only(names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            joined = next((key for key in known if key.startswith(f"{name}_") and key[len(name) + 1 :] in names), "")
            hint = f"Write the hyphen of a name as _: {joined}." if joined else likely(name, known)
            raise Refusal(f"There is no {name[:40]!r} for a formula to name.", hint)


def plain_name(typed: object) -> str:
    """The name of a pool, a state or the like, as it is stored: `Hero Points` is `hero-points`."""
    return re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", str(typed)).strip().lower())
