"""Which edits of a user's code change its fingerprint."""

import importlib
import sys

import pytest

from boxbart.study.errors import StudyError
from boxbart.study.freshness import fingerprint, modules

FILES = {
    "follow_up/__init__.py": "",
    "follow_up/main.py": '''
"""A module."""
import math as maths
import patches
from . import tools
from .constants import *
from .helpers import bonus

TABLE = {"a": 1}
TABLE["b"] = 2
UNUSED = 7
HOOKS = []

def register(function):
    HOOKS.append(function)

@register
def hook():
    return 11

def fitness(bits):
    """Its docstring."""
    from .deep.late import late
    return bonus(bits) + tools.used() + LIMIT + late() + maths.pi + TABLE["b"] + HOOKS[0]()  # A comment.

def unrelated():
    return 12

if __name__ == "__main__":
    print(13)
''',
    "follow_up/helpers.py": "def bonus(bits): return inner()\ndef inner(): return 14\ndef other(): return 15\n",
    "follow_up/tools.py": "def used():\n    return 16 + __import__('by_name').VALUE\ndef spare():\n    return 17\n",
    "follow_up/constants.py": "LIMIT = 18\nOTHER = 19\n",
    "follow_up/deep/late.py": "from ..constants import LIMIT\ndef late():\n    return 20\n",
    "by_name.py": "VALUE = 22\n",
    "patches.py": "import random\nrandom.seed(21)\n",
}


@pytest.fixture
def digest_after(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])

    def forget():
        importlib.invalidate_caches()
        for cached in (*vars(fingerprint).values(), modules.find, modules.is_library):
            if hasattr(cached, "cache_clear"):
                cached.cache_clear()

    def digest_after(old="", new=""):
        assert not old or sum(text.count(old) for text in FILES.values()) == 1
        for name, text in FILES.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text.replace(old, new))
        forget()
        return fingerprint.fingerprint("follow_up.main:fitness").digest

    yield digest_after
    forget()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return 14", "return 0"),
        ("return 16", "return 0"),
        ("LIMIT = 18", "LIMIT = 0"),
        ("return 20", "return 0"),
        ("VALUE = 22", "VALUE = 0"),
        ("seed(21)", "seed(0)"),
        ("return 11", "return 0"),
        ('"b"] = 2', '"b"] = 0'),
        ("import math as", "import cmath as"),
        ("import bonus", "import other as bonus"),
    ],
)
def test_an_edit_that_the_function_can_feel_counts(old, new, digest_after):
    assert digest_after() != digest_after(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A module.", "Another."),
        ("Its docstring.", "Another."),
        ("# A comment.", "\n\n# Another."),
        ("UNUSED = 7", "UNUSED = 0\nimport json\ndef added(): pass"),
        ("return 12", "return 0"),
        ("print(13)", "print(0)"),
        ("return 15", "return 0"),
        ("return 17", "return 0"),
        ("OTHER = 19", "OTHER = 0"),
    ],
)
def test_any_other_edit_does_not(old, new, digest_after):
    assert digest_after() == digest_after(old, new)


def test_a_syntax_error_names_its_file(digest_after):
    with pytest.raises(StudyError, match=r"tools\.py is not valid Python"):
        digest_after("return 17", "return (")
