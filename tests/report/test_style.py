import re

import pytest
from report.made_up import reference

from boxbart.report import style
from boxbart.report.catalog import ITEMS
from boxbart.report.render import render
from boxbart.study.errors import StudyError

STYLE = """
axes.prop_cycle: cycler(color=['aa0001', 'aa0002'], marker=['<', '>'])  # no # before a colour
font.family: DejaVu Serif
font.size: 12
lines.markersize: 9
"""


@pytest.fixture
def style_file(tmp_path):
    (tmp_path / "mine.mplstyle").write_text(STYLE)
    yield tmp_path / "mine.mplstyle"
    style.use_style()


def rendered(folder, name, formats, style_file=None):
    outputs = {extension: str(folder / f"figure.{extension}") for extension in [*formats, "entry"]}
    render(ITEMS[name].function, reference(), "paper", "", outputs, style_file)
    return {extension: (folder / f"figure.{extension}").read_bytes() for extension in formats}


def test_each_format_is_the_same_every_time(tmp_path):
    formats = ["pdf", "png", "svg"]
    assert rendered(tmp_path / "a", "boa-fig8", formats) == rendered(tmp_path / "b", "boa-fig8", formats)


@pytest.mark.parametrize("name", ["boa-fig2", "boa-fig10"])
def test_a_style_file_leaves_none_of_our_colours_or_fonts(tmp_path, style_file, name):
    svg = rendered(tmp_path, name, ["svg"], style_file)["svg"].decode()
    colours = {colour for colour in re.findall(r": #(\w{6})", svg) if colour[:2] != colour[4:]}
    assert colours == {"aa0001", "aa0002"}
    assert "DejaVuSerif" in svg
    assert "DejaVuSans" not in svg


def test_series_take_a_style_files_markers_and_sizes_and_curves_stay_bare(style_file):
    style.use_style(style_file)
    axes = ITEMS["boa-fig10"].make(reference())[0].axes[0]
    assert {(one.lines[0].get_marker(), one.lines[0].get_markersize()) for one in axes.containers} == {
        ("<", 9),
        (">", 9),
    }
    assert axes.xaxis.label.get_fontsize() == 12
    assert {line.get_marker() for line in ITEMS["boa-fig8"].make(reference())[0].axes[0].lines} == {"None"}


@pytest.mark.parametrize(("line", "named"), [("font.sise: 9", "font.size"), ("font.size: big", "big")])
def test_a_mistake_in_a_style_file_is_named(style_file, line, named):
    style_file.write_text(line)
    with pytest.raises(StudyError, match=f"mine.mplstyle.*{named}"):
        style.use_style(style_file)
