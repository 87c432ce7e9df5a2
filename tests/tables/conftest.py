import pytest

from boxbart.tables import read_table_and_notes


@pytest.fixture
def read(tmp_path):
    """Save text or bytes and read them. The notes, as one text, are left in `read.said`."""

    def read(content, target="price", name="t.csv", **keys):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        table, notes = read_table_and_notes(tmp_path / name, target, **keys)
        read.said = "\n".join(map(str, notes))
        return table

    return read
