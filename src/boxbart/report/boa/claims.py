"""The BOA paper's eleven claims. Each check's evidence states its own threshold."""

import numpy as np
import pandas as pd

from boxbart.report.boa.hierarchy import LEVELS, shares_by_level
from boxbart.report.boa.learning import RUN, last_generations, learned_steps
from boxbart.report.boa.onemax import peak_edges
from boxbart.report.boa.points import TRAP_SETTING, means, points, rows_of
from boxbart.report.boa.scores import NEEDS, TRAP_DESIGNS
from boxbart.report.boa.theory import FIGURE_9_SIZES
from boxbart.report.claims import Check, Claim, judge
from boxbart.report.items import Results, item
from boxbart.study.boa import theory
from boxbart.study.statistics import exponent

# The scorecard's tolerances also say what "close" means in a claim.
CLOSE_MSA, CLOSE_COST = 0.03, 1.25
MOST = 0.9
SIZE_AT_PERCENT = {percent: size for size, percent in theory.PERCENT_AT_SIZE.items()}


def _everywhere(holds: pd.Series, what: str, share: float = 1) -> Check:
    """A check on each of several comparisons, of which `share` must pass."""
    if holds.empty:
        return Check(None, what)
    needed = f" ({share:.0%} needed)" if share < 1 else ""
    return Check(holds.mean() >= share, f"{what} in {holds.sum()} of {len(holds)} comparisons{needed}")


def _curve(results: Results, quantity: str, where: str, index: tuple[str, ...] = ("pressure",)) -> pd.Series:
    """Means of the trap cells that match. Truncation is indexed by the tournament size of equal intensity."""
    rows = rows_of(results, TRAP_DESIGNS).query(where)
    sizes = rows["pressure"].where(rows["selection"] != "truncation", rows["pressure"].map(SIZE_AT_PERCENT))
    return means(rows.assign(pressure=sizes).dropna(subset="pressure"), quantity, index)


def _k2_beats_bic(results: Results) -> list[Check]:
    setting = tuple(name for name in TRAP_SETTING if name != "metric")
    k2, bic = (
        _curve(results, "msa", f"penalty == 'standard' and metric == '{m}'", setting) for m in ("k2", "bic")
    )
    return [_everywhere((k2 - bic).dropna() > 0, "with the standard penalty, K2 has the higher MSA")]


def _truncation_beats_tournament(results: Results) -> list[Check]:
    truncation, tournament = (
        _curve(
            results,
            "msa",
            f"penalty == 'standard' and selection == '{name}'",
            ("length", "metric", "pressure"),
        )
        for name in ("truncation", "tournament")
    )
    return [
        _everywhere(
            (truncation - tournament).dropna() > 0, "at equal intensity, truncation has the higher MSA"
        )
    ]


def _spurious_late_and_small(results: Results) -> list[Check]:
    steps = learned_steps(results["boa_gains"])
    model = [*RUN, "generation"]
    correct, spurious = (
        steps[steps["correct"] == kind].groupby(model)[["step", "gain"]].median() for kind in (True, False)
    )
    excess = (spurious - correct).dropna()
    return [
        _everywhere(
            excess["step"] > 0, "a model's median spurious step comes after its median correct one", MOST
        ),
        _everywhere(excess["gain"] < 0, "it has the smaller gain", MOST),
    ]


def _gain_falls_in_stages(results: Results) -> list[Check]:
    links = last_generations(learned_steps(results["boa_stages"])).dropna(subset="stage")
    stages = links.groupby([*RUN, "k", "stage"])["gain"].median().reset_index()
    per_run = stages.groupby(RUN)
    return [
        _everywhere(
            per_run["stage"].max() == per_run["k"].first() - 1, "a run's last model has k − 1 stages", MOST
        ),
        _everywhere(
            per_run["gain"].diff().dropna() < 0, "a stage's median gain is below that of the one before", MOST
        ),
    ]


