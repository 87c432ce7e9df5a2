import re

import pytest
from workflow.harness import Study, outputs_of


@pytest.mark.parametrize(
    ("arguments", "config", "message"),
    [
        (["--config", "sed=1"], {}, "config: sed: unknown key (did you mean 'seed'?)"),
        (["--config", "designs.boa_gains=1"], {}, "'designs.boa_gains=1' is not KEY=VALUE with a flat key"),
        (["--configfile", "absent.yaml"], {}, "there is no file absent.yaml"),
        (
            [],
            {"designs": {"boa_gains": {"override": {"length": 21}}}},
            "designs.boa_gains: length 21 does not suit",
        ),
        (["data/work/units/0123.parquet"], {}, "No run has the key 0123"),
    ],
)
def test_a_mistake_is_named_before_any_job_starts(arguments, config, message, tmp_path):
    printed = Study(tmp_path, **config).run(*arguments, fails=True)
    assert message in printed
    assert "Traceback" not in printed
    assert not (tmp_path / "data").exists()


def test_the_paper_scale_dry_runs(tmp_path):
    study = Study(tmp_path)
    printed = study.call([*study.command("--dry-run"), "--scale", "paper"])
    assert outputs_of(printed, "assemble_page") == {"reports/paper/index.html"}


def test_lint_asks_only_for_an_environment_per_rule(tmp_path):
    """All rules share the one environment that Snakemake itself runs in."""
    printed = Study(tmp_path).run("--lint", fails=True)
    assert set(re.findall(r"\* (.*):", printed)) == {
        "Specify a conda environment or container for each rule."
    }
