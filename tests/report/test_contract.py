"""What every item owes a user who adds cells: it does not crash, and the first cells' numbers stay as they were."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from report.made_up import another_value, planned

from boxbart.report import parts, style
from boxbart.report.catalog import ITEMS

WITH_ROWS = [item for item in ITEMS.values() if item.needs]
every_item = pytest.mark.parametrize("item", WITH_ROWS, ids=lambda item: item.name)


@pytest.fixture(autouse=True)
def one_legend_attempt(monkeypatch):
    """Measuring legends would take most of the time."""
    monkeypatch.setattr(style, "shared_legend", lambda *_, **__: None)


def numbers(content):
    """Each number that a table holds, or that a figure draws as a height or as a colour."""
    if isinstance(content, pd.DataFrame):
        cells = content.astype(object).to_numpy().ravel()
        values = [cell for cell in cells if isinstance(cell, float) or str(cell)[:1].isdecimal()]
        return {cell if isinstance(cell, str) else round(cell, 9) for cell in values if pd.notna(cell)}
    drawn = [line.get_ydata() for axes in content.axes for line in axes.lines]
    drawn += [image.get_array() for axes in content.axes for image in axes.images]
    values = np.concatenate([np.asarray(values, float).ravel() for values in drawn] or [[]])
    return set(values[np.isfinite(values)].round(9))


def designs_and_settings(item, results):
    """Each setting once for each experiment, in the first design that has rows."""
    first = {results.designs[design][1]: design for design in item.needs[::-1] if len(results.tables[design])}
    return [(design, name) for design in first.values() for name in results.settings(design)]


def is_declared(item, design, name):
    return bool({name, f"{design}.{name}"} & {*item.shown.shows, *item.shown.averages})


def with_another(results, design, name, where):
    if (value := another_value(results, design, name)) is None:
        return results
    looked_up = (
        {"label": value} if name == "method" else {"selection_intensity": 1.0} if name == "selection" else {}
    )
    return results.with_copies(design, where, **{name: value}, **looked_up)


@pytest.mark.parametrize("scale", ["smoke", "laptop", "paper"])
def test_the_shipped_designs_need_no_item_split(scale):
    assert [item.name for item in WITH_ROWS if len(parts.split(item, planned(scale))) > 1] == []


@every_item
def test_a_further_setting_gets_a_part_of_its_own(item):
    results = varied = planned("laptop")
    for design, name in designs_and_settings(item, results):
        if item.published_only or not is_declared(item, design, name):
            unit = results.tables[design]["unit"].iloc[0]
            varied = with_another(varied, design, name, lambda rows, unit=unit: rows["unit"] == unit)
    first, *others = parts.split(item, varied)
    for design in item.needs:
        assert set(first.results[design]["unit"]) == set(results[design]["unit"])
    if others:
        assert len({part.heading for part in others}) == len(others)
    (before, _), (after, caption) = parts.make(item, results), parts.make(item, varied)
    assert "nan" not in caption.replace(".", " ").split()
    if item.published_only and not isinstance(before, Figure):
        pd.testing.assert_frame_equal(before, after, check_dtype=False)
    assert numbers(before) <= numbers(after)


@pytest.mark.parametrize(
    "item",
    [item for item in WITH_ROWS if item.shown.shows and not item.published_only],
    ids=lambda item: item.name,
)
def test_a_setting_said_to_be_shown_is_not_blended(item):
    results = planned("laptop")
    before = numbers(parts.make(item, results)[0])
    for design, name in designs_and_settings(item, results):
        if is_declared(item, design, name) and name not in item.shown.averages:
            rows = results.tables[design]
            if name == "method":  # One that skips some data sets rightly narrows a comparison to the others.
                rows = rows[(runs := rows.groupby(name)[name].transform("size")) == runs.max()]
            level = rows[name].ffill().iloc[-1]
            varied = with_another(results, design, name, lambda rows, n=name, v=level: rows[n].isin([v]))
            lost = before - numbers(parts.make(item, varied)[0])
            # A faster peer rightly takes the place of the fastest one.
            assert not lost or (item.name, name) == ("benchmarks-speed", "entrant"), name
