"""The gain at each learning step: Figures 3 and 5."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import conditions, problem_name
from boxbart.report.items import Results, item

RUN = ["unit", "run"]
_FIGURE_3 = "problem == 'trap' and k == 5 and length == 50 and pressure == 2 and penalty == 'standard'"


def learned_steps(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that are steps: a censored bisection has none."""
    return rows.dropna(subset="step").astype({"correct": bool, "new_edge": bool, "generation": int})


def first_run(rows: pd.DataFrame) -> pd.DataFrame:
    steps = learned_steps(rows)
    return steps[steps["unit"].isin(steps["unit"][:1])]


def last_generations(steps: pd.DataFrame) -> pd.DataFrame:
    """Each run's last model, with the `stage` of each correct new edge: which parent of its child it is."""
    last = steps[steps["generation"] == steps.groupby(RUN)["generation"].transform("max")]
    links = last[last["new_edge"] & last["correct"]]
    return last.assign(stage=links.groupby([*RUN, "child"]).cumcount() + 1)


@item(
    "figure",
    "boa-fig3",
    "Figure 3",
    "The gain of each learning step",
    ["boa_gains"],
    ["boa_gain_peaks"],
    shows=["metric"],
)
def gains(results: Results) -> tuple[Figure, str]:
    every, papers = results["boa_gains"], results.as_published()["boa_gains"].query(_FIGURE_3)
    by_metric = every.groupby("metric", sort=False)
    peaks = results.published("boa_gain_peaks").set_index(["metric", "moment"])["peak_gain"]
    figure, all_axes = style.panels(len(by_metric), 3, height=2.1)
    for row, (metric, rows) in zip(all_axes.reshape(-1, 3), by_metric, strict=True):
        run = first_run(rows)
        last = run["generation"].max()
        for axes, (moment, generation) in zip(
            row, {"first": 1, "middle": (last + 1) // 2, "last": last}.items(), strict=True
        ):
            _plot_steps(axes, run[run["generation"] == generation])
            if (papers["metric"] == metric).any():
                axes.axhline(peaks[metric, moment], label="published peak", **style.GUIDE)
            axes.set(title=f"{str(metric).upper()}, {f'generation {generation}' if len(run) else 'censored'}")
    _finish(figure)
    return figure, (
        f"On {conditions(every, but=['metric'])}. The first, a middle and the last generation of one run, with the "
        "smallest population that the bisection found. The gain is net of the penalty, on a logarithmic axis."
    )


@item(
    "figure",
    "boa-fig5",
    "Figure 5",
    "The stages of learning in the last generation",
    ["boa_stages"],
    shows=["k", "length"],
)
def staged_gains(results: Results) -> tuple[Figure, str]:
    every = results["boa_stages"]
    problems, traps = (
        every.groupby(["k", "length"], sort=False, dropna=False),
        every["problem"].iloc[0] == "trap",
    )
    figure, all_axes = style.panels(1, len(problems))
    for axes, ((k, length), rows) in zip(all_axes, problems, strict=True):
        steps = last_generations(first_run(rows))
        _plot_steps(axes, steps)
        if traps:
            for end in length // k * np.cumsum(np.arange(k - 1, 0, -1)):
                axes.axvline(steps["step"].min() + end - 0.5, label="end of an ideal stage", **style.GUIDE)
        name = problem_name(rows["problem"].iloc[0], k, length)
        axes.set(title=f"k = {k:.0f}, m = {length // k:.0f}" if traps else style.literal(name))
    _finish(figure)
    stages = " On a trap, ideal stage j adds k − j edges to each of the m blocks." * traps
    return figure, f"As Figure 3, with {conditions(every, but=['problem'])}.{stages}"


def _plot_steps(axes: Axes, steps: pd.DataFrame) -> None:
    for correct, label, marker, colour in ((True, "correct", ".", 0), (False, "spurious", "x", 1)):
        chosen = steps[steps["correct"] == correct]
        axes.plot(
            chosen["step"],
            chosen["gain"],
            marker=marker,
            linestyle="none",
            color=style.colour(colour),
            markeredgewidth=style.line_width(0.55),
            label=label,
        )
    style.log_axis(axes.yaxis, steps=(1,))


def _finish(figure: Figure) -> None:
    figure.supxlabel("learning step")
    figure.supylabel("gain (bits)")
    style.shared_legend(figure)
