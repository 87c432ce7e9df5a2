"""The BOA paper's eleven claims, and the checks of those that are not about accuracy and cost on trap-5."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from boxbart.report.boa import trap_checks
from boxbart.report.boa.contrasts import CLOSE_SHARE, RULE, Cells, Contrast, difference, slope
from boxbart.report.boa.hierarchy import LEVELS, VARIANT, shares_by_bisection
from boxbart.report.boa.learning import RUN, last_generations, learned_steps
from boxbart.report.boa.onemax import edges_of_runs
from boxbart.report.boa.points import uncensored
from boxbart.report.boa.scores import NEEDS
from boxbart.report.boa.theory import FIGURE_9_SIZES
from boxbart.report.claims import Check, Claim, conclusion, judge
from boxbart.report.items import Results, item
from boxbart.study.boa import theory
from boxbart.study.statistics import Interval, exponent


def _spurious_late_and_small(results: Results) -> Iterator[Check]:
    steps, model = learned_steps(results["boa_gains"]), ["metric", "replicate", *RUN, "generation"]
    correct, spurious = (
        steps[steps["correct"] == kind].groupby(model)[["step", "gain"]].median() for kind in (True, False)
    )
    models = pd.DataFrame(
        {"lag": spurious["step"] - correct["step"], "gain": spurious["gain"] / correct["gain"]}
    )
    lag, gain = (Cells.of(models.reset_index(), ["metric"], name, name == "gain") for name in ("lag", "gain"))
    metrics = {key[0].upper(): {key: 1} for key in lag.values}
    yield from lag.check(
        "the number of steps by which a model's spurious edges follow its correct ones (in medians)",
        metrics,
        lower=0,
    )
    yield from gain.check(
        "the ratio of a spurious edge's gain to a correct one's (in medians)", metrics, upper=1
    )


def _gain_falls_in_stages(results: Results) -> Iterator[Check]:
    links = last_generations(learned_steps(results["boa_stages"])).dropna(subset="stage")
    stages = links.groupby(["k", "replicate", *RUN, "stage"], as_index=False)["gain"].median()
    last = stages.drop_duplicates(RUN, keep="last")
    excess = Cells.of(last.assign(excess=last["stage"] - (last["k"] - 1)), ["k"], "excess")
    orders = {f"k = {k:.0f}": {(k,): 1} for (k,) in excess.values}
    yield from excess.check("the number of stages in a run's last model, minus k − 1,", orders, -0.5, 0.5)
    # The stages of one run are not independent, so its mean fall is taken first.
    falls = stages.assign(fall=stages["gain"] / stages.groupby(RUN)["gain"].shift())
    yield from Cells.of(falls, ["k"], "fall", ratios=True).check(
        "the ratio of a stage's median gain to that of the stage before", orders, upper=1
    )


def _gain_nearly_linear(results: Results) -> Iterator[Check]:
    for name, gain in (
        ("the paper's approximate formula (Eq 26)", theory.approximate_overfitting_gain),
        ("its exact formula (Eq 23)", theory.overfitting_gain),
    ):
        power, _ = exponent(FIGURE_9_SIZES, gain(FIGURE_9_SIZES))
        found = Interval(power, power, power)
        evidence = (
            f"over Figure 9's range, the exponent of s in {name} is {power:.2f}, {conclusion(found, 1, 1.5)}"
        )
        yield Check.between(found, 1, 1.5, evidence)


def _onemax(results: Results) -> Iterator[Check]:
    rows, by = uncensored(results["boa_onemax"]), ["penalty", "pressure"]
    bisection = [*by, "replicate", "unit"]
    curves = edges_of_runs(rows).groupby([*bisection, "generation"])["edges"].mean()
    peaks = Cells.of(curves.groupby(bisection).max().reset_index(), by, "edges")
    yield from peaks.check(
        "the peak number of edges with the s-penalty, minus half of that with the standard penalty,",
        {f"s = {s}": {("s", s): 1, ("standard", s): -0.5} for _, s in peaks.values},
        upper=0,
    )
    # The exponents are slopes of the logarithms, and not ratios.
    sizes = Cells(Cells.of(rows, by, "population", ratios=True).values, ratios=False)
    scaled, standard = ([key for key in sizes.values if key[0] == c] for c in ("s", "standard"))
    yield from sizes.check(
        "the exponent with which the s-penalty's population grows in s", _growth(scaled), 0.5, 1.5
    )
    capped = results["boa_onemax"].query("censored and penalty == 'standard'").nsmallest(1, "pressure")
    cap = "".join(
        f" (which passes its cap of {row.max_population:,} at s = {row.pressure})"
        for row in capped.itertuples()
    )
    yield from sizes.check(
        f"that exponent for the standard penalty's population{cap}", _growth(standard), lower=1.5
    )
    steepening = {
        span: pd.Series(_exponent(standard[-2:]))
        .sub(pd.Series(_exponent(standard[:2])), fill_value=0)
        .to_dict()
        for span in _growth(standard)
    }
    yield from sizes.check(
        "the rise of that exponent from the first two sizes to the last two", steepening, lower=0
    )


def _exponent(cells: list[tuple[str, int]]) -> Contrast:
    return slope({cell: np.log(cell[1]) for cell in cells})


def _growth(cells: list[tuple[str, int]]) -> dict[str, Contrast]:
    return {f"s = {cells[0][1]} to {cells[-1][1]}": _exponent(cells)} if len(cells) > 2 else {}


def _hierarchy(results: Results) -> Iterator[Check]:
    shares = shares_by_bisection(uncensored(results["boa_hierarchy"]))
    triples, nines, across = LEVELS
    levels = {level: Cells.of(shares, VARIANT, level) for level in LEVELS}
    scaled = {f"s = {key[1]}": key for key in levels[triples].values if key[::2] == ("tournament", "s")}
    for inner, outer in ((triples, nines), (nines, across)):
        yield from Cells.of(shares.assign(gap=shares[inner] - shares[outer]), VARIANT, "gap").check(
            f"with the s-penalty, the share of runs that link a pair {inner} minus that {outer}",
            {name: {key: 1} for name, key in scaled.items()},
            lower=0,
        )
    standard = {name: difference(key, ("tournament", key[1], "standard")) for name, key in scaled.items()}
    truncation = {
        name: difference(("truncation", theory.PERCENT_AT_SIZE.get(key[1]), "standard"), key)
        for name, key in scaled.items()
    }
    for level, cells in levels.items():
        bounds = (-np.inf, 0) if level == across else (-CLOSE_SHARE, np.inf)
        yield from cells.check(
            f"the change in links {level}, from the standard penalty to the s-penalty,", standard, *bounds
        )
    for level, cells in levels.items():
        lower = 0 if level == across else -CLOSE_SHARE
        yield from cells.check(
            f"the change in links {level}, from the s-penalty to truncation,", truncation, lower, CLOSE_SHARE
        )


_CHECKS = {
    "K2 learns more accurate models than BIC.": trap_checks.k2_beats_bic,
    "With the standard penalty, truncation learns more accurate models than tournaments.": (
        trap_checks.truncation_beats_tournament
    ),
    "Spurious edges come late in learning, with small gains.": _spurious_late_and_small,
    "The gain falls in k − 1 stages.": _gain_falls_in_stages,
    "With the standard penalty, cost turns upward as MSA nears 0.1.": trap_checks.cost_turns_upward,
    "The overfitting gain grows between linearly and quadratically in s, nearer linearly.": _gain_nearly_linear,
    "c ≥ s takes MSA close to 1, s·log₂s costs too much, and with the s-penalty the cost levels off.": (
        trap_checks.penalty_of_s_suffices
    ),
    "The s-penalty beats truncation in accuracy and in cost, and the costs meet at high intensity.": (
        trap_checks.s_penalty_beats_truncation
    ),
    "BIC with the s-penalty loses accuracy at small s and large l.": trap_checks.bic_loses_accuracy,
    "On onemax the s-penalty removes most edges, and n grows linearly in s instead of exponentially.": _onemax,
    "On the hierarchical trap the s-penalty shows the structure more clearly, and truncation is marginally worse.": (
        _hierarchy
    ),
}
CLAIMS = tuple(Claim(statement, checks, "boa") for statement, checks in _CHECKS.items())


@item(
    "claims", "boa-claims", "", "The BOA paper's claims", [*NEEDS, "boa_gains", "boa_stages", "boa_hierarchy"]
)
def claims(results: Results) -> tuple[pd.DataFrame, str]:
    return (
        judge(CLAIMS, results),
        f"{RULE} The paper shows no data for n in claim 10, or for truncation in claim 11. "
        "There, links are counted as the share of runs that link a pair of bits.",
    )
