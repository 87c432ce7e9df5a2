"""The authors' own XBART, at the papers' settings."""

from collections.abc import Iterator

from xbart import XBART

from boxbart.study.benchmarks.cells import ALPHA, BETA, BURN_IN, SWEEPS, TreeContest
from boxbart.study.benchmarks.tables import load, rmse
from boxbart.study.benchmarks.timing import Row, timed


def fit(cell: TreeContest, recipe: Row) -> Iterator[Row]:
    data = load(recipe)
    centre, scale = data.y_train.mean(), data.y_train.std()  # Its priors assume a standardised y.

    def sample() -> XBART:
        model = XBART(
            num_trees=cell.n_trees,
            num_sweeps=SWEEPS,
            burnin=BURN_IN,
            alpha=ALPHA,
            beta=BETA,
            tau=1 / cell.n_trees,  # type: ignore[operator]
            no_split_penality=1.0,
            seed=recipe["seed"],
        )
        model.fit(data.x_train, (data.y_train - centre) / scale)
        return model

    model, timing = timed(sample)
    yield timing | rmse(model.predict(data.x_test) * scale + centre, data)
