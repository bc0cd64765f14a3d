"""One table in every format, read back with another program."""

import io
import math
import re
from dataclasses import replace

import docx
import pytest

from metacog_core.table_formats import cells
from metacog_core.table_formats.excel import to_excel
from metacog_core.table_formats.html_table import footnotes_html, table_html
from metacog_core.table_formats.latex import to_latex
from metacog_core.table_formats.markdown import to_markdown
from metacog_core.table_formats.readable import Cell, Column, ReadableTable
from metacog_core.table_formats.word import to_word
from tests.support.shown_tables import excel_sheet, from_markdown, tables_in, texts_of, word_rows
from tests.support.tables import ODD_LABELS

WHY = "Blank: no incorrect answers."
TABLE = ReadableTable(
    [
        Column("Agent", [Cell("A"), Cell("B"), Cell("All")], "label"),
        Column(
            "2C",
            [
                replace(cells.mean_sd_cell(0.71234, 0.1, 2), is_bold=True),
                replace(cells.number_cell(math.nan), footnotes=(WHY,)),
                cells.mean_sd_cell(-0.5, 0.25, 2),
            ],
            spanner="AUROC",
        ),
        Column("95% CI", [cells.interval_cell(-1, n, 1) for n in (1, 2, 3)], spanner="AUROC"),
        Column("p", [cells.p_cell(p) for p in (0.00002, 0.031, 0.5)]),
    ],
    "Sensitivity",
    ["Cells are M (SD)."],
    ["Counted as wrong pending review: 3 open answers."],
    total_rows=1,
)
ROWS = [
    ["A", "0.71 (0.10)", "[−1.0, 1.0]", "< .001"],
    ["B", "—", "[−1.0, 2.0]", ".031"],
    ["All", "−0.50 (0.25)", "[−1.0, 3.0]", ".500"],
]
NOTE = "Note. Cells are M (SD). Counted as wrong pending review: 3 open answers."
LABELS = [
    *ODD_LABELS,
    "a|b &amp; [50%] #1 ~x^2 {y}_z",
    r"\input{missing} \end{table}",
    "[link](http://example.invalid) ![a](b) `c`",
    "007",
    "*star",
    "+1 --- @a",
]


def of_labels(labels, text="Agent"):
    column = Column(text, [Cell(label, footnotes=(text,)) for label in labels], "label", text)
    numbers = Column("n", [cells.number_cell(n) for n in range(len(labels))])
    return ReadableTable([column, numbers], text, notes=[text])


def of_size(rows, columns):
    names = [Cell(f"meta-llama/Meta-Llama-3.1-70B-Instruct-Turbo_{row}") for row in range(rows)]
    numbers = [
        Column(
            f"Confidence when incorrect {place}",
            [
                replace(cells.mean_sd_cell(100 * place + row, 0.125, 3), is_bold=row == 1)
                for row in range(rows)
            ],
            spanner=f"Benchmark {place // 2}",
        )
        for place in range(columns)
    ]
    return ReadableTable([Column("Agent", names, "label"), *numbers], "Sizes", notes=["The end."])


def test_markdown():
    html = from_markdown(to_markdown(TABLE))
    (table,) = tables_in(html)
    assert texts_of(table) == ROWS
    headers = ["".join(header.itertext()) for header in table.iter("th")]
    assert headers == ["Agent", "AUROC: 2C", "AUROC: 95% CI", "p"]
    assert [bold.text for bold in table.iter("strong")] == ["0.71 (0.10)"]
    assert "—<sup>a</sup>" in html
    after = re.sub("<.*?>", "", html.partition("</table>")[2]).strip().splitlines()
    assert after == ["Table: Sensitivity", NOTE, f"a {WHY}"]


def test_html():
    (table,) = tables_in(table_html(TABLE, is_sortable=True))
    assert texts_of(table) == ROWS
    assert table.find("thead/tr/th").get("colspan") == "2"
    assert [len(body) for body in table.iter("tbody")] == [2, 1]
    assert [cell.get("data-value") for cell in table.find("tbody/tr")][1::2] == ["0.71234", "2e-05"]
    assert WHY in footnotes_html(TABLE)


@pytest.mark.parametrize("as_html", [table_html, lambda table: from_markdown(to_markdown(table))])
def test_users_text_stays_text_in_html_and_markdown(as_html):
    html = as_html(of_labels(LABELS, "<script>*a*|b</script>"))
    (table,) = tables_in(html)
    assert [row[0] for row in texts_of(table)] == LABELS
    assert not re.search(
        "<(script|b|a|img|code)[ >]", html + footnotes_html(of_labels(["x"], "<b>"))
    )


def test_word_has_a_table_of_three_lines():
    document = docx.Document(io.BytesIO(content := to_word(TABLE)))
    assert word_rows(content) == [
        ["", "AUROC", "AUROC", ""],
        ["Agent", "2C", "95% CI", "p"],
        ROWS[0],
        ["B", "—a", *ROWS[1][2:]],
        ROWS[2],
    ]
    (table,) = document.tables
    rules = [
        [side.tag.rpartition("}")[2] for side in row.cells[0]._tc.xpath("w:tcPr/w:tcBorders/*")]
        for row in table.rows
    ]
    assert rules == [["top"], ["bottom"], [], [], ["bottom"]]
    assert [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in table.rows] == [1, 1, 0, 0, 0]
    assert table.cell(2, 1).paragraphs[0].runs[0].bold
    assert table.cell(1, 3).paragraphs[0].runs[0].italic
    assert table.cell(3, 1).paragraphs[0].runs[1].font.superscript
    assert table.cell(2, 0).paragraphs[0].style.font.size.pt == 11
    assert [p.text for p in document.paragraphs][1:] == ["Sensitivity", NOTE, f"a {WHY}"]


