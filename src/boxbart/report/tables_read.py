"""How the user's tables were read."""

import json
from pathlib import Path

import pandas as pd

from boxbart.report.items import Results, item


@item(
    "table",
    "xbart-user-tables-read",
    "",
    "How your tables were read",
    ["xbart_user_tables", "xbart_user_classes"],
    published_only=True,
)
def how_read(results: Results) -> tuple[pd.DataFrame, str]:
    notes = pd.DataFrame(
        [
            {"data": name, **note}
            for name, file in results.table_notes.items()
            for note in json.loads(Path(file).read_bytes())["notes"]
        ],
        columns=["data", "part", "name", "read_as", "detail"],
    )
    columns = notes["read_as"][notes["part"] == "column"]
    left_out = int((columns == "left out").sum())
    return notes.rename(columns={"read_as": "read as"}), (
        f"Each file, the rows that were left out, and each column: {len(columns) - left_out:,} used and "
        f"{left_out:,} left out. Rows are numbered as in the file. The methods get dates and durations in seconds."
    )
