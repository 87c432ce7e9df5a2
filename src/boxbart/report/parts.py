"""Make an item once for each group of cells that it may show together, and join the parts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from boxbart.report import style
from boxbart.report.items import Item, Results
from boxbart.report.settings import DESIGN, Departures, worded
from boxbart.study.wording import phrase

USUAL = "as usual"
_MOST_LISTED = 8


class Part(NamedTuple):
    settings: dict[str, str]
    """What tells it from the other parts."""
    results: Results

    @property
    def heading(self) -> str:
        return ", ".join(
            f"{name} {USUAL}" if value == USUAL else f"{name} = {value}"
            for name, value in self.settings.items()
        )


def make(item: Item, results: Results) -> tuple[Any, str]:
    """The item's figure or table, and its caption. Each part is a row of panels or a block of rows."""
    parts = split(item, results)
    if len(parts) == 1:
        return _make(item, parts[0].results)
    if item.kind == "figure":
        with style.stacked([part.heading for part in parts]) as content:
            made = [_make(item, part.results) for part in parts]
    else:
        made = [_make(item, part.results) for part in parts]
        content = _blocks(parts, [table for table, _ in made])
    return content, _caption(parts, [caption for _, caption in made])


def split(item: Item, results: Results) -> list[Part]:
    """The first part has the published cells, if there are any."""
    if item.published_only:
        return [Part({}, results.as_published())]
    groups: dict[Departures, list[dict[Any, Any]]] = defaultdict(list)
    for cells in _cells(item, results):
        departures = item.shown.departures(cells.drop(columns="unit"))
        for departure, cell in zip(departures, cells.to_dict("records"), strict=True):
            groups[departure].append(cell)
    if len(groups) < 2:
        return [Part({}, results)]
    names = list(dict.fromkeys(name for departure in groups for name, _ in departure))
    return [
        Part(
            {name: _shared_value(group, name) for name in names},
            replace(results, part={(cell[DESIGN], cell["unit"]) for cell in group}, further=bool(departure)),
        )
        for departure, group in groups.items()
    ]


def _cells(item: Item, results: Results) -> list[pd.DataFrame]:
    """For each experiment, its units and their settings, with the published ones first."""
    papers, users = defaultdict(list), defaultdict(list)
    for design in item.needs:
        units = results[design].drop_duplicates("unit")[["unit", *results.settings(design)]]
        units, added = units.astype(object).assign(**{DESIGN: design}), results.is_added(design, units)
        papers[results.designs[design][1]].append(units[~added])
        users[results.designs[design][1]].append(units[added])
    return [pd.concat(papers[experiment] + users[experiment]) for experiment in papers]


def _shared_value(cells: Sequence[dict[str, Any]], name: str) -> str:
    values = {worded(cell[name]) for cell in cells if name in cell}
    return values.pop() if len(values) == 1 else USUAL


def _make(item: Item, results: Results) -> tuple[Any, str]:
    content, caption = item.make(results)
    averaged = []
    for name in item.shown.averages:
        designs = [design for design in item.needs if name in results.settings(design)]
        values = sorted({value for design in designs for value in results[design][name].dropna()})
        if len(values) > 1:
            few = len(values) <= _MOST_LISTED
            averaged.append(
                phrase(name, values, "and")
                if few
                else f"{len(values)} values of “{name}”".replace("values of “data”", "data sets")
            )
    return content, caption + f" Averages run over {'; '.join(averaged)}." * bool(averaged)


def _blocks(parts: Sequence[Part], tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    joined = pd.concat(tables, ignore_index=True)
    settings = pd.DataFrame(
        [part.settings for part, table in zip(parts, tables, strict=True) for _ in range(len(table))]
    )
    settings = settings.rename(columns=lambda name: f"{name} (setting)" if name in joined else name)
    blocks = settings.join(joined)
    blocks.attrs = tables[0].attrs
    return blocks


def _caption(parts: Sequence[Part], captions: Sequence[str]) -> str:
    """What is true of each part alone, then the sentences that all share."""
    sentences = [re.split(r"(?<=\.) ", caption) for caption in captions]
    shared = [sentence for sentence in sentences[0] if all(sentence in other for other in sentences)]
    own = [" ".join(sentence for sentence in part if sentence not in shared) for part in sentences]
    headed = [f"[{part.heading}] {text}" for part, text in zip(parts, own, strict=True) if text]
    common = " ".join(shared)
    return " ".join([*headed, f"[All] {common}"] if headed and common else [*headed, common]).strip()
