"""Drawings of structure: the ideal network, a block's stages and the hierarchical trap."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.learning import first_run
from boxbart.report.boa.points import conditions
from boxbart.report.items import Results, item

CORRECT, SPURIOUS, FADED = style.colour(0), style.colour(1), "0.75"


@item(
    "figure",
    "boa-fig2",
    "Figure 2",
    "The ideal network, and a learned one",
    ["boa_stages"],
    shows=["k", "length"],
)
def networks(results: Results) -> tuple[Figure, str]:
    """Of the paper's problems, the one of the lowest order."""
    rows = results.as_published()["boa_stages"]
    rows = (rows if len(rows) else results["boa_stages"]).sort_values(["k", "length"], kind="stable")
    run, cell = first_run(rows), (rows if first_run(rows).empty else first_run(rows)).iloc[:1]
    edges = run[(run["generation"] == run["generation"].max()) & run["new_edge"]]
    trap, length = cell["problem"].item() == "trap", int(cell["length"].item())
    k = int(cell["k"].item()) if trap else 1
    blocks = np.arange(length).reshape(-1, k)
    places = np.concatenate([centre + 0.19 * _ring(k) for centre in _ring(len(blocks))])
    figure, (ideal, learned) = style.panels(1, 2, height=3.4)
    cliques = [(i, j, CORRECT) for block in blocks for i, j in combinations(block, 2)]
    _draw_network(ideal, places, cliques, "ideal")
    ideal.set_visible(trap)
    coloured = [(int(e.parent), int(e.child), CORRECT if e.correct else SPURIOUS) for e in edges.itertuples()]
    _draw_network(learned, places, coloured, "learned, in the last generation" if len(run) else "censored")
    for label, colour in (("correct", CORRECT), ("spurious", SPURIOUS)):
        learned.plot([], [], color=colour, label=label)
    style.shared_legend(figure)
    correct = int(edges["correct"].sum())
    return figure, (
        f"On {conditions(cell)}, one run learned {correct} correct edges and {len(edges) - correct} spurious ones."
        + f" The ideal network has a clique for each of the {len(blocks)} blocks, {len(cliques)} edges in all."
        * trap
    )


@item("figure", "boa-fig4", "Figure 4", "The learning stages of one block")
def stages(results: Results) -> tuple[Figure, str]:
    k = 5
    figure, all_axes = style.panels(1, k - 1, height=1.9)
    for stage, axes in enumerate(all_axes):
        edges = [(i, j, CORRECT if i == stage else FADED) for i, j in combinations(range(k), 2) if i <= stage]
        added = k - 1 - stage
        _draw_network(axes, _ring(k), edges, f"stage {stage + 1}: {added} edge{'s' * (added > 1)}")
    return (
        figure,
        f"A schematic for k = {k}. In stage j, each variable that can takes its j-th parent (in colour).",
    )


@item("figure", "boa-fig15", "Figure 15", "The hierarchical trap")
def hierarchical_trap(results: Results) -> tuple[Figure, str]:
    figure, (tree, mapping, contributions) = style.panels(1, 3, height=2.2, width_ratios=(2, 1, 1.5))
    level = np.arange(27.0)
    for height in range(4):
        tree.plot(level, [height] * len(level), "o", color=CORRECT, zorder=3)
        if len(level) > 1:
            parents = level.reshape(-1, 3).mean(axis=1)
            tree.plot([level, parents.repeat(3)], [height, height + 1], color=FADED)
            level = parents
    tree.set(title="structure")
    mapping.text(0.5, 0.5, "000 → 0\n\n111 → 1\n\nelse → null", ha="center", va="center")
    mapping.set(title="mapping to the next level")
    for axes in (tree, mapping):
        axes.set_axis_off()
    contributions.plot([1, 0.5, 0, 1], label="lower levels", **style.series_style(0))
    contributions.plot([0.9, 0.45, 0, 1], label="top level", linestyle="--", **style.series_style(1))
    contributions.set(title="contribution of a triple", xlabel="ones", xticks=range(4), ylim=(-0.05, 1.4))
    contributions.legend(loc="upper center")
    return figure, "27 bits in a ternary tree. A triple with a null scores 0, and level h has weight 3^h."


def _ring(count: int) -> np.ndarray:
    angles = np.pi / 2 - 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _draw_network(axes: Axes, places: np.ndarray, edges: Iterable[tuple[Any, Any, str]], title: str) -> None:
    for parent, child, colour in edges:
        arrow = {
            "arrowstyle": "-|>",
            "color": colour,
            "linewidth": style.line_width(0.65),
            "mutation_scale": 6,
        }
        axes.annotate("", places[child], places[parent], arrowprops=arrow)
    axes.plot(*places.T, "o", color=style.ink(), zorder=4)
    axes.set(title=title, aspect="equal")
    axes.set_axis_off()
