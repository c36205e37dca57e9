"""From the text of a formula or a script to Python's tree for it, with the usual slips explained.

A few kB of brackets or of minus signs can exhaust Python's parser, so the text is measured first. That takes knowing
what is in quotes, and so a text has to be plain: on one line, with no backslash and no prefix.
"""

import ast
import re
from typing import Any

from tracker.errors import Refusal
from tracker.rules import limits

FORMS = 'Use whole numbers, names, + - * / %, comparisons, and, or, not, A if C else B, min(), max() and has("name").'
NO_DICE = "A formula has no dice or units: write 2 * hour for two hours, and give dice to an action."
NAME_IT = "Give some of it a name, as a value."
TYPOGRAPHY = {"−": "-", "–": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "\xa0": " "}
# A text in quotes, or a comment.
QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'|#.*""")
TYPESET = re.compile(rf"""{QUOTED.pattern}|[“„”]([^“”"\n]*)[“”]|[‘’]([^‘’"\n]*)’|[{"".join(TYPOGRAPHY)}]""")
# What a line that cannot be read was probably meant to be. Its texts have been emptied, and the first that fits wins.
SLIPS = (
    (r"^\s*(else +if|elseif|elsif)\b", "Write elif."),
    (r"^\s*(//|--)", "Begin a comment with #."),
    (r"\bthen\b|\?", "Write A if C else B. In a script, end the line of an `if` with a colon, and indent the next."),
    (r"[&|]|!(?!=)", "Write the words and, or and not."),
    (r"=<|=>|<>", "Compare with <=, >=, == or !=."),
    (r"\b(I[fF]|ELIF|Elif|ELSE|Else|AND|And|OR|Or|NOT|Not)\b", "Write if, elif, else, and, or and not in lower case."),
    (r"(\+\+|--)\s*$", "Write += 1 or -= 1."),
    (r"[\[\]{}]", "Use only round brackets, and none round a name."),
    (r"%\s*($|\))", "For 50% of x, write x * 50 / 100."),
    (r"\b0[0-9]", "Write a number with no 0 before it."),
    (r"[\w)] x [\w(]", "Write * to multiply."),
    (r"[0-9] +(second|minute|hour|day|round)s?\b", "Write 2 * hour for two hours."),
    (r"^\s*\w+(-\w+)+ *[-+]?=(?!=)", "Write the hyphen of a name as _."),
    (r"\S +if\b(?!.*\belse\b)", "Give it an else: A if C else B."),
    (r"\b(?!(if|elif|else|and|or|not)\b)\w+ +(?!(if|else|and|or)\b)\w", "Join two words of a name with _."),
)


class InScript(Refusal):
    """It is about one line of a script, counted from 1."""

    line = 1


def at_line(refusal: Refusal, line: int, mode: str = "exec") -> Refusal:
    if mode != "exec" or isinstance(refusal, InScript):
        return refusal
    placed = InScript(*refusal.typed)
    placed.line = line
    return placed


def parse(text: str, mode: str) -> Any:
    """For a formula (`eval`) or a script (`exec`). A refusal in a script names its line."""
    if len(text) > limits.SCRIPT:
        raise Refusal(f"It is {len(text):,} characters long.", f"Shorten it to {limits.SCRIPT:,} or fewer.")
    text = TYPESET.sub(_as_typed, text)
    if mode == "eval":
        # A comment ends with its line, so it goes before the lines are joined.
        text = QUOTED.sub(lambda found: "" if found[0][0] == "#" else found[0], text).replace("\n", " ").strip()
        if not text:
            raise Refusal("The formula is empty.", FORMS)
    _measure(text, mode)
    try:
        return ast.parse(text, mode=mode)
    except SyntaxError as error:
        lines = text.split("\n")
        number = min(error.lineno or 1, len(lines))
        raise at_line(_explained(error, lines[number - 1], mode), number, mode) from None


def _as_typed(found: re.Match[str]) -> str:
    """Undoes what a word processor does, but not within a text."""
    return f'"{found[found.lastindex]}"' if found.lastindex else TYPOGRAPHY.get(found[0], found[0])


def _code(line: str) -> str:
    return QUOTED.sub(lambda found: "" if found[0][0] == "#" else "\0", line)


def _measure(text: str, mode: str) -> None:
    depth = length = branches = 0
    for number, line in enumerate(text.split("\n"), 1):
        code, problem = _code(line), None
        length = len(code) + (length if depth > 0 else 0)
        branches += code.lstrip().startswith("elif")
        for bracket in re.findall(r"[()]", code):
            depth += 1 if bracket == "(" else -1
            if depth > limits.BRACKETS:
                problem = f"Its brackets are over {limits.BRACKETS} deep.", NAME_IT
        if length > limits.FORMULA:
            problem = f"A formula is over {limits.FORMULA} characters long.", NAME_IT
        elif branches > limits.STATEMENTS:
            problem = f"It has over {limits.STATEMENTS} statements.", "Divide it between actions."
        elif "\\" in line or limits.UNSAFE.search(line.replace("\t", " ")):
            problem = "It holds a backslash or a control character.", "Type it as plain text."
        elif re.search(r"""["']|[\w\0]\0|\0\w""", code):
            hint = "Put one pair round each text, on one line, and use the other kind for a quote within it."
            problem = f"The quotes in {line.strip()[:60]!r} do not pair up.", hint
        elif found := re.search(r"[^\w \t\0()+\-*/%<>=!,:;.\x80-\U0010ffff]", code):
            problem = f"{line.strip()[:60]!r} cannot be read at {found[0]!r}.", _slip(code)
        elif found := re.search(r"(?<!\w)[0-9]++(\.[0-9]*+)?+[^\W\d]\w*", code):
            problem = f"{found[0][:20]!r} is neither a number nor a name.", NO_DICE
        if problem:
            raise at_line(Refusal(*problem), number, mode)


def _slip(code: str) -> str:
    return next((hint for pattern, hint in SLIPS if re.search(pattern, code)), FORMS)


def _explained(error: SyntaxError, line: str, mode: str) -> Refusal:
    code, shown = _code(line), repr(line.strip()[:60])
    near, hint = line[max(0, (error.offset or 1) - 1) :].strip()[:20], _slip(code)
    if isinstance(error, IndentationError):
        return Refusal("The indentation is wrong.", "Indent the lines under an `if` alike, and no others.")
    if "never closed" in error.msg or "unmatched" in error.msg:
        return Refusal(f"The brackets in {shown} do not pair up.", "Give each ( its ).")
    if hint == FORMS and mode == "exec" and re.match(r"\s*(if|elif|else)\b[^:]*$", code):
        return Refusal("A colon is missing.", "End the line with one.")
    if hint == FORMS and (re.match(r"=(?!=)", near) or "'=='" in error.msg):
        return Refusal(f"{shown} has a single =.", "Write == to compare.")
    return Refusal(f"{shown} cannot be read {f'at {near!r}' if near and error.offset else 'at its end'}.", hint)
