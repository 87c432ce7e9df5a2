"""From a design's grids to its cells."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from pydantic import ValidationError

from boxbart.study.config import Config, Design, explain
from boxbart.study.errors import StudyError, suggest
from boxbart.study.experiment import Cell
from boxbart.study.registry import EXPERIMENTS


def cells(config: Config, name: str) -> list[Cell]:
    """The design's distinct cells, validated."""
    return [cell for cell, _ in replicated_cells(config, name)]


def replicated_cells(config: Config, name: str) -> list[tuple[Cell, int]]:
    """The same, each with its number of replicates."""
    return [(cell, replicates) for cell, replicates in all_cells(config, name) if not cell.missing_library()]


def missing_libraries(config: Config, name: str) -> list[str]:
    return sorted({library for cell, _ in all_cells(config, name) if (library := cell.missing_library())})


def all_cells(config: Config, name: str) -> list[tuple[Cell, int]]:
    """Likewise, with the cells whose library is missing."""
    design = config.designs[name]
    if design.experiment not in EXPERIMENTS:
        hint = suggest(design.experiment, EXPERIMENTS)
        raise StudyError(f"config: designs.{name}.experiment: no experiment {design.experiment!r}{hint}")
    model = EXPERIMENTS[design.experiment].cell
    for place, rules in (("skip", design.skip), ("fewer.where", [fewer.where for fewer in design.fewer])):
        for key in {key for rule in rules for key in rule} - set(model.model_fields):
            hint = suggest(key, model.model_fields)
            raise StudyError(f"config: designs.{name}.{place}.{key}: unknown key{hint}")
    try:
        found = [
            (model.model_validate(settings, context=config), _replicates(config, design, settings))
            for settings in settings_of(config, name)
        ]
    except ValidationError as error:
        raise explain(error, f"designs.{name}.", [model]) from None
    return list({cell.model_dump_json(): (cell, replicates) for cell, replicates in found}.values())


def settings_of(config: Config, name: str) -> Iterator[dict[str, Any]]:
    design = config.designs[name]
    for grid in design.grids if design.replicates else []:
        factors = design.shared | grid | design.override
        switch = factors.pop("when", None)
        if switch is not None and not _is_on(config, switch, name):
            continue
        for levels in product(*(_as_levels(config, value) for value in factors.values())):
            settings = dict(zip(factors, levels, strict=True))
            if not any(matches(config, settings, rule) for rule in design.skip):
                yield settings


def _replicates(config: Config, design: Design, settings: dict[str, Any]) -> int:
    limits = [fewer.replicates for fewer in design.fewer if matches(config, settings, fewer.where)]
    return min([design.replicates, *limits])


def _is_on(config: Config, switch: object, name: str) -> bool:
    if str(switch) not in Config.model_fields:
        raise StudyError(f"config: designs.{name}.when: {switch!r} is not a key of the config")
    return bool(getattr(config, str(switch)))


def matches(config: Config, settings: dict[str, Any], rule: dict[str, Any]) -> bool:
    return all(settings.get(key) in _as_levels(config, value) for key, value in rule.items())


def _as_levels(config: Config, value: Any) -> list[Any]:
    """`$key` stands for the names under that key of the config, alone or within a list."""

    def named(level: Any) -> list[Any]:
        entries = getattr(config, level[1:], None) if isinstance(level, str) and level[:1] == "$" else None
        return list(entries) if isinstance(entries, dict) else [level]

    return [each for level in (value if isinstance(value, list) else [value]) for each in named(level)]
