"""The whole workflow, at smoke scale."""

import re
import shutil

import pytest
from workflow.harness import Study, announced_jobs, results_file


@pytest.fixture
def finished(smoke_run, tmp_path):
    shutil.copytree(smoke_run, tmp_path, dirs_exist_ok=True)
    return Study(tmp_path)


def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in finished.run()


def test_every_job_stays_within_what_it_declares(smoke_run):
    printed = min(smoke_run.glob(".snakemake/log/*")).read_text(encoding="utf-8")
    jobs = [job for job in announced_jobs(printed) if job.rule != "all"]
    assert {
        "generate_problems",
        "boa_runs",
        "xbart_runs",
        "store_parquet",
        "draw_figure",
        "assemble_page",
    } <= {job.rule for job in jobs}
    for job in jobs:
        log = (smoke_run / job.log).read_text(encoding="utf-8")
        seconds, cpu_seconds, megabytes = map(
            float, re.search(r"Used (\S+) s, (\S+) s .* (\d+) MB", log).groups()
        )
        assert megabytes <= job.mem_mb, job
        assert cpu_seconds <= 60 * job.runtime * job.threads, job
        assert cpu_seconds <= 1.05 * job.threads * seconds + 0.2, job


def test_snakemakes_own_report_builds(finished):
    finished.run("--report", "provenance.html")
    assert "boa-fig10.png" in (finished.folder / "provenance.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "reader"),
    [
        (results_file("boa_hierarchy"), "figures/boa-fig17.pdf"),
        ("reports/smoke/data/boa_hierarchy.parquet", "index.html"),
    ],
)
def test_another_designs_rows_never_reach_the_report(file, reader, finished):
    shutil.copyfile(finished.folder / "reports/smoke/data/boa_noise.parquet", finished.folder / file)
    printed = finished.run(f"reports/smoke/{reader}", fails=True)
    assert re.search(rf"{file} .* Delete it and run again", printed)
    assert not (finished.folder / "reports/smoke" / reader).exists()
