"""Categories: which spellings are one label, and which columns only name their rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from boxbart._column_rules import clean_label, folded_label, too_many_categories
from boxbart.tables._amounts import MAX_BANDS, REMEDY, padded
from boxbart.tables._cells import TextColumn, matches
from boxbart.tables._notes import TableError, quoted

_MIN_IDENTIFIERS = 10
_MAX_PADDED_CODES = 250
_INDEX_NAME = r"|unnamed: \d+(\.\d+)*|\.\.\.1|row\.?names|level_0|__index_level_\d+__|_c0"
_COUNTER_NAME = r"index|idx|#|n[or]\.?|s\.? ?no\.?|row( ?(n[or]\.?|num|number))?|obs"
_IDENTIFIER_NAME = r"(?i:(.*[\W_])?(id|uuid|guid|identifier)|id[\W_].*|rowid)|.*[a-z](Id|ID)"
# A time, a decimal number, feet and inches, a fraction or a range, in a spelling that is not read.
_QUANTITY = (
    r".*\b\d\d?:\d\d(?:[^:]*|:\d\d[^:]*)|\PL{0,3}\d+[.,]\d+(?:[^.\d].*)?"
    r"|\d' ?\d.*|[~≈<>'] ?\d+|\d{1,3} ?[-–/] ?\d{1,3}\D*"
)
_STEP = r"(?:day|week|month|quarter|year|period|age)[ _]?\d+"


def with_words_as_labels(column: TextColumn, is_target: bool) -> TextColumn:
    """`None`, Namibia's `NA` and `-` usually mean missing, but not where the column shows them to be labels."""
    if column.is_numeric or not column.missing.any() or column.missing.all():
        return column
    none, namibia, minus = (matches(column.text, word) for word in ("none", "na", "-"))
    labels = minus & matches(column.text, r"\+").any()
    if (matches(column.text, r"\D*") | column.missing).all():
        if is_target or (column.missing & ~none).any():
            labels |= none
        is_two_letters = (matches(column.text, "(?-i:[A-Z]{2})") | column.missing).all()
        if is_two_letters and (column.missing & ~namibia).any():
            labels |= namibia
    return replace(column, missing=column.missing & ~labels) if labels.any() else column


def are_padded_codes(column: TextColumn) -> bool:
    """Digits with leading zeros that recur, as postcodes do, or that would merge as numbers."""
    present = ~column.missing
    if present.sum() > min(_MAX_PADDED_CODES, column.counts.sum() / 2) or not padded(column).any():
        return False
    if not (matches(column.text, r"\d+(?:\.\d+)?") | column.missing).all():
        return False
    # Months and hours have two digits, and keep their order.
    return bool(matches(column.text, r"0\d\d+(?:\.\d+)?").any())


def as_categories(column: TextColumn, keep_case: bool) -> tuple[pd.Categorical, str]:
    """Each distinct value's label, which is the commonest of its spellings, and what was merged."""
    present = np.flatnonzero(~column.missing)
    spellings = [clean_label(text) for text in column.text.take(present).to_pylist()]
    keys = spellings if keep_case or _are_genotypes(spellings) else list(map(_key, spellings))
    labels: dict[str, str] = {}
    for at in np.argsort(-column.counts[present], kind="stable"):
        labels.setdefault(keys[at], spellings[at])
    if reason := too_many_categories(len(labels), int(column.counts[present].sum())):
        raise TableError(
            f"column {column.name!r} {reason}. List it under `drop`, or pool its rare categories"
        )
    values = np.full(len(column.text), None, object)
    values[present] = [labels[key] for key in keys]
    merged = [(text, labels[key]) for text, key in zip(spellings, keys, strict=True) if text != labels[key]]
    details = [f"{len(labels):,} label{'s' * (len(labels) != 1)}"]
    details += [f"{quoted(text)} is {quoted(label)}" for text, label in merged[:3]]
    details += [f"{len(merged) - 3:,} more spellings are merged"] * (len(merged) > 3)
    return pd.Categorical(values), ", ".join(details)


def _key(label: str) -> str:
    return re.sub(r"(?<=[^\W\d])\.$", "", folded_label(label))


def _are_genotypes(labels: list[str]) -> bool:
    """In `AA`, `Aa` and `aa`, case is all there is."""
    return all(re.fullmatch(r"(?i)(([a-z])\2)+", label) for label in labels) and any(
        not label.islower() and not label.isupper() for label in labels
    )


def never_recur(column: TextColumn) -> bool:
    """Labels from which nothing can be learned. A few rows may be there twice."""
    filled, distinct = column.counts.sum(), np.count_nonzero(column.counts)
    return (
        filled >= max(_MIN_IDENTIFIERS, len(column.codes) / 2)
        and distinct >= 0.9 * filled
        and column.counts.max() <= max(3, filled / 1000)
    )


def refuse_unread_quantities(column: TextColumn) -> None:
    """They would lose their order as categories, or be left out as an identifier. A few ranges are labels."""
    if np.count_nonzero(column.counts) > MAX_BANDS or never_recur(column):
        quantities = matches(column.text, _QUANTITY)
        if column.share(quantities) > 0.5:
            raise column.fault(quantities, f"which is neither a number nor a date in a known form. {REMEDY}")


def as_steps(column: TextColumn) -> np.ndarray | None:
    """The numbers in `Week 1`, `Week 2`, …, which are no identifier though none recurs."""
    if not (matches(column.text, _STEP) | column.missing).all():
        return None
    parts = column.text.to_pandas().str.extract(r"(\D+)(\d+)")
    return parts[1].astype(float).to_numpy() if parts[0].str.lower().nunique() == 1 else None


def is_named_as_identifier(name: str) -> bool:
    return re.fullmatch(_IDENTIFIER_NAME, name) is not None


def numbers_the_rows(name: str, is_first: bool, numbers: np.ndarray) -> str | None:
    """Why these numbers are no predictor, if their name says so too. Sorted numbers alone may be years or doses."""
    is_index = re.fullmatch(_INDEX_NAME, name, re.IGNORECASE) and (name or is_first)
    is_counter = re.fullmatch(_COUNTER_NAME, name.replace("_", " "), re.IGNORECASE)
    if not (is_index or is_counter or is_named_as_identifier(name)):
        return None
    if len(numbers) < 3 or (numbers % 1 != 0).any() or numbers.min() < 0:
        return None
    distinct, counts_on = len(np.unique(numbers)), np.mean(np.diff(numbers) == 1) > 0.5
    if is_index:
        are_years = numbers.min() >= 1500 and numbers.max() <= 2200
        return "an exported index" if (distinct == len(numbers) or counts_on) and not are_years else None
    if is_counter:
        return "the rows' numbers" if distinct == len(numbers) and counts_on and numbers.min() <= 1 else None
    return "an identifier" if distinct >= 0.9 * len(numbers) else None
