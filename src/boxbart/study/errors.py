"""The one kind of failure that is shown without a traceback."""


class StudyError(Exception):
    """Something that the user can put right. The message names the cause."""
