from boxbart.study.experiment import Experiment

EXPERIMENTS: tuple[Experiment, ...] = ()
