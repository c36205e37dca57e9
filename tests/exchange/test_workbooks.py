import io
import subprocess
import sys
import zipfile

import pytest

from tests.exchange.samples import saved
from tests.support import TRACKER

PARTY = [
    ["Our party"],
    [],
    ["Name", "ST", "FP", "NPC"],
    ["Inés", 9, None, False],
    ["Wight", 13.0, "—", True],
    [None, None, None, False],
]


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def xlsx(sheets, hidden=(), raw="", more=(), settings=""):
    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return "<c/>" if value is None else f'<c t="{"b" if isinstance(value, bool) else "n"}"><v>{value + 0}</v></c>'

    parts, listed, links = dict(more), "", ""
    for n, (name, rows) in enumerate(sheets.items(), 1):
        body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/worksheets/sheet{n}.xml"] = f"<worksheet><sheetData>{body}{raw}</sheetData></worksheet>"
        listed += f'<sheet name="{name}" state="{"hidden" if name in hidden else "visible"}" r:id="r{n}"/>'
        links += f'<Relationship Id="r{n}" Type="{OFFICE}/worksheet" Target="worksheets/sheet{n}.xml"/>'
    parts["xl/workbook.xml"] = f'<workbook xmlns:r="{OFFICE}"><sheets>{listed}</sheets>{settings}</workbook>'
    parts["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    main = f'<Relationship Id="r1" Type="{OFFICE}/officeDocument" Target="xl/workbook.xml"/>'
    return zipped(parts | {"_rels/.rels": f"<Relationships>{main}</Relationships>"})


def ods(sheets, raw=""):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        kind = "boolean-value" if isinstance(value, bool) else "value"
        return "<table:table-cell/>" if value is None else f'<table:table-cell office:{kind}="{str(value).lower()}"/>'

    tables = ""
    for name, rows in sheets.items():
        body = "".join(f"<table:table-row>{''.join(map(cell, row or [None]))}</table:table-row>" for row in rows)
        tables += f'<table:table table:name="{name}">{body}{raw}</table:table>'
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{body}</office:document-content>",
        }
    )


def repeated(rows, columns, value=""):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" {value}/>'
    return f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'


OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
LOOT = [["Name", "Price"], ["Lamp", 20]]
DOV = '<c t="inlineStr"><is><t>Dov</t></is></c>'
# As XlsxWriter saves a formula.
UNCALCULATED, STALE = "<c><f>6*2</f><v>0</v></c>", '<calcPr fullCalcOnLoad="1"/>'


@pytest.mark.parametrize(
    "content",
    [
        xlsx({"Loot": LOOT, "Old": PARTY, "Party": PARTY}, hidden=["Old"]),
        # LibreOffice writes out the empty rest of a formatted sheet.
        ods({"Loot": LOOT, "Party": PARTY}, repeated(1_048_000, 1024)),
    ],
    ids=["xlsx", "ods"],
)
def test_a_workbook_reads_as_csv_does(gm, content):
    said = gm(f"character import {saved('party', content)}")
    assert [gm.pool(name, pool) for name in ("Inés", "Wight") for pool in ("hp", "fp")] == [
        "9/9",
        "10/10",
        "13/13",
        "0/0",
    ]
    assert [one["npc"] for one in gm.json("sheet inés,wight")["sheets"]] == [False, True]
    assert "'Party' is read, and not 'Loot'" in said and "(row 3)" in said


def with_st(cell, row="", settings=""):
    raw = f"<row {row}>{DOV}{cell}</row>"
    return xlsx({"Loot": LOOT, "A": PARTY}, raw=raw, settings=settings)


def ods_with_st(cell, row=""):
    name = '<table:table-cell office:value-type="string"><text:p>Dov</text:p></table:table-cell>'
    return ods({"A": PARTY}, f"<table:table-row {row}>{name}<table:table-cell {cell}/></table:table-row>")


