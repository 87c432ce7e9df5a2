"""Our own speed under other conditions, and against what the processor can do."""

import pandas as pd

from boxbart.report.benchmarks.means import OURS, duration, means, measured, times, where
from boxbart.report.items import Results, item

PROCESSORS = ["bench_processors_trees", "bench_processors_search"]
INPUTS = ["bench_inputs_trees", "bench_inputs_search"]
_WORKS = {"fit": "XBART fit", "iteration": "BART iteration", "generation": "BOA generation"}
_LOOPS = {"popcount": "popcounts of 64-bit words", "histogram": "histogram updates"}


@item(
    "table",
    "benchmarks-processors",
    "Portability",
    "Speed when compiled for older processors",
    PROCESSORS,
    shows=["work", "processor"],
    apart=["work"],
)
def processors(results: Results) -> tuple[pd.DataFrame, str]:
    return _against(measured(results, *PROCESSORS), "processor", "native"), (
        "The same machine, with numba held to a named processor. haswell has AVX2 but not AVX-512, and is run only "
        "on x86; generic has only what every processor of the architecture has."
    )


@item(
    "table",
    "benchmarks-inputs",
    "Inputs",
    "Speed with data frames and Python fitness functions",
    INPUTS,
    shows=["work", "given_as"],
    apart=["work"],
)
def inputs(results: Results) -> tuple[pd.DataFrame, str]:
    return _against(measured(results, *INPUTS), "given_as", "plain"), (
        "Plain is an array for XBART and the built-in trap for BOA. Categories: every third column is cut into ten "
        "named levels. Missing: a tenth of all values is blank. Batch and single: the trap in numpy, for a whole "
        "population or for one string at a time."
    )


def _against(rows: pd.DataFrame, setting: str, usual: str) -> pd.DataFrame:
    seconds = means(rows, ["work", setting], "seconds")
    lines = [
        (
            _WORKS.get(work, work),
            level,
            duration(value),
            times(value / seconds.get((work, usual), float("nan"))),
        )
        for (work, level), value in seconds.items()
    ]
    return pd.DataFrame(lines, columns=["work", setting.replace("_", " "), "time", f"over {usual}"])


@item(
    "table",
    "benchmarks-loops",
    "Hot loops",
    "The hot loops against bare ones",
    ["bench_loops"],
    shows=["entrant", "work", "rows"],
)
def loops(results: Results) -> tuple[pd.DataFrame, str]:
    rows = measured(results, "bench_loops")
    rows["rate"] = rows["operations"] / rows["seconds"] / 1e9
    bare = where(rows, entrant="bare")
    limits = means(bare[bare["rows"] == bare["rows"].min()], ["work"], "rate").reindex(_LOOPS)
    lines = [
        (_LOOPS[work], size, rate, limits[work], f"{rate / limits[work]:.0%}")
        for (work, size), rate in means(where(rows, entrant=OURS), ["work", "rows"], "rate").items()
    ]
    return pd.DataFrame(lines, columns=["loop", "rows", "billions a second", "bare loop", "share"]), (
        "Our loops are BOA's count of a leaf over 64 variables, and XBART's tally of a node that holds a random "
        "quarter of the rows over 32 variables. A bare loop does the operation alone, on data in the nearest cache."
    )
