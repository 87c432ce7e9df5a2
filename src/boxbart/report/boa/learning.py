"""The gain at each learning step: Figures 3 and 5."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.items import Results, item

RUN = ["unit", "run"]


def learned_steps(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that are steps: a censored bisection has none."""
    return rows.dropna(subset="step").astype({"correct": bool, "new_edge": bool, "generation": int})


def first_run(rows: pd.DataFrame) -> pd.DataFrame:
    steps = learned_steps(rows)
    return steps[steps["unit"] == steps["unit"].iloc[0]]


def last_generations(steps: pd.DataFrame) -> pd.DataFrame:
    """Each run's last model, with the `stage` of each correct new edge: which parent of its child it is."""
    last = steps[steps["generation"] == steps.groupby(RUN)["generation"].transform("max")]
    links = last[last["new_edge"] & last["correct"]]
    return last.assign(stage=links.groupby([*RUN, "child"]).cumcount() + 1)


@item("figure", "boa-fig3", "Figure 3", "The gain of each learning step", ["boa_gains"], ["boa_gain_peaks"])
def gains(results: Results) -> tuple[Figure, str]:
    by_metric = results["boa_gains"].groupby("metric", sort=False)
    peaks = results.published("boa_gain_peaks").set_index(["metric", "moment"])["peak_gain"]
    figure, all_axes = style.panels(len(by_metric), 3, height=2.1)
    for row, (metric, rows) in zip(all_axes.reshape(-1, 3), by_metric, strict=True):
        run = first_run(rows)
        last = run["generation"].max()
        for axes, (moment, generation) in zip(
            row, {"first": 1, "middle": (last + 1) // 2, "last": last}.items(), strict=True
        ):
            _plot_steps(axes, run[run["generation"] == generation])
            axes.axhline(peaks[metric, moment], label="published peak", **style.GUIDE)
            axes.set(title=f"{str(metric).upper()}, generation {generation}")
    _finish(figure)
    return figure, (
        "The first, a middle and the last generation of one run on trap-5, with s = 2 and the smallest population "
        "that the bisection found. The gain is net of the penalty, on a logarithmic axis."
    )


@item("figure", "boa-fig5", "Figure 5", "The stages of learning in the last generation", ["boa_stages"])
def staged_gains(results: Results) -> tuple[Figure, str]:
    problems = results["boa_stages"].groupby(["k", "length"], sort=False)
    figure, all_axes = style.panels(1, len(problems))
    for axes, ((k, length), rows) in zip(all_axes, problems, strict=True):
        steps = last_generations(first_run(rows))
        _plot_steps(axes, steps)
        blocks = length // k
        for stage in range(1, k):
            end = blocks * sum(range(k - stage, k))
            axes.axvline(steps["step"].min() + end - 0.5, label="end of an ideal stage", **style.GUIDE)
        axes.set(title=f"k = {k}, m = {blocks}")
    _finish(figure)
    return figure, "As Figure 3, with K2. Ideal stage j adds k − j edges to each of the m blocks."


def _plot_steps(axes: Axes, steps: pd.DataFrame) -> None:
    for correct, label, marker, colour in ((True, "correct", ".", 0), (False, "spurious", "x", 1)):
        chosen = steps[steps["correct"] == correct]
        axes.plot(
            chosen["step"],
            chosen["gain"],
            marker,
            color=style.COLOURS[colour],
            markeredgewidth=0.6,
            label=label,
        )
    style.log_axis(axes.yaxis, steps=(1,))


def _finish(figure: Figure) -> None:
    figure.supxlabel("learning step")
    figure.supylabel("gain (bits)")
    style.shared_legend(figure)