@pytest.mark.parametrize(
    "content",
    [
        with_st("<c><f>6*2</f></c>", 'hidden="1"'),
        with_st("<c><v>12</v></c>", 'hidden="true"'),
        ods_with_st('office:value="12"', 'table:visibility="collapse"'),
        ods_with_st('office:value="12"', 'table:visibility="filter" table:number-rows-repeated="2"'),
    ],
    ids=range(4),
)
def test_a_hidden_row_is_passed_over_and_named(gm, content):
    assert "hidden rows are left out: 'Dov' (row 7)" in gm(f"character import {saved('party', content)}")
    assert {one["name"] for one in gm.json("status")["characters"]} == {"Ada", "Bram", "Inés", "Wight"}


@pytest.mark.parametrize(
    ("content", "fp"),
    [
        (with_st("<c/><c><f>6-6</f><v>0</v></c>", 'hidden="false"'), "0/0"),
        (with_st("<c/><c><f>6*2</f><v>12</v></c>", settings=STALE), "12/12"),
        (with_st("<c/><c><v>0</v></c>", settings=STALE), "0/0"),
        (
            xlsx({"A": [["Name", "FP", "Pay"]]}, raw=f"<row>{DOV}<c><v>9</v></c>{UNCALCULATED}</row>", settings=STALE),
            "9/9",
        ),
    ],
    ids=["worked out as 0", "saved with its value", "no formula", "in a column that is not read"],
)
def test_a_formula_is_refused_only_if_it_would_be_misread(gm, content, fp):
    gm(f"character import {saved('party', content)}")
    assert gm.pool("Dov", "fp") == fp


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: xlsx({"Heroes": PARTY, "Foes": PARTY}), "'Heroes', 'Foes'"),
        (lambda: ods({"A": [["Dear diary"]]}), "no sheet with a Name"),
        (lambda: with_st("<c><v>12.5</v></c>"), "row 7: The Strength '12.5'"),
        (lambda: with_st('<c t="e"><v>#N/A</v></c>'), "'#N/A'"),
        (lambda: with_st("<c><f>6*2</f><v/></c>"), "never worked out"),
        (lambda: with_st(UNCALCULATED, settings=STALE), "row 7, column 2, that was never worked out"),
        (lambda: ods_with_st('table:formula="of:=6*2"'), "never worked out"),
        (lambda: xlsx({"A": [*PARTY, ["Played on Fridays"]]}), "footer"),
        (lambda: with_st('<c r="XFD1048576"><v>1</v></c>'), "1,000,000 cells"),
        (lambda: ods({"A": PARTY}, repeated(1_000_000, 1024, 'office:value="1"')), "1,000,000 cells"),
        (lambda: ods({"A": PARTY}, repeated(1000, 100, f'office:string-value="{"x" * 1000}"')), "when unpacked"),
        (lambda: xlsx({"A": PARTY}, raw=" " * 20_000_000), "when unpacked"),
        (lambda: xlsx({"A": PARTY}, more={"xl/styles.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}), "DOCTYPE"),
        (lambda: xlsx({"A": PARTY})[:-30], "damaged"),
        (lambda: zipped({"content.xml": "<letter/>"}), "damaged"),
        (lambda: zipped({"ada.gcs": "{}"}), "not an .xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_workbook_that_cannot_be_read_is_refused(gm, make, cause):
    assert cause in gm.refused(f"character import {saved('party.xlsx', make())}")


def test_only_an_import_loads_the_readers(gm):
    def loaded(*words):
        command = [sys.executable, "-X", "importtime", *TRACKER[1:], "--db", gm.db, *words]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        return readers & {line.split()[-1] for line in report.splitlines()}

    readers = {"python_calamine", "pyexpat", "tracker.systems.gurps.files"}
    assert loaded("status") == set()
    assert loaded("character", "import", saved("a.xlsx", xlsx({"A": PARTY})), saved("a.csv", "Name\nDov")) == readers
