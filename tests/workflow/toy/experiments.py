from boxbart.study.experiment import Cell, Cost, Experiment


class ToyCell(Cell):
    size: int

    def problem_settings(self):
        return {"size": self.size}


TOY = Experiment(
    "toy",
    ToyCell,
    "boxbart.study.toy.runs:generate",
    "boxbart.study.toy.runs:run",
    {"value": float},
    lambda cell: Cost(seconds=1, megabytes=400),
)
