"""The end of an item's caption: how much was run, and what was left out of the full protocol."""

from collections import defaultdict
from collections.abc import Sequence

from boxbart.study.plan import Plan
from boxbart.study.wording import counted, listed

_BISECTED = ("boa_runs", "boa_steps", "boa_generations", "boa_edges")
_WHY = {
    "smoke": "This smoke run only exercises the workflow, so it departs from the full protocol.",
    "laptop": "To finish in minutes, this run departs from the full protocol.",
}


def scale_note(plan: Plan, needs: Sequence[str]) -> str:
    """The first line is the summary. Any further ones give the departures of the designs that the item needs."""
    if not needs:
        return ""
    designs_by_note = defaultdict(list)
    for design in needs:
        if note := str(plan.departures(design)):
            designs_by_note[note].append(design)
    if not designs_by_note:
        return f"{_extent(plan, needs)}Nothing was cut from the protocol."
    lines = [
        note if len(needs) == 1 else f"{listed(designs)}: {note}" for note, designs in designs_by_note.items()
    ]
    return "\n".join([_extent(plan, needs) + _reason(plan, needs), *lines])


def _reason(plan: Plan, needs: Sequence[str]) -> str:
    changed = [design for design in needs if plan.departures(design).of_config]
    if not changed:
        return "Some of the protocol's runs are missing."
    ours, full = plan.config.designs, plan.protocol.designs
    if any(plan.added(design) or ours[design].replicates > full[design].replicates for design in changed):
        return "This run's config departs from the full protocol."
    return _WHY.get(plan.config.scale, "To save processor time, this run is smaller than the full protocol.")


def _extent(plan: Plan, needs: Sequence[str]) -> str:
    """The replicates of a setting, and the number of predictors of simulated data."""
    replicates: dict[tuple[str, int], int] = defaultdict(int)
    predictors = set()
    for design in needs:
        for unit in plan.units[design]:
            replicates[design, id(unit.cell)] += 1
            predictors.add(getattr(unit.cell, "p", None))
    if not replicates:
        return ""
    bisected = all(plan.config.designs[design].experiment in _BISECTED for design in needs)
    least, most = min(replicates.values()), max(replicates.values())
    span = f"{least} to " * (least < most) + counted(most, "bisection" if bisected else "replicate")
    widths = sorted(p for p in predictors if p is not None)
    data = f", and simulated data have p = {listed((f'{p:,}' for p in widths), 'or')} predictors" * bool(
        widths
    )
    return f"Each setting was run with {span}{data}. "
