import io

import pandas as pd
import pytest

from boxbart.report import tables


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
    latex = tables.to_latex(pd.DataFrame({"a_b": [r"\input{x} & 5% $"]}), "κ #1")
    assert r"\input" not in latex
    assert all(part in latex for part in (r"a\_b", r"\&", r"5\%", r"\$", r"\kappa", r"\#1"))
