import pandas as pd
from workflow.harness import CHECKOUT

from boxbart.study.batches import Batches
from boxbart.study.carry import carried_files
from boxbart.study.collection import collect_rows
from boxbart.study.plan import Plan

REFERENCE = CHECKOUT / "reports/reference"
DESIGN = "xbart2019_bart"


def test_runs_are_taken_over_by_seed_and_marked_unless_they_are_to_be_rerun(tmp_path):
    rerun = [{"method": "bart_2019"}]
    plan = Plan.load(CHECKOUT / "config", {"carry": {"reference": REFERENCE, "rerun": rerun}})
    batches, request = Batches(plan, carried=carried_files(plan)), plan.request(DESIGN)
    assert {unit.cell.method for name in batches.of_design(DESIGN) for unit in batches[name].units} == {
        "bart_2019"
    }

    request.units[:] = [unit for unit in request.units if unit.cell.method != "bart_2019"]
    collect_rows(request, [], batches.carried_files(DESIGN), [tmp_path / "rows.parquet"])
    rows = pd.read_parquet(tmp_path / "rows.parquet")
    stored = pd.read_parquet(REFERENCE / f"data/{DESIGN}.parquet").set_index("seed")
    assert list(rows["unit"]) == [unit.key for unit in request.units]
    assert list(rows["rmse"]) == list(stored.loc[rows["seed"], "rmse"])
    assert rows["carried_from"].str.isalnum().all()
