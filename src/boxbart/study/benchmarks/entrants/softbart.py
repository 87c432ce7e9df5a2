"""Linero's R package SoftBart (github.com/theodds/SoftBART), at its defaults but for the chain's length."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from boxbart.study.benchmarks.cells import TreeContest
from boxbart.study.benchmarks.tables import load, rmse
from boxbart.study.benchmarks.timing import Row, per

# R times itself, so that its start, its libraries and the lasso behind σ's prior are left out.
_SCRIPT = """
suppressMessages(library(SoftBart))
given <- setNames(as.list(as.integer(commandArgs(TRUE))), c("p", "trees", "draws", "seed"))
numbers <- function(file) readBin(file, "double", file.size(file) / 8)
rows <- function(file) matrix(numbers(file), ncol = given$p, byrow = TRUE)
x <- rows("x_train"); y <- numbers("y_train"); x_test <- rows("x_test")
set.seed(given$seed)
hypers <- Hypers(x, y, num_tree = given$trees)
opts <- Opts(num_burn = given$draws, num_save = given$draws)
time <- system.time(fit <- softbart(x, y, x_test, hypers, opts, verbose = FALSE))
writeBin(c(time[["elapsed"]], time[["user.self"]] + time[["sys.self"]], fit$y_hat_test_mean), "outcome")
"""


def soft_iteration(cell: TreeContest, recipe: Row) -> Iterator[Row]:
    data = load(recipe)
    arguments = map(str, (cell.p, cell.n_trees, cell.draws, recipe["seed"]))
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with TemporaryDirectory() as folder:
        for name in ("x_train", "y_train", "x_test"):
            getattr(data, name).astype(float).tofile(Path(folder, name))
        Path(folder, "fit.R").write_text(_SCRIPT, encoding="utf-8")
        subprocess.run([str(cell.program), "fit.R", *arguments], cwd=folder, env=one_thread, check=True)
        outcome = np.fromfile(Path(folder, "outcome"))
    timing = {"seconds": outcome[0], "cpu_seconds": outcome[1], "timings": 1}
    yield per(2 * cell.draws, timing) | rmse(outcome[2:], data)
