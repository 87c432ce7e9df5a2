"""Our XBART against other implementations, in the tables that have no published values."""

from typing import Any

import numpy as np
import pandas as pd

from boxbart.report import claims
from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.study import scorecard
from boxbart.study.statistics import estimate
from boxbart.study.wording import phrase

TOLERANCE = 0.1  # The scorecard's, for RMSE.
TABLES = {
    "xbart2019_accuracy": ("2019 Table 3", "2019"),
    "xbart2023_simulation": ("2023 simulation study", "2023"),
    "xbart2023_real": ("2023 real data", "2023"),
}
PEERS = {"authors": "the authors' xbart", "stochtree": "stochtree"}
_VERDICTS = {claims.PASSES: scorecard.AGREES, claims.FAILS: scorecard.DIFFERS}


def _agreement(rows: pd.DataFrame, ours: str, theirs: str) -> dict[str, Any]:
    found = comparison.ratio(rows, ours, theirs)
    outcome = claims.outcome(found, 1 - TOLERANCE, 1 + TOLERANCE)
    ratios = _by_setting(rows, ours, theirs)
    furthest = np.log(ratios).abs().idxmax() if len(ratios) else None
    return {
        "RMSE ratio": found.mean,
        "low": found.low,
        "high": found.high,
        "verdict": _VERDICTS.get(outcome, outcome),
        "settings": len(ratios),
        "ours lower by over 10%": int((ratios < 1 - TOLERANCE).sum()),
        "ours higher by over 10%": int((ratios > 1 + TOLERANCE).sum()),
        "furthest apart": "" if furthest is None else f"{ratios[furthest]:.2f} on {furthest}",
    }


def _by_setting(rows: pd.DataFrame, ours: str, theirs: str) -> pd.Series:
    """The ratio in each setting that both ran, under the setting's name."""
    setting = comparison.setting_of(rows)
    own, other = (rows[rows["method"] == method] for method in (ours, theirs))
    pairs = own.merge(
        other[[*setting, "replicate", "rmse"]], on=[*setting, "replicate"], suffixes=("", "_peer")
    )
    logs = estimate(pairs.assign(log=np.log(pairs["rmse"] / pairs["rmse_peer"])), setting, "log")
    return pd.Series(np.exp(logs["mean"].to_numpy(float)), [_name(row) for _, row in logs.iterrows()])


def _name(setting: pd.Series) -> str:
    if "data" in setting:
        return str(setting["data"])
    return (
        f"{comparison.function_name(setting['function'])}, n = {setting['n']:,}, p = {setting['p']:,}, "
        f"κ = {setting['kappa']:g}, "
        + ", ".join(phrase(key, [setting[key]]) for key in ("predictors", "noise"))
    )


@item("table", "xbart-peers", "", "Do the implementations agree?", list(TABLES), published_only=True)
def agreement(results: Results) -> tuple[pd.DataFrame, str]:
    table = pd.DataFrame(
        {"table": title, "against": name} | _agreement(results[design], f"xbart_{year}", f"{peer}_{year}")
        for design, (title, year) in TABLES.items()
        for peer, name in PEERS.items()
    )
    return table, (
        "Our XBART's RMSE over the other implementation's on the same data, as a geometric mean with its 95% "
        f"interval. They agree if the whole interval is within {TOLERANCE:.0%} of 1, the scorecard's tolerance, and "
        "differ if none of it is. The authors' package gets a standardised y, and keeps τ fixed at the 2023 settings "
        "too. stochtree looks at all variables at the 2019 settings too. Both treat tied values differently from "
        "ours, and most real tables have ties. An implementation that is not installed is not run."
    )
