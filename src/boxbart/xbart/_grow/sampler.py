"""The XBART sampler: set up the state, sweep, redraw τ, and keep the forests after burn-in."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from boxbart._memory import require_memory
from boxbart.xbart._binning import Binned
from boxbart.xbart._forest import RULE, Forest
from boxbart.xbart._grow.adaptive import new_sorted_lists
from boxbart.xbart._grow.binned import new_histograms
from boxbart.xbart._grow.draw import NO_CUT, new_workspace
from boxbart.xbart._grow.layout import Layout, lay_out
from boxbart.xbart._grow.machine import WORD
from boxbart.xbart._grow.residuals import MAX_LEAVES, Residuals, new_leaves, new_residuals
from boxbart.xbart._grow.step import Shared, count_slots
from boxbart.xbart._grow.sweep import KERNELS, NODE, Grower, Prior
from boxbart.xbart._grow.team import Member, Together, in_step, new_team
from boxbart.xbart._grow.variables import new_proposals
from boxbart.xbart._random import new_stream
from boxbart.xbart._training import Posterior, TrainingSet

_WORKING_BYTES_PER_ROW = 40
_BYTES_PER_KEPT_TREE = 2000  # Ten nodes, with the copies made while storing them.
# Each thread reads every other's histograms, so t threads pay only with this many rows times t².
_ROWS_PER_SQUARED_THREAD = 10_000
_VALUES_PER_CALL = 60_000_000  # Trees × rows × lanes. Python sees Ctrl-C only between calls.


class Settings(NamedTuple):
    """See `XBARTRegressor`. Here `n_trees` and `mtry` are numbers; None for `mtry` is all variables."""

    n_trees: int
    n_sweeps: int = 40
    burn_in: int = 15
    alpha: float = 0.95
    beta: float = 1.25
    tau: float | None = None
    mtry: int | None = None
    mtry_after: int = 0
    no_split_weight: float = 1.0


def sample_binned(
    binned: Binned,
    y: np.ndarray,
    weights: np.ndarray | None,
    settings: Settings,
    seed: np.random.SeedSequence,
    n_threads: int = 1,
    on_sweep: Callable[[], object] = lambda: None,
) -> Posterior:
    """Sample forests whose finite thresholds are all edges of the binning."""
    layout = lay_out(binned.n_bins, binned.categorical, binned.has_missing)
    team = new_team(max(min(n_threads, math.isqrt(len(y) // _ROWS_PER_SQUARED_THREAD)), 1), len(y))
    _require_memory(len(y), layout, settings, len(team), bytes_per_value=2)
    residuals = new_residuals(y, weights, settings.n_trees)
    schemes = new_histograms(binned, layout, residuals, team)
    # An edge stands for every cut at a value in its bin, so its prior is the bin's whole weight.
    growers = [_new_grower(residuals, layout, member, np.inf, seed) for member in team]
    return _sweep(schemes, growers, binned.n_bins, settings, seed, on_sweep)


def sample_adaptive(
    training: TrainingSet,
    n_cutpoints: int,
    settings: Settings,
    seed: np.random.SeedSequence,
    on_sweep: Callable[[], object] = lambda: None,
) -> Posterior:
    """Sample forests whose nodes each offer up to `n_cutpoints` cuts per variable, all equally likely."""
    X, n_categories, y, weights = training
    categorical, has_missing = n_categories > 0, np.isnan(X).any(axis=0)
    n_bins = np.where(categorical, n_categories, min(n_cutpoints + 1, len(y)) - has_missing)
    layout = lay_out(n_bins, categorical, has_missing)
    _require_memory(len(y), layout, settings, 1, bytes_per_value=20)
    residuals = new_residuals(y, weights, settings.n_trees)
    scheme = new_sorted_lists(X, n_categories, layout, residuals)
    grower = _new_grower(residuals, layout, new_team(1, len(y))[0], 1, seed)
    return _sweep([scheme], [grower], n_categories, settings, seed, on_sweep)


def _require_memory(
    n_rows: int, layout: Layout, settings: Settings, n_threads: int, bytes_per_value: int
) -> None:
    """Count the parts that can be large: the rows, the histograms in use, and the kept trees."""
    per_row = bytes_per_value * len(layout.variable) + 2 * settings.n_trees + _WORKING_BYTES_PER_ROW
    per_thread = 8 * int(layout.start[-1]) * n_rows.bit_length() + 4 * settings.n_trees * min(
        n_rows, MAX_LEAVES
    )
    kept_trees = settings.n_trees * (settings.n_sweeps - settings.burn_in)
    require_memory(
        n_rows * per_row + n_threads * per_thread + kept_trees * _BYTES_PER_KEPT_TREE,
        f"Growing {settings.n_sweeps:,} × {settings.n_trees:,} trees on {n_rows:,} rows",
    )


def _new_grower(
    residuals: Residuals, layout: Layout, member: Member, prior_cap: float, seed: np.random.SeedSequence
) -> Grower:
    n_trees, n_rows = residuals.leaf_of_row.shape
    leaves = new_leaves(n_trees, n_rows)
    workspace = new_workspace(layout, residuals.planes, prior_cap)
    return Grower(
        shared=Shared(residuals, layout, member, new_stream(seed)),
        workspace=workspace,
        proposals=new_proposals(n_trees, layout.variable.max() + 1, workspace.prior_caps),
        leaves=leaves,
        sigma2=np.ones(1),
        nodes=np.zeros(4 * leaves.values.shape[1] + 4096, NODE),
        waiting=np.zeros(count_slots(residuals), np.int64),
    )


def _sweep(
    schemes: Sequence[Any],
    growers: list[Grower],
    missing_codes: np.ndarray,
    settings: Settings,
    seed: np.random.SeedSequence,
    on_sweep: Callable[[], object],
) -> Posterior:
    leader, n_trees, n_variables = growers[0], settings.n_trees, len(missing_codes)
    generator = np.random.default_rng(seed)
    tau = (settings.tau or 1.0) / n_trees
    kept, sigma = [], []
    with in_step(len(growers)) as together:
        for sweep in range(settings.n_sweeps):
            burning = sweep < settings.burn_in
            mtry = n_variables if sweep < settings.mtry_after else settings.mtry or n_variables
            prior = Prior(
                float(settings.alpha),
                float(settings.beta),
                float(tau),
                int(mtry),
                float(settings.no_split_weight),
            )
            nodes = _regrow_forest(schemes, growers, prior, together)
            if settings.tau is None:
                tau = _draw_tau(nodes["value"][nodes["lane"] == NO_CUT], n_trees, generator)
            if not burning:
                kept.append(nodes)
                sigma.append(math.sqrt(leader.sigma2[0]))
            on_sweep()
    forest = _store(np.concatenate(kept), n_trees, leader.shared.layout, missing_codes)
    return Posterior(forest, np.array([sigma]))


def _regrow_forest(
    schemes: Sequence[Any], growers: list[Grower], prior: Prior, together: Together
) -> np.ndarray:
    """One sweep, in calls short enough for Ctrl-C. Returns the nodes of all the trees."""
    leader, grow_trees = growers[0], KERNELS[type(schemes[0])]
    n_trees, n_rows = leader.shared.residuals.leaf_of_row.shape
    trees_per_call = max(_VALUES_PER_CALL // (n_rows * len(leader.shared.layout.variable)), 1)
    batches, grown = [], 0
    while grown < n_trees:
        stop = min(grown + trees_per_call, n_trees)
        calls = [
            partial(grow_trees, *state, prior, grown, stop) for state in zip(schemes, growers, strict=True)
        ]
        batches.append(leader.nodes[: together(calls)].copy())
        grown += int(np.count_nonzero(batches[-1]["depth"] == 0))
    return np.concatenate(batches)


def _draw_tau(leaf_values: np.ndarray, n_trees: int, generator: np.random.Generator) -> float:
    """The prior is inverse gamma, as if from three leaves whose squares sum to Var(y) / 2L."""
    return (np.square(leaf_values).sum() + 0.5 / n_trees) / generator.chisquare(len(leaf_values) + 3)


def _store(nodes: np.ndarray, n_trees: int, layout: Layout, missing_codes: np.ndarray) -> Forest:
    lane = nodes["lane"]
    inner, categorical = lane != NO_CUT, np.isnan(nodes["threshold"])
    rules = np.zeros(len(nodes), RULE)
    rules["variable"], rules["threshold"] = layout.variable[lane], nodes["threshold"]
    # A variable that had no missing values to learn from sends them with the majority.
    twinned = layout.share[lane] < 1
    rules["missing_left"] = np.where(twinned, ~layout.missing_last[lane], ~nodes["left_is_lighter"])
    subsets = np.flatnonzero(inner & categorical)
    rules["categories"][subsets] = nodes["subset"][subsets].view(np.uint64)
    word, bit = np.divmod(missing_codes[rules["variable"][subsets]], WORD)
    missing = rules["categories"][subsets, word] & (np.uint64(1) << bit.astype(np.uint64))
    rules["categories"][subsets, word] ^= missing
    rules["missing_left"][subsets] = missing > 0
    left = np.arange(len(nodes)) + nodes["offset"]
    roots = np.flatnonzero(nodes["depth"] == 0).reshape(-1, n_trees)
    return Forest.from_nodes(
        rules, np.where(inner, left, -1), np.where(inner, left + 1, -1), nodes["value"], roots
    )