def _cost_turns_upward(results: Results) -> list[Check]:
    checks = []
    for metric in ("k2", "bic"):
        where = f"selection == 'tournament' and penalty == 'standard' and metric == '{metric}'"
        cost, msa = (_curve(results, quantity, where) for quantity in ("evaluations", "msa"))
        if len(cost) < 3:
            checks.append(Check(None, metric.upper()))
            continue
        cheapest, largest = cost.idxmin(), cost.index.max()
        rise = cost[largest] / cost[cheapest]
        evidence = (
            f"with {metric.upper()}, cost is lowest at s = {cheapest:.0f} (MSA {msa[cheapest]:.2f}) and "
            f"{rise:.1f} times that at s = {largest:.0f} (MSA {msa[largest]:.2f})"
        )
        checks.append(Check(rise > CLOSE_COST and abs(msa[largest] - 0.1) <= CLOSE_MSA, evidence))
    return checks


def _gain_nearly_linear(results: Results) -> list[Check]:
    checks = []
    for name, gain in (
        ("the paper's Eq 26", theory.approximate_overfitting_gain),
        ("Eq 23, which Eq 26 is to approximate,", theory.overfitting_gain),
    ):
        power, _ = exponent(FIGURE_9_SIZES, gain(FIGURE_9_SIZES))
        checks.append(Check(1 <= power < 1.5, f"{name} grows as s^{power:.2f} over Figure 9's range"))
    return checks


def _penalty_of_s_suffices(results: Results) -> list[Check]:
    by_metric = ("metric", "length", "pressure")
    msa = _curve(results, "msa", "metric == 'k2' and penalty in ('s', 's_log2_s')", ("penalty", *by_metric))
    linear, steeper = (
        _curve(results, "evaluations", f"penalty == '{c}' and pressure > 2", by_metric)
        for c in ("s", "s_log2_s")
    )
    plateau = _curve(results, "evaluations", "penalty == 's' and pressure >= 10", by_metric).groupby(
        ["metric", "length"]
    )
    spread = (plateau.max() / plateau.min())[plateau.size() > 1]
    return [
        _everywhere(msa >= 1 - CLOSE_MSA, f"with K2 and c ≥ s, MSA is at least {1 - CLOSE_MSA}"),
        _everywhere(
            (steeper / linear).dropna() > CLOSE_COST,
            f"for s > 2, s·log₂s costs over {CLOSE_COST} times what s does",
        ),
        _everywhere(
            spread <= CLOSE_COST,
            f"with c = s, cost varies by at most a factor of {CLOSE_COST} from s = 10 up",
            MOST,
        ),
    ]


def _s_penalty_beats_truncation(results: Results) -> list[Check]:
    def ratio(quantity: str) -> pd.Series:
        tournament, truncation = (
            _curve(results, quantity, f"metric == 'k2' and {scheme}", ("pressure", "length"))
            for scheme in ("penalty == 's'", "selection == 'truncation'")
        )
        return (tournament / truncation).dropna()

    cost = ratio("evaluations")
    high = cost.index.get_level_values("pressure") > 5
    at_high = np.exp(np.log(cost[high]).mean())
    meeting = (
        f"above s = 5 it needs {at_high:.2f} times truncation's evaluations on average ({CLOSE_COST} allowed)"
    )
    return [
        _everywhere(ratio("msa") > 1, "at equal intensity, the s-penalty has the higher MSA"),
        _everywhere(cost[~high] < 1, "up to s = 5 it needs fewer evaluations", MOST),
        Check(1 / CLOSE_COST <= at_high <= CLOSE_COST, meeting)
        if high.any()
        else Check(None, "costs above s = 5"),
    ]


def _bic_loses_accuracy(results: Results) -> list[Check]:
    msa = means(results["boa_lengths_bic"], "msa", ("pressure", "length")).unstack()
    if min(msa.shape) < 2:
        return [Check(None, "this needs two tournament sizes and two lengths")]
    small, (short, long) = msa.iloc[0], msa.columns[[0, -1]]
    return [
        _everywhere(small < msa.iloc[-1], f"MSA is lower at s = {msa.index[0]} than at s = {msa.index[-1]}"),
        Check(
            small[long] < small[short],
            f"at s = {small.name}, MSA goes from {small[short]:.3f} at l = {short} to {small[long]:.3f} at l = {long}",
        ),
    ]


def _onemax(results: Results) -> list[Check]:
    rows = results["boa_onemax"]
    peaks = peak_edges(rows).set_index(["length", "pressure"])
    scaled, standard = (peaks.loc[peaks["penalty"] == penalty, "mean"] for penalty in ("s", "standard"))
    checks = [
        _everywhere(
            (scaled / standard).dropna() < 0.5, "the s-penalty removes over half of the edges at the peak"
        )
    ]
    sizes = points(rows, "population")
    return checks + [
        _population_growth(sizes[sizes["penalty"] == penalty], penalty) for penalty in ("s", "standard")
    ]


