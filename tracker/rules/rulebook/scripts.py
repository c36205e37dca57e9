"""A rulebook's scripts, and the formulas of its checks, which also see an action's inputs.

Like a formula, a script is written afresh as a Python function from the few forms that it may have. The function has
`n` for the character's numbers, `s` for the script's own names, and `run` for all that it can do: see runner.py.
"""

import ast
from collections.abc import Callable, Collection
from textwrap import dedent
from typing import Any, NamedTuple

from tracker.errors import Refusal
from tracker.rules import limits
from tracker.rules.formulas import CONSTANTS, Translator, excerpt, function, likely, must_name_only, plain_name
from tracker.rules.pool_definitions import RESERVED
from tracker.rules.syntax import at_line, parse

CALLS = {
    "add": 'add("name"), or add("name", 2 * hour)',
    "remove": 'remove("name")',
    "owe": 'owe("action")',
    "die": "die()",
    "wake": "wake()",
    "say": 'say("text")',
    "refuse": 'refuse("text")',
}
FORMS = f"A script has if, elif and else; =, += and -=; and {', '.join(f'{name}()' for name in CALLS)}."
RESTED = "rested"


class Scope(NamedTuple):
    """What a script can name, by their keys."""

    numbers: Collection[str]
    pools: Collection[str]
    inputs: Collection[str]
    # The actions that can be owed, by their names.
    owable: Collection[str] = ()
    # The states that the rules give, which no condition can be called.
    marks: Collection[str] = ()


class Script(NamedTuple):
    # It takes a Run, the numbers, the conditions held and its own names.
    run: Callable[[Any, Any, Any, dict[str, int]], Any]
    # The numbers and the conditions that it reads, and the names of its own that it sets.
    names: tuple[str, ...]
    conditions: tuple[str, ...]
    sets: tuple[str, ...]
    size: int
    # Each pool that it changes, and whether by `-=`; and each call, with its first argument.
    changes: list[tuple[str, bool]]
    calls: list[tuple[str, str]]
    # The line of each name that is set but never read.
    unread: dict[str, int]

    def can(self, call: str) -> bool:
        return any(name == call for name, _ in self.calls)


def script(text: str, scope: Scope) -> Script:
    writer = _Writer(scope)
    tree = parse(dedent(text).rstrip(), "exec")
    if sum(isinstance(node, ast.stmt) for node in ast.walk(tree)) > limits.STATEMENTS:
        raise Refusal(f"It has over {limits.STATEMENTS} statements.", "Divide it between actions.")
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id.lower() not in scope.numbers:
            writer.own[node.id.lower()] = min(node.lineno, writer.own.get(node.id.lower(), node.lineno))
    return writer.finish("\n".join(writer.block(tree.body, 1)))


def expression(text: str, scope: Scope) -> Script:
    """It returns its value."""
    writer = _Writer(scope)
    return writer.finish(f" return {writer.formula(parse(text, 'eval').body)}")


