"""Read a table as people save it: delimited text, a workbook or Parquet. See docs/data.md."""

from boxbart.tables._notes import Note, TableError
from boxbart.tables._reader import read_table, read_table_and_notes

__all__ = ["Note", "TableError", "read_table", "read_table_and_notes"]