def _population_growth(sizes: pd.DataFrame, penalty: str) -> Check:
    name = "the s-penalty" if penalty == "s" else "the standard penalty"
    s, n = sizes[["pressure", "mean"]].dropna().to_numpy(float).T
    if len(s) < 3:
        return Check(None, f"the growth of n with {name}")
    evidence = f"with {name}, n goes from {n[0]:,.0f} at s = {s[0]:.0f} to {n[-1]:,.0f} at s = {s[-1]:.0f}"
    for capped in sizes[sizes["censored"]].head(1).itertuples():
        evidence += f" and passes the cap of {capped.max_population:,} at s = {capped.pressure}"
    if penalty == "s":
        power, margin = exponent(s, n)
        return Check(
            0.5 < power < 1.5, f"{evidence}, as s to the power {power:.2f} ± {margin:.2f} (0.5 to 1.5 needed)"
        )
    line, curve = (np.corrcoef(s, values)[0, 1] ** 2 for values in (n, np.log(n)))
    return Check(curve > line, f"{evidence} (R² {curve:.3f} for an exponential, {line:.3f} for a line)")


def _hierarchy(results: Results) -> list[Check]:
    shares = shares_by_level(results["boa_hierarchy"]).dropna()

    def variant(selection: str, penalty: str) -> pd.DataFrame:
        sizes = {
            SIZE_AT_PERCENT.get(key[1]) if selection == "truncation" else key[1]: row
            for key, row in shares.iterrows()
            if (key[0], key[2]) == (selection, penalty)
        }
        return pd.DataFrame.from_dict(sizes, orient="index", columns=shares.columns)

    scaled, standard, truncation = (
        variant("tournament", "s"),
        variant("tournament", "standard"),
        variant("truncation", "standard"),
    )
    triples, nines, across = (scaled[level] for level in LEVELS)
    gap = (scaled["clarity"] - truncation["clarity"]).dropna()
    gaps = ", ".join(f"{value:+.3f}" for value in gap)
    return [
        _everywhere(
            (triples > nines) & (nines > across),
            "with the s-penalty, links thin out from triples to nines to the rest",
        ),
        _everywhere(
            (scaled["clarity"] - standard["clarity"]).dropna() > 0,
            "a larger share of its edges lies inside the blocks of nine than with the standard penalty",
        ),
        _everywhere(
            gap.between(0, 0.1), f"its lead over truncation in that share ({gaps}) is between 0 and 0.1"
        ),
    ]


CLAIMS = (
    Claim("K2 learns more accurate models than BIC.", _k2_beats_bic),
    Claim(
        "With the standard penalty, truncation learns more accurate models than tournaments.",
        _truncation_beats_tournament,
    ),
    Claim("Spurious edges come late in learning, with small gains.", _spurious_late_and_small),
    Claim("The gain falls in k − 1 stages.", _gain_falls_in_stages),
    Claim("With the standard penalty, cost turns upward as MSA nears 0.1.", _cost_turns_upward),
    Claim(
        "The overfitting gain grows between linearly and quadratically in s, nearer linearly.",
        _gain_nearly_linear,
    ),
    Claim(
        "c ≥ s takes MSA close to 1, s·log₂s costs too much, and with c = s the cost levels off.",
        _penalty_of_s_suffices,
    ),
    Claim(
        "The s-penalty beats truncation in accuracy and in cost, and the costs meet at high intensity.",
        _s_penalty_beats_truncation,
    ),
    Claim("BIC with the s-penalty loses accuracy at small s and large l.", _bic_loses_accuracy),
    Claim(
        "On onemax the s-penalty removes most edges, and n grows linearly in s instead of exponentially.",
        _onemax,
    ),
    Claim(
        "On the hierarchical trap the s-penalty shows the structure more clearly, and truncation is marginally worse.",
        _hierarchy,
    ),
)


@item(
    "claims", "boa-claims", "", "The BOA paper's claims", [*NEEDS, "boa_gains", "boa_stages", "boa_hierarchy"]
)
def claims(results: Results) -> tuple[pd.DataFrame, str]:
    caption = "The paper shows no data for n in claim 10, or for truncation in claim 11."
    return judge(CLAIMS, results), caption