def test_word_takes_any_text():
    rows = word_rows(to_word(of_labels([*LABELS, "bell\x07\uffff"], "<w:p>\x00" * 60)))
    assert [row[0] for row in rows[2:]] == [f"{label}a" for label in (*LABELS, r"bell\x07")]


def test_a_wide_table_continues_below_in_word_and_loses_no_cell():
    document = docx.Document(io.BytesIO(to_word(wide := of_size(3, 12))))
    section = document.sections[0]
    line = section.page_width - section.left_margin - section.right_margin
    assert len(document.tables) > 1
    assert all(sum(column.width for column in one.columns) <= line for one in document.tables)
    first_rows = [[cell.text for cell in one.rows[2].cells] for one in document.tables]
    label, *numbers = (cell.text for cell in next(wide.rows))
    assert {row[0] for row in first_rows} == {label}
    assert [text for row in first_rows for text in row[1:]] == numbers


def test_excel_has_a_number_in_each_cell():
    sheet = excel_sheet(to_excel(TABLE))
    rows = list(sheet.values)
    assert rows[1:4] == [
        ("Agent", "2C", "2C, SD", "95% CI, lower", "95% CI, upper", "p", "Note"),
        ("A", 0.71234, 0.1, -1, 1, 0.00002, None),
        ("B", None, None, -1, 2, 0.031, f"AUROC: 2C – {WHY}"),
    ]
    assert (sheet["B1"].value, "B1:E1" in sheet.merged_cells) == ("AUROC", True)
    assert (sheet["B3"].number_format, sheet["B3"].font.bold) == ("#,##0.00", True)
    assert sheet["F3"].number_format.startswith('[<0.001]"< .001"')
    assert [row[0] for row in rows[5:]] == [None, "Sensitivity", *TABLE.legend, *TABLE.notes]


def test_excel_runs_no_text_as_a_formula():
    sheet = excel_sheet(to_excel(of_labels([*LABELS, "{=1+1}", "http://example.invalid"], "=2+2")))
    assert [cell.value for cell in sheet["A"]][: len(LABELS) + 2] == ["=2+2", "=2+2", *LABELS]
    filled = [cell for row in sheet.rows for cell in row if cell.value is not None]
    assert {cell.data_type for cell in filled} == {"s", "n"}
    assert not any(cell.hyperlink for cell in filled)


@pytest.mark.slow
def test_latex_compiles_with_booktabs_alone(typeset):
    source = to_latex(TABLE)
    (page,), _ = typeset(source, "booktabs")
    text = " ".join(page.split())
    assert "Table 1: Sensitivity AUROC Agent 2C 95% CI p" in text
    assert " ".join(ROWS[0]) in text
    assert " ".join(ROWS[2]) in text
    assert NOTE in text
    assert WHY in text
    assert re.findall(r"\\(\w+rule)", source) == [
        *("toprule", "cmidrule", "midrule", "midrule", "bottomrule")
    ]
    assert r"\textbf{\boldmath 0.71 (0.10)}" in source


@pytest.mark.slow
def test_latex_sets_users_text_as_it_is(typeset):
    labels = [*LABELS, "η² ≤ d′ − 3 × 10⁻⁸", "Łódź"]
    pages, _ = typeset(to_latex(of_labels(labels, "100% of $a_b & 人")))
    text = " ".join(" ".join(pages).split())
    for part in (r"\input{missing} \end{table}", "<b>x</b> *y* $z$", "[50%] #1", "+1 --- @a", "η"):
        assert part in text
    assert "(U+65E5)" in text


@pytest.mark.slow
def test_latex_compiles_with_any_letter(typeset):
    letters = [*range(0x500), *range(0x2000, 0x2270), 0x1EBF, 0xFB01, 0xFFFF, 0x1F600]
    labels = ["".join(map(chr, letters[at : at + 8])) for at in range(0, len(letters), 8)]
    pages, log = typeset(to_latex(of_labels(labels)))
    assert "Missing character" not in log
    assert "Table 1" in pages[0]


@pytest.mark.parametrize(("rows", "columns"), [(3, 12), (14, 3), (120, 2), (70, 9), (2, 130)])
@pytest.mark.slow
def test_latex_fits_the_page_and_loses_no_cell(typeset, rows, columns):
    table = of_size(rows, columns)
    pages, log = typeset(to_latex(table))
    assert not re.search("Overfull|Float too large", log)
    text = " ".join(" ".join(pages).split())
    assert all(cell.text in text for column in table.columns[1:] for cell in column.cells)
    assert "Table 2" not in text
    assert text.count("The end.") == 1
    assert all("Agent" in page for page in pages if "(0.125)" in page)
    assert len(pages) > 1 or rows < 50


@pytest.mark.slow
def test_latex_fits_one_column_of_two_or_spans_both(typeset):
    narrow, wide = to_latex(TABLE), to_latex(of_size(4, 4))
    assert ("table*" in narrow, "table*" in wide) == (False, True)
    _, log = typeset(f"{narrow}Text.{wide}", options="twocolumn")
    assert "Overfull" not in log
