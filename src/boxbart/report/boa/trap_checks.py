"""The checks of the claims on accuracy and cost, from the runs on trap-5."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from boxbart.report.boa.contrasts import CLOSE_COST, CLOSE_SHARE, Cells, Contrast, difference
from boxbart.report.boa.points import TRAP_SETTING, as_published, penalty_name, rows_of, uncensored
from boxbart.report.boa.scores import TRAP_DESIGNS
from boxbart.report.claims import Check
from boxbart.report.items import Results
from boxbart.study.boa.theory import PERCENT_AT_SIZE

HIGH_INTENSITY, LEVEL_FROM = 7, 10
LOWEST_MSA = 0.1


class Trap(NamedTuple):
    length: int
    selection: str
    pressure: int
    metric: str
    penalty: str

    def __str__(self) -> str:
        symbol = "τ" if self.selection == "truncation" else "s"
        penalty = f", {penalty_name(self.penalty)}" * (self.penalty != "standard")
        return f"{self.metric.upper()}{penalty}, l = {self.length}, {symbol} = {self.pressure}"

    def truncated(self) -> "Trap":
        """Truncation at the same intensity, if Table 1 has one."""
        percent = PERCENT_AT_SIZE.get(self.pressure, 0)
        return self._replace(selection="truncation", pressure=percent, penalty="standard")


def _msa_and_cost(results: Results) -> tuple[Cells, Cells]:
    rows = uncensored(as_published(rows_of(results, TRAP_DESIGNS)))
    return Cells.of(rows, TRAP_SETTING, "msa"), Cells.of(rows, TRAP_SETTING, "evaluations", ratios=True)


def _where(cells: Cells, **wanted: Any) -> list[Trap]:
    traps = [Trap(*key) for key in cells.values]
    return [trap for trap in traps if trap._replace(**wanted) == trap]


def _against(traps: list[Trap], **other: Any) -> dict[str, Contrast]:
    return {str(trap): difference(trap, trap._replace(**other)) for trap in traps}


def _against_truncation(traps: list[Trap]) -> dict[str, Contrast]:
    return {str(trap): difference(trap, trap.truncated()) for trap in traps}


def k2_beats_bic(results: Results) -> Iterator[Check]:
    msa, _ = _msa_and_cost(results)
    contrasts = _against(_where(msa, metric="k2", penalty="standard"), metric="bic")
    yield from msa.check("with the standard penalty, K2's MSA minus BIC's", contrasts, lower=0)


def truncation_beats_tournament(results: Results) -> Iterator[Check]:
    msa, _ = _msa_and_cost(results)
    contrasts = _against_truncation(_where(msa, selection="tournament", penalty="standard"))
    yield from msa.check("at equal intensity, a tournament's MSA minus truncation's", contrasts, upper=0)


def cost_turns_upward(results: Results) -> Iterator[Check]:
    msa, cost = _msa_and_cost(results)
    rises: dict[str, Contrast] = {}
    ends: dict[str, Contrast] = {}
    for metric in ("k2", "bic"):
        curve = _where(cost, length=50, selection="tournament", metric=metric, penalty="standard")
        if len(curve) > 2:
            cheapest = min(curve[:-1], key=lambda trap: cost.values[trap].mean())
            rises[f"{curve[-1]} over s = {cheapest.pressure}"] = difference(curve[-1], cheapest)
            ends[str(curve[-1])] = {curve[-1]: 1}
    yield from cost.check(
        "the ratio of the cost at the largest s to that at the cheapest", rises, lower=CLOSE_COST
    )
    yield from msa.check("MSA at the largest s", ends, LOWEST_MSA - CLOSE_SHARE, LOWEST_MSA + CLOSE_SHARE)


def penalty_of_s_suffices(results: Results) -> Iterator[Check]:
    msa, cost = _msa_and_cost(results)
    heavy = [trap for trap in _where(msa, metric="k2") if trap.penalty in ("s", "s_log2_s")]
    yield from msa.check("with K2 and c ≥ s, MSA", {str(t): {t: 1} for t in heavy}, lower=1 - CLOSE_SHARE)
    # At s = 2 the two penalties are the same.
    steeper = [trap for trap in _where(cost, penalty="s_log2_s") if trap.pressure > 2]
    yield from cost.check(
        "for s > 2, the ratio of the cost with c = s·log₂s to that with the s-penalty",
        _against(steeper, penalty="s"),
        lower=CLOSE_COST,
    )
    large = [trap for trap in _where(cost, penalty="s") if trap.pressure > LEVEL_FROM]
    yield from cost.check(
        f"with the s-penalty, the ratio of the cost at a larger s to that at s = {LEVEL_FROM}",
        _against(large, pressure=LEVEL_FROM),
        1 / CLOSE_COST,
        CLOSE_COST,
    )


def s_penalty_beats_truncation(results: Results) -> Iterator[Check]:
    msa, cost = _msa_and_cost(results)
    scaled = _where(msa, selection="tournament", metric="k2", penalty="s")
    low = [trap for trap in scaled if trap.pressure < HIGH_INTENSITY]
    high = [trap for trap in scaled if trap not in low]
    yield from msa.check(
        "at equal intensity, the s-penalty's MSA minus truncation's", _against_truncation(scaled), lower=0
    )
    what = "the ratio of its cost to truncation's"
    yield from cost.check(f"below s = {HIGH_INTENSITY}, {what}", _against_truncation(low), upper=1)
    yield from cost.check(
        f"from s = {HIGH_INTENSITY} up, {what}", _against_truncation(high), 1 / CLOSE_COST, CLOSE_COST
    )


def bic_loses_accuracy(results: Results) -> Iterator[Check]:
    rows = uncensored(as_published(results["boa_lengths_bic"]))
    msa = Cells.of(rows, TRAP_SETTING, "msa")
    sizes, lengths = (sorted(set(rows[name])) for name in ("pressure", "length"))
    by_size = _against(_where(msa, pressure=sizes[0]), pressure=sizes[-1]) if len(sizes) > 1 else {}
    yield from msa.check("MSA at the smallest s minus that at the largest", by_size, upper=0)
    longest = _where(msa, pressure=sizes[0], length=lengths[-1]) if len(lengths) > 1 else []
    by_length = _against(longest, length=lengths[0]) if longest else {}
    yield from msa.check(
        "at the smallest s, MSA at the largest l minus that at the smallest", by_length, upper=0
    )
