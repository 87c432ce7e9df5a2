"""The report's sections and items, in reading order."""

import math
import re
from importlib import import_module

from boxbart.report import benchmarks, boa, defaults, findings, xbart
from boxbart.report.items import Item, Section

_KINDS = ("replication", "extension", "user", "benchmark", "summary")
SECTIONS = sorted(
    (*boa.SECTIONS, *xbart.SECTIONS, *defaults.SECTIONS, *benchmarks.SECTIONS, findings.SECTION),
    key=lambda section: _KINDS.index(section.kind),
)


def items_of(section: Section) -> list[Item]:
    """The paper's numbered items in its order, then the others as they are declared."""
    declared = [
        value
        for module in section.modules
        for value in vars(import_module(module)).values()
        if isinstance(value, Item) and value.make.__module__ == module
    ]
    return sorted(declared, key=_paper_number)


def _paper_number(item: Item) -> float:
    number = re.search(r"-(?:fig|table)(\d+)", item.name)
    return int(number[1]) if number else math.inf


ITEMS = {item.name: item for section in SECTIONS for item in items_of(section)}
