"""The design tables, rendered from the code and the presets that the runs used."""

import inspect
import json

import pandas as pd

from boxbart.report.items import Results, item
from boxbart.report.xbart.comparison import SIMULATED, described, function_name
from boxbart.study.xbart.simulation import FUNCTIONS

PAPERS_FUNCTIONS = ("linear", "single_index", "trig_poly", "max")


@item("table", "xbart2019-functions", "", "The true functions")
def functions(results: Results) -> tuple[pd.DataFrame, str]:
    def body(name: str) -> str:
        lines = inspect.getsource(FUNCTIONS[name]).splitlines()[1:]
        return "; ".join(line.strip().removeprefix("return ") for line in lines)

    table = pd.DataFrame([(function_name(name), body(name)) for name in PAPERS_FUNCTIONS])
    caption = (
        "The NumPy source that generates the data. The matrix x has a column per predictor, counted from 0."
    )
    return table.set_axis(["function", "f(x)"], axis=1), caption


@item(
    "table",
    "xbart2019-tuning-grid",
    "",
    "Settings and tuning grids",
    ["xbart2019_accuracy"],
    shows=[*SIMULATED, "method", "changes"],
)
def tuning_grid(results: Results) -> tuple[pd.DataFrame, str]:
    def listed(settings: str) -> str:
        return "; ".join(f"{name} = {value}" for name, value in json.loads(settings).items())

    presets = described(results["xbart2019_accuracy"]).drop_duplicates(["label", "parameters"])
    table = pd.DataFrame(
        {
            "method": presets["label"],
            "parameters": presets["parameters"].map(listed).replace("", "the defaults"),
            "grid": presets["grid"].map(listed),
        }
    )
    return table, (
        "As the runs recorded them. A method with folds validates on that many fifths of the training rows, and is "
        "refitted on all of them at its best grid point. A booster stops when patience rounds bring no gain. "
        "The test rows play no part in any choice."
    )
