"""Write one item's files, and the entry from which the page shows it."""

import base64
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd
from PIL import Image

from boxbart.report import latex, parts, style, tables
from boxbart.report.items import Results
from boxbart.study.store import whole

NO_EVIDENCE = "smoke scale: no evidence for or against the paper"
_WEBP_PIXELS = 16383  # The longest side that the format can hold.
_UNDATED = {"pdf": {"CreationDate": None}, "png": {}, "svg": {"Date": None}}


def render(
    function: str,
    results: Results,
    scale: str,
    scale_note: str,
    outputs: Mapping[str, str],
    style_file: str | Path | None = None,
) -> None:
    item = resolve_name(function)
    if item.kind == "figure":
        style.use_style(style_file)
    content, caption = parts.make(item, results)
    entry: dict[str, Any] = {"caption": caption}
    if item.kind == "figure":
        for extension in filter(outputs.__contains__, _UNDATED):
            with whole(outputs[extension]) as partial:
                content.savefig(partial, format=extension, metadata=_UNDATED[extension])
        if "png" in outputs:
            entry |= _embedded(outputs["png"]) | {"inches": content.get_figwidth()}
    else:
        if item.kind == "scores" and scale == "smoke":
            content = content.assign(source=content["source"] + f" ({NO_EVIDENCE})")
        write_text(outputs["csv"], tables.to_csv(content))
        shown = tables.displayed(content)
        entry = shown._asdict() | {"caption": caption + tables.legend(shown)}
        title = item.title + "." * (not item.title.endswith("?"))
        write_text(outputs["tex"], latex.to_latex(shown, f"{title} {entry['caption']} {scale_note}"))
    write_text(outputs["entry"], json.dumps(entry))


def _embedded(png: str) -> dict[str, Any]:
    """The same pixels for the page, as lossless WebP, which takes under half the bytes."""
    with Image.open(png) as image, io.BytesIO() as encoded:
        image.thumbnail((_WEBP_PIXELS, _WEBP_PIXELS))
        image.save(encoded, "webp", lossless=True)
        return {"image": base64.b64encode(encoded.getvalue()).decode(), "pixels": image.size}


def join_scorecards(files: Sequence[str], output: str) -> None:
    parts = [pd.read_csv(file, dtype=str, keep_default_na=False) for file in files]
    write_text(output, tables.to_csv(pd.concat(parts)))


def write_text(path: str | Path, text: str) -> None:
    with whole(path) as partial:
        partial.write_text(text, encoding="utf-8")