class _Writer:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.translator = scope, Translator(self._spell)
        # The names that it sets, each with the line on which it first does.
        self.own: dict[str, int] = {}
        self.changes: list[tuple[str, bool]] = []
        self.calls: list[tuple[str, str]] = []

    def finish(self, body: str) -> Script:
        seen = self.translator
        names = tuple(name for name in seen.names if name in self.scope.numbers)
        unread = {name: line for name, line in self.own.items() if name not in seen.names}
        made = function("run, n, held, s", body)
        return Script(made, names, tuple(seen.conditions), tuple(self.own), seen.size, self.changes, self.calls, unread)

    def _spell(self, key: str) -> str:
        if key in self.scope.numbers:
            return f"n[{key!r}]"
        return "run.c.rested" if key == RESTED else f"s.get({key!r}, 0)"

    def formula(self, node: ast.expr) -> str:
        source = self.translator.source(node)
        must_name_only(self.translator.names, [*self.scope.inputs, *self.own, *self.scope.numbers, RESTED, *CONSTANTS])
        return source

    def block(self, statements: list[ast.stmt], depth: int) -> list[str]:
        lines = []
        for node in statements:
            try:
                self.translator.size += 1
                lines += self._branches(node, depth) if isinstance(node, ast.If) else [" " * depth + self._simple(node)]
            except Refusal as refusal:
                raise at_line(refusal, node.lineno) from None
        return lines or [" " * depth + "pass"]

    def _branches(self, node: ast.If, depth: int) -> list[str]:
        if depth > limits.IFS:
            raise Refusal(f"Its ifs are over {limits.IFS} deep.", "Join their tests with `and`.")
        lines, word, indent = [], "if", " " * depth
        while True:
            try:
                lines.append(f"{indent}{word} {self.formula(node.test)}:")
            except Refusal as refusal:
                raise at_line(refusal, node.lineno) from None
            lines += self.block(node.body, depth + 1)
            match node.orelse:
                case [ast.If() as following]:
                    node, word = following, "elif"
                case []:
                    return lines
                case others:
                    return [*lines, f"{indent}else:", *self.block(others, depth + 1)]

    def _simple(self, node: ast.stmt) -> str:
        match node:
            case ast.Assign([ast.Name(id=name)], value):
                return self._assign(name.lower(), "", self.formula(value))
            case ast.AugAssign(ast.Name(id=name), ast.Add() | ast.Sub() as sign, value):
                return self._assign(name.lower(), "+" if isinstance(sign, ast.Add) else "-", self.formula(value))
            case ast.Expr(ast.Call(ast.Name(id=name), arguments, [])):
                return self._call(name.lower(), arguments)
            case ast.Expr(ast.Compare(ops=[ast.Eq()])):
                raise Refusal(f"{excerpt(node)} only compares.", "Write a single = to set it.")
            case ast.Expr(ast.Name(id=name)) if name.lower() in CALLS:
                raise Refusal(f"That is not how {name.lower()}() is written.", f"Write {CALLS[name.lower()]}.")
            case ast.Expr(ast.BinOp(ast.Name(), ast.Add() | ast.Sub())):
                raise Refusal(f"{excerpt(node)} changes nothing.", "Write += or -= to change it.")
            case ast.Pass():
                return "pass"
        raise Refusal(f"{excerpt(node)} cannot stand in a script.", FORMS)

    def _assign(self, key: str, sign: str, value: str) -> str:
        if key in self.scope.pools:
            self.changes.append((key, sign == "-"))
            if sign:
                self.translator.names[key] = None
            if sign == "-":
                return f"n = run.lose({key!r}, {value})"
            return f"n = run.put({key!r}, {f'n[{key!r}] + ' if sign else ''}{value})"
        if key in self.scope.numbers or key in RESERVED or key == RESTED:
            hint = "It can set a pool, or a name of its own. A condition's modifier changes a stat or a value."
            raise Refusal(f"A script cannot set {key[:40]}.", hint)
        return f"s[{key!r}] = " + (f"cut(s.get({key!r}, 0) {sign} {value})" if sign else value)

    def _call(self, name: str, arguments: list[ast.expr]) -> str:
        if name not in CALLS:
            owed = plain_name(name)
            hint = f'Write owe("{owed}").' if owed in self.scope.owable else likely(name, CALLS)
            raise Refusal(f"A script has no call {name[:40]}().", hint)
        match name, arguments:
            case "die" | "wake", []:
                self.calls.append((name, ""))
                return f"run.{name}()"
            case "add", [ast.Constant(value=str(text)), seconds]:
                return f"n = run.add({self._text(name, text)!r}, {self.formula(seconds)})"
            case "add" | "remove" | "owe" | "say" | "refuse", [ast.Constant(value=str(text))]:
                return f"{'n = ' * (name in ('add', 'remove'))}run.{name}({self._text(name, text)!r})"
        raise Refusal(f"That is not how {name}() is written.", f"Write {CALLS[name]}.")

    def _text(self, call: str, text: str) -> str:
        if call == "owe":
            if (text := plain_name(text)) not in self.scope.owable:
                cause = f"{text[:40]!r} cannot be owed: that takes an action with dice and no arguments."
                raise Refusal(cause, likely(text, self.scope.owable))
        else:
            text = limits.text(text, "text", limits.TITLE) if call in ("say", "refuse") else limits.name(text)
        if not text or (call == "add" and limits.folded(text) in self.scope.marks):
            raise Refusal(f"{call}() cannot take {text!r}.", "Give it another text. die() declares a death.")
        self.calls.append((call, text))
        return text
