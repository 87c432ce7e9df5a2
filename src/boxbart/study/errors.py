"""The one kind of failure that is shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class StudyError(Exception):
    """Something that the user can put right. The message names the cause."""


def suggest(name: object, known: Iterable[str]) -> str:
    """A hint at the nearest known name, to append to a message."""
    return "".join(f" (did you mean {match!r}?)" for match in get_close_matches(str(name), list(known), n=1))
