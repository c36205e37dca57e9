"""The manual's examples run, and print what the manual shows."""

import re
from pathlib import Path

import pytest
from freezegun import freeze_time

from scripts import reference
from tests.support import ROOT, invoke
from tracker.exchange.script import split
from tracker.rules.formulas import plain_name
from tracker.rules.pool_definitions import RESERVED
from tracker.rules.registry import system_named
from tracker.rules.rulebook import names
from tracker.rules.rulebook.events import NOT_FOR_INPUTS

DIGEST = re.compile("(?<=[0-9]-)[0-9a-f]{32}")
EXAMPLE = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(f"docs/{name}.md" for name in ("first-evening", "disputes", "fights", "history", "pools", "conditions")),
    ],
)
@freeze_time("2027-01-01 20:00")
def test_a_pages_commands_print_what_it_shows(page):
    examples = EXAMPLE.findall("".join(blocks(page, "console")))
    assert examples
    # A campaign's key is random, so each seal on the page stands for the one that is first printed in its place.
    seals = {}

    def actual(text):
        return DIGEST.sub(lambda found: seals.get(found[0], found[0]), text)

    for line, shown in examples:
        result = invoke(*split(actual(line)))
        seals = dict(zip(DIGEST.findall(shown), DIGEST.findall(result.out), strict=False)) | seals
        assert result == (0, actual(shown), ""), line


def edited(text, block):
    """A TOML example begins with a comment that says where it goes."""
    where, _, lines = block.partition("\n")
    if where == "# At the end":
        return f"{text}\n{lines}"
    line = re.sub("^# (Under|In place of) ", "", where) + "\n"
    assert line in text
    return text.replace(line, line * where.startswith("# Under") + lines)


def test_the_rulebook_page_can_be_followed():
    page, file = (ROOT / "docs/rulebooks.md").read_text(encoding="utf-8"), Path("harrow.toml")
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S):
        if language == "toml":
            file.write_text(edited(file.read_text(encoding="utf-8"), block), encoding="utf-8")
        for line, shown in EXAMPLE.findall(block):
            command, redirected, _ = line.partition(f" > {file}")
            result = invoke(*split(command))
            if redirected:
                file.write_text(result.out, encoding="utf-8")
            else:
                assert result == (0, shown, ""), line


def test_the_rulebook_page_lists_every_reserved_name():
    page = (ROOT / "docs/rulebooks.md").read_text(encoding="utf-8").partition("## Reserved names")[2]
    of_games = (names.OF_SCRIPTS, names.STATES, names.OPTIONS, names.OF_SHEETS, names.NEGATIVES, names.COMMANDS)
    assert [name for name in RESERVED.union(NOT_FOR_INPUTS, *of_games) if f"`{plain_name(name)}`" not in page] == []


def test_the_python_examples_run():
    for code in blocks("docs/api.md", "python"):
        exec(code, {})
    assert Path("copy.db").exists()


def test_the_spreadsheet_example_imports(gm):
    Path("party.csv").write_text(blocks("docs/sheets.md", "csv")[0])
    gm("character import party.csv")
    assert gm.pool("Sexton", "hp") == "13/13"


def test_the_reference_is_the_help():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run: python -m scripts.reference"


def test_the_format_names_every_kind_of_event_and_field():
    page = (ROOT / "docs/format.md").read_text(encoding="utf-8")
    for system in map(system_named, ("gurps", "prime")):
        for event in system.events:
            assert all(f"`{name}`" in page for name in (event.kind, *event.__struct_fields__)), event.kind


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", (page.parent / target).read_text(encoding="utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
