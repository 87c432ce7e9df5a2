import io
import shutil

import pandas as pd
import pytest
from report.typeset import overfull_boxes

from boxbart.report import latex, tables
from boxbart.report.xbart.comparison import methods_table


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.5, "0.500"),
        (99.96, "100"),
        (123456.7, "123,457"),
        (12000, "12,000"),
        (None, ""),
        (True, "yes"),
        (0.0, "0"),
    ],
)
def test_display(value, shown):
    assert tables.display(value) == shown


def test_csv_keeps_numbers_and_disarms_formulas():
    table = pd.DataFrame({"=name": ["=1+1", "plain"], "value": [-0.123456789, 2.0]})
    read = pd.read_csv(io.StringIO(tables.to_csv(table)))
    assert read.to_dict("list") == {"'=name": ["'=1+1", "plain"], "value": [-0.123456789, 2.0]}


def test_latex_escapes_text():
    text = latex.to_latex(tables.displayed(pd.DataFrame({"a_b": [r"\input{x} & 5% $"]})), "κ #1")
    assert r"\input" not in text
    assert all(part in text for part in (r"a\_b", r"\&", r"5\%", r"\$", r"\kappa", r"\#1"))


def methods(errors):
    """The accuracy table of one data set, from each method's RMSE in each replicate."""
    rows = [
        {"source": "user", "data": "mine", "label": label, "changes": "{}", "replicate": n, "rmse": rmse}
        for label, values in errors.items()
        for n, rmse in enumerate(values)
    ]
    return methods_table(pd.DataFrame(rows).assign(cpu_seconds=1.0), ["source", "data"])


def test_an_accuracy_table_has_the_spread_and_marks_the_best_of_those_that_ran_every_replicate():
    table = methods({"worse": [3.0, 5.0], "better": [1.0, 3.0], "lucky": [0.5]})
    shown = tables.displayed(table)
    assert list(table)[:6] == shown.columns == ["quantity", "source", "data", "worse", "better", "lucky"]
    assert shown.rows[0][3:] == ["4.00 ± 1.00", "2.00 ± 1.00", "0.500"]
    assert shown.columns[shown.best[0]] == "better"


def test_a_table_too_wide_for_the_line_is_set_in_parts_that_fit(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    names = [f"{letter * 30}_{number}" for number, letter in enumerate("WMmoi0WMmoi0")]
    text = latex.to_latex(tables.displayed(methods({name: [123456.0, 2.0] for name in names})), "Wide.")
    assert text.count(r"\begin{longtable}") > 1
    assert text.count("61,729") == len(names)
    assert overfull_boxes([text], tmp_path) == []
