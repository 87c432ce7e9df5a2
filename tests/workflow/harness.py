"""Run the real workflow in temporary folders."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd

CHECKOUT = Path(__file__).parents[2]
TIMINGS = r"seconds|^threads$"

# A few runs of both algorithms.
SLICE = {
    "slice_boa": {
        "experiment": "boa_runs",
        "replicates": 2,
        "shared": {"problem": "nk", "k": 2, "length": 12, "selection": "tournament", "metric": "k2"},
        "grids": [{"pressure": [2, 4], "penalty": "s", "runs": 2}],
    },
    "slice_xbart": {
        "experiment": "xbart_simulated",
        "replicates": 2,
        "shared": {"method": "xbart_2023", "function": "max", "n": 200, "p": 5, "kappa": 1},
    },
}


class Study:
    """A working folder, the boxbart that runs in it, and the user's changes to the smoke scale."""

    def __init__(self, folder, source=CHECKOUT / "src", **config):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.source, self.config = folder, source, config

    @property
    def environment(self):
        return os.environ | {
            "PYTHONPATH": str(self.source),
            "PYTHONDONTWRITEBYTECODE": "",  # Or each of hundreds of jobs would compile the package.
            "SLURM_CONF": os.devnull,  # Once installed, the Slurm plugin asks the cluster at every start.
        }

    def command(self, *arguments):
        (self.folder / "changes.json").write_text(json.dumps(self.config))
        options = ["--configfile", "changes.json", "--nocolor", "--scale", "smoke"]
        return [sys.executable, "-m", "boxbart", "reproduce", *map(str, arguments), *options]

    def call(self, command, fails=False, timeout=600):
        """All that the command prints."""
        process = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
        )
        assert (process.returncode != 0) == fails, process.stdout[-8000:]
        return process.stdout

    def run(self, *arguments, **options):
        return self.call(self.command(*arguments), **options)

    @property
    def targets(self):
        return [results_file(design) for design in self.config["designs"]]

    def build(self, *arguments, **options):
        """Run only the designs that the config names."""
        return self.run(*self.targets, "--cores", 2, *arguments, **options)

    def start(self, *arguments):
        return subprocess.Popen(
            self.command(*self.targets, "--cores", 2, *arguments),
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def rows(self, design):
        return pd.read_parquet((self.folder / results_file(design)).parent)

    def stored_units(self):
        """The time that each stored run took, which tells it from a repeat of that run."""
        files = [
            *self.folder.glob("data/work/units/[!.]*"),
            *self.folder.glob("data/work/batches/*/*/rows.parquet"),
        ]
        tables = (pd.read_parquet(file, columns=["unit", "unit_seconds"]) for file in files)
        return dict(row for table in tables for row in table.itertuples(index=False))


def results_file(design):
    return f"data/results/smoke/{design}/rows.parquet"


def assert_same_results(study, reference):
    for design in study.config["designs"]:
        ours, theirs = (one.rows(design) for one in (study, reference))
        assert len(ours)
        timings = ours.filter(regex=TIMINGS).columns
        pd.testing.assert_frame_equal(
            ours.drop(columns=timings), theirs.drop(columns=timings), check_exact=True
        )


def announced_jobs(printed):
    """Each job that Snakemake announced, as its rule, output, log, threads and resources."""
    for rule, body in re.findall(r"^((?:local)?rule \w+):\n((?:    .*\n)+)", printed, re.MULTILINE):
        job = dict(re.findall(r"    (\w+): (.*)", body))
        amounts = re.findall(r"\b(mem_mb|runtime)=(\d+)", job["resources"])
        yield SimpleNamespace(
            rule=rule.split()[1],
            local=rule.startswith("local"),
            output=job.get("output", "").partition(", ")[0],
            log=job.get("log"),
            threads=int(job.get("threads", 1)),
            **{name: int(amount) for name, amount in amounts},
        )


def outputs_of(printed, rule):
    return {job.output for job in announced_jobs(printed) if job.rule == rule}


def copy_checkout(folder):
    """A checkout that a test may edit."""
    for name in ("src", "workflow", "config", "profiles", "data/published"):
        shutil.copytree(CHECKOUT / name, folder / name)
    shutil.copy2(CHECKOUT / "Snakefile", folder)
    return folder


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), encoding="utf-8")


def append(file, text):
    file.write_text(file.read_text(encoding="utf-8") + text, encoding="utf-8")


class ToyStudy(Study):
    """A copy of the checkout with one more experiment, which compiles in a moment and can be told to fail."""

    def __init__(self, folder, replicates=2, **settings):
        design = {"experiment": "toy", "replicates": replicates, "shared": {"size": [3, 4]} | settings}
        super().__init__(folder, folder / "src", designs={"toy": design})
        copy_checkout(folder)
        shutil.copytree(Path(__file__).parent / "toy", self.source / "boxbart/study/toy")
        append(
            self.source / "boxbart/study/registry.py",
            'from boxbart.study.toy.experiments import TOY\nEXPERIMENTS["toy"] = TOY\n',
        )

    @property
    def environment(self):
        return super().environment | {"NUMBA_CACHE_DIR": str(self.folder / "kernels")}


def isolated(script, *command, namespaces=("--mount",)):
    """A command that first runs a shell script in namespaces of its own, which end with it."""
    unshare = ["unshare", *namespaces, "--pid", "--fork", "--kill-child", "--mount-proc"]
    return [*unshare, "sh", "-ec", f'{script}\n"$@"', "sh", *command]
