import hashlib
import io
import os
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from boxbart.study.errors import StudyError
from boxbart.study.xbart.data import uci, uci_sets

TINY = uci_sets.UciSet("1/tiny+set.zip", ("a.csv", "b.csv"), 4, 1, 1, (0,), missing_code=-200)
MEMBERS = {"a.csv": "day,y,x\nMon,1.5,-200\nTue,-200,4\n", "b.csv": "day,y,x\nWed,2.5,5\nThu,3.5,6\n"}


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(f"inner/{name}", text)
    return buffer.getvalue()


ARCHIVE = zipped(MEMBERS)
REPLIES = {  # Status, announced length and body.
    "whole": (200, len(ARCHIVE), ARCHIVE),
    "gone": (404, 0, b""),
    "cut": (200, len(ARCHIVE), ARCHIVE[:100]),
    "cut-unannounced": (200, None, ARCHIVE[:100]),
    "web-page": (200, 6, b"<html>"),
    "incomplete": (200, None, zipped({"a.csv": MEMBERS["a.csv"]})),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, length, body = REPLIES[self.path.split("/")[1]]
        self.send_response(status)
        if length is not None:
            self.send_header("Content-Length", length)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture(scope="module")
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.fixture(autouse=True)
def tiny_set(monkeypatch):
    monkeypatch.setitem(uci_sets.SETS, "Tiny", TINY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_a_download_is_read_from_its_archive(server, tmp_path):
    uci.download("Tiny", tmp_path / "Tiny.zip", f"{server}/whole")
    table = uci.load("Tiny", [tmp_path / "Tiny.zip"])
    assert table.fillna(0).to_dict("list") == {"y": [1.5, 2.5, 3.5], "x1": [0, 5, 6]}


@pytest.mark.parametrize("reply", [reply for reply in REPLIES if reply != "whole"])
def test_a_failed_download_leaves_no_file_and_says_what_to_do(server, tmp_path, reply):
    with pytest.raises(StudyError, match=r"(?s)tiny\+set\.zip.*uci_folder"):
        uci.download("Tiny", tmp_path / "Tiny.zip", f"{server}/{reply}")
    assert not list(tmp_path.iterdir())


def test_a_folder_may_hold_the_members_and_their_shape_is_checked(tmp_path):
    with pytest.raises(StudyError, match=r"neither tiny\+set\.zip nor a\.csv, b\.csv"):
        uci_sets.files_in(tmp_path, "Tiny")
    for name, text in MEMBERS.items():
        (tmp_path / name).write_text(text + "Fri,1,1\n")
    with pytest.raises(StudyError, match=r"\(6, 2\) instead of \(4, 2\)"):
        uci.load("Tiny", uci_sets.files_in(tmp_path, "Tiny"))


def test_unchanged_files_are_not_hashed_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in MEMBERS.items():
        (tmp_path / name).write_text(text)
    content = uci_sets.content.__wrapped__
    first = content(tmp_path, "Tiny")
    assert first == hashlib.sha256("".join(MEMBERS.values()).encode()).hexdigest()[:16]
    with monkeypatch.context() as later:
        later.setattr(uci_sets, "hashlib", None)
        assert content(tmp_path, "Tiny") == first
    (tmp_path / "a.csv").write_text(MEMBERS["b.csv"])
    assert content(tmp_path, "Tiny") != first


@pytest.mark.skipif(
    "BOXBART_UCI_FOLDER" not in os.environ, reason="BOXBART_UCI_FOLDER names no copy of the sets"
)
@pytest.mark.parametrize("name", list(uci_sets.SETS))
def test_the_real_sets_are_all_numbers(name):
    table = uci.load(name, uci_sets.files_in(Path(os.environ["BOXBART_UCI_FOLDER"]), name))
    assert list(table.dtypes) == [float] * (1 + uci_sets.SETS[name].predictors)
    assert table["y"].notna().all()
