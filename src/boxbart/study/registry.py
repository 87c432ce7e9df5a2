"""Every experiment, by the name that a design gives it."""

from boxbart.study.benchmarks import experiments as benchmarks
from boxbart.study.boa import experiments as boa
from boxbart.study.defaults import experiments as defaults
from boxbart.study.xbart import experiments as xbart

EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (*boa.EXPERIMENTS, *xbart.EXPERIMENTS, *defaults.EXPERIMENTS, *benchmarks.EXPERIMENTS)
}
