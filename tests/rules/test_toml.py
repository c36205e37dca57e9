import tomllib

import pytest

from tracker import Refusal
from tracker.rules import toml

MARKS = ".[{" * 40


@pytest.mark.parametrize(
    "text",
    [
        f'a = "{MARKS}\\"{MARKS}" # {MARKS}\nb = \'{MARKS}\\\'\n"{MARKS}" = 1',
        f'a = """\n{MARKS}\\"""{MARKS}""""\nb = \'\'\'{MARKS}\n\'{MARKS}\'\'\'\'\'\nc = "{MARKS}"',
        f"a = [{'1.5, [], ' * 40}]\n" + "".join(f"[[b.c]]\nd.e = {n}.5\n" for n in range(40)),
        f"{'a.' * 15}a = {'[' * 16}{']' * 16}",
    ],
    ids=["strings", "long strings", "many short keys", "at the limits"],
)
def test_what_is_within_the_limits_is_read(text):
    assert toml.parse(text) == tomllib.loads(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a." * 20_000 + "a = 1", "Line 1 has a key of over 16 parts"),
        ("b = 1\n[" + "'a' . \"=\" . " * 8 + "a]", "Line 2 has a key of over 16 parts"),
        ('b = """#""""\nc = {d = "#", ' + "a." * 16 + "a = 1}", "Line 2 has a key of over 16 parts"),
        ("a = " + "[\n" * 17, "Line 17 has brackets nested over 16 deep"),
        ("a = " + "{a = " * 17, "nested over 16 deep"),
        ("#" * 200_001, "over 200,000 characters"),
        ("a = 1\nb = “c”", r"not TOML: .*\(at line 2, column 5\)"),
        (f"[{'a' * 500}]\n" * 2, r"not TOML: .{200} \(at line 2"),
        ("a = " + "9" * 5_000, "not TOML"),
        ('a = """' + '\\"' * 90_000 + "\\", "not TOML"),
    ],
    ids=range(10),
)
def test_what_is_not_is_refused_with_its_place(text, cause):
    with pytest.raises(Refusal, match=cause):
        toml.parse(text)
