"""Dates, times of day and durations in their usual spellings. pandas parses them, and Babel knows the months."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from babel.dates import get_day_names, get_month_names

from boxbart._column_rules import folded_label
from boxbart.tables._amounts import REMEDY
from boxbart.tables._cells import TextColumn, matches

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_LANGUAGES = ("en", "de", "de_AT", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl", "ru", "tr")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ISO = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?"
_CLOCK = (
    r"(?P<sign>-?)(?P<hours>\d{1,6}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
)
_TIME = rf"(?:t|,? | at ){_CLOCK} ?(?P<zone>z|utc|gmt|)(?P<offset>[-+]\d\d(?::?\d\d)?|)"
_SPAN = r"-?\d+ days?,? \+?\d+:\d\d:[\d.]+|-?\d+ days?|(?:[\d.]+ ?(?:h|m|min|s) ?){1,3}|PT(?:[\d.]+[HMS])+"
_YEAR = r"(?:1[5-9]|2[01])\d\d"
_COULD_BE_DATE = rf".*(?:\d\D{{1,3}}\d+\D{{1,3}}\d|{_YEAR}\D+\d|\d\D+{_YEAR}|\pL{{3}}\W*\d|\d\W*\pL{{3}}).*"
_PLAIN_DATE = rf"(?:(?:\d+|{'|'.join(_MONTHS)}|q|w) ?\b){{2,3}}"
# What a date looks like once `_plain` has been over it, and how to read that.
_FORMATS = {
    r"\d{4} \d\d? \d\d?": "%Y %m %d",
    r"\d\d? [a-z]{3} \d{4}": "%d %b %Y",
    r"[a-z]{3} \d\d? \d{4}": "%b %d %Y",
    r"\d{4} [a-z]{3} \d\d?": "%Y %b %d",
    r"\d\d? [a-z]{3} \d\d": "%d %b %y",
    r"[a-z]{3} \d\d? \d\d": "%b %d %y",
    rf"[a-z]{{3}} {_YEAR}": "%b %Y",
    rf"{_YEAR} [a-z]{{3}}": "%Y %b",
    rf"{_YEAR} \d\d?": "%Y %m",
    rf"\d\d? {_YEAR}": "%m %Y",
}
_FORMATS_BY_ORDER = {
    "dmy": {r"\d\d? \d\d? \d{4}": "%d %m %Y", r"\d\d? \d\d? \d\d": "%d %m %y"},
    "mdy": {r"\d\d? \d\d? \d{4}": "%m %d %Y", r"\d\d? \d\d? \d\d": "%m %d %y"},
    "ymd": {r"\d\d \d\d \d\d": "%y %m %d"},
}
_FIRST_SHORT_YEAR = 1940
_SAMPLE = 200


class Dates(NamedTuple):
    """Each distinct value's date. There is a reading for each order of day and month that is possible."""

    column: TextColumn
    readings: dict[str, pd.Series]

    @property
    def shown_order(self) -> str | None:
        return next(iter(self.readings)) or None if len(self.readings) == 1 else None

    def chosen(self, order: str | None) -> tuple[pd.Series, str]:
        """The dates and what was assumed. `order` counts only where the column leaves it open."""
        if len(self.readings) == 1:
            (order,) = self.readings
        if order not in self.readings:
            first, second, *_ = self.readings.values()
            choices = " or ".join(f'"{each}"' for each in self.readings)
            reason = f"which could be {' or '.join(map(ORDERS.__getitem__, self.readings))}"
            raise self.column.fault((first != second).to_numpy(), f"{reason}. Set `date_order` to {choices}")
        return self.readings[order], ORDERS.get(order, "")


def as_durations(column: TextColumn) -> pd.Series | None:
    """Each distinct value's length of time. A time of day is the time since midnight."""
    text = pc.replace_substring_regex(pc.ascii_lower(column.text), r"^(\d\d?) ?([ap]m)$", r"\1:00\2")
    clocks, spans = matches(text, _CLOCK), matches(text, _SPAN)
    # `5 m` alone may as well be metres.
    if column.share(clocks | spans) <= 0.5 or not (clocks | (spans & np.isnan(column.numbers))).any():
        return None
    durations = _clock(pc.extract_regex(text, f"^{_CLOCK}$"))
    if spans.any():
        spelled = pd.to_timedelta(column.text.to_pandas().where(spans), errors="coerce")
        durations = durations.where(~spans, spelled)
    _require_all(column, durations, "time")
    return durations


def as_dates(column: TextColumn, order: str | None) -> Dates | None:
    """None if most of the column is something else."""
    if (matches(column.text, _ISO) | column.missing).all():
        text = column.text.to_pandas().mask(column.missing)
        dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        _require_all(column, dates, "date")
        return Dates(column, {"": _zoned(dates, bool(matches(column.text, r".*:.*[-+Z].*").any()))})
    if column.share(matches(column.text, _COULD_BE_DATE)) <= 0.5:
        return None
    sample = _without_times(_lowered(column.text[:_SAMPLE])).to_pylist()
    if not any(re.fullmatch(_PLAIN_DATE, _plain(day)) for day in sample):
        return None
    days, times, has_zone = _days_and_times(column)
    places, distinct = days.factorize()
    readings = {
        each: dates.take(places).reset_index(drop=True)
        for each, dates in _readings(pd.Series(distinct)).items()
    }
    shares = {each: column.share(dates.notna().to_numpy()) for each, dates in readings.items()}
    best = max(shares, key=shares.__getitem__)
    if shares[best] <= 0.5:
        return None
    _require_all(column, readings[best], "date like the others")
    possible = {each: dates for each, dates in readings.items() if shares[each] == 1}
    likely = possible if order in possible else _likely(possible, days[~column.missing])
    if len(possible) > 1 and all(dates.equals(readings[best]) for dates in possible.values()):
        likely = {"": readings[best]}
    return Dates(column, {each: _zoned(dates + times, has_zone) for each, dates in likely.items()})


def _require_all(column: TextColumn, values: pd.Series, kind: str) -> None:
    if (unread := values.isna().to_numpy() & ~column.missing).any():
        raise column.fault(unread, f"which is no {kind}. {REMEDY}")


def _zoned(dates: pd.Series, has_zone: bool) -> pd.Series:
    return dates.dt.tz_localize(None).dt.tz_localize("UTC" if has_zone else None)


def _days_and_times(column: TextColumn) -> tuple[pd.Series, pd.Series, bool]:
    """Each value's text without its time of day, that time in UTC, and whether any names its zone."""
    text = _lowered(column.text)
    found = pc.extract_regex(text, _TIME)
    offsets = pc.struct_field(found, "offset").fill_null("")
    has_zone = (matches(offsets, ".+") | matches(pc.struct_field(found, "zone").fill_null(""), ".+")).any()
    places, distinct = offsets.to_pandas().factorize()
    shifts = pd.to_timedelta([_offset_minutes(offset) for offset in distinct], unit="min").take(places)
    times = _clock(found).fillna(pd.Timedelta(0)) - shifts
    days = _without_times(text).to_pandas().str.strip().mask(column.missing, "")
    return days, times.dt.as_unit("us"), bool(has_zone)


def _lowered(text: pa.Array) -> pa.Array:
    """In lower case, and with colons in a time such as 18.30.00."""
    text = pc.utf8_lower(pc.utf8_normalize(text, "NFKC"))
    return pc.replace_substring_regex(text, r"(\d) (\d\d?)\.(\d\d)\.(\d\d)$", r"\1 \2:\3:\4")


def _without_times(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, _TIME, " ")


def _offset_minutes(offset: str) -> int:
    digits = offset[1:].replace(":", "").ljust(4, "0")
    return (60 * int(digits[:2]) + int(digits[2:])) * (-1 if offset.startswith("-") else 1)


def _clock(found: pa.Array) -> pd.Series:
    def number(name: str) -> np.ndarray:
        digits = pc.replace_substring(pc.struct_field(found, name), ",", ".")
        return pc.utf8_lpad(digits, 1, "0").cast(pa.float64()).to_numpy(zero_copy_only=False)

    half, sign = (pc.struct_field(found, name).fill_null("") for name in ("half", "sign"))
    hours = np.where(matches(half, "[ap]"), number("hours") % 12 + 12 * matches(half, "p"), number("hours"))
    seconds = (3600 * hours + 60 * number("minutes") + number("seconds")) * np.where(
        matches(sign, "-"), -1, 1
    )
    return pd.Series(np.round(seconds * 1e6).astype("timedelta64[us]"))


def _readings(days: pd.Series) -> dict[str, pd.Series]:
    """The dates under each order of day, month and year, with NaT for what is none."""
    plain = _first_years(days).map(_plain)
    # Versions such as 1.2.10 are not dates.
    if days.str.fullmatch(r"(\d\d?\.\d\.\d\d?)?").all() and days.str.partition(".")[0].nunique() < 10:
        plain[:] = ""
    common = _parsed(plain, _FORMATS | _month_and_number(days, plain)).fillna(_periods(plain))
    return {order: common.fillna(_parsed(plain, formats)) for order, formats in _FORMATS_BY_ORDER.items()}


def _first_years(days: pd.Series) -> pd.Series:
    """A season or financial year such as 2011/12 starts in its first year."""
    years = days.str.extract(rf"^({_YEAR})[-/–](?:\d\d)?(\d\d)$").astype(float)
    if ((years[0] + 1) % 100 == years[1]).sum() == (days != "").sum() > 1:
        return days.str[:4] + "-01"
    return days


def _plain(day: str) -> str:
    """Numbers and English months, parted by spaces."""
    words = re.findall(r"[0-9]+|[^\W\d_]+", re.sub(r"[年月日년월일]|(?<=\d{4})m(?=\d)", " ", day))
    months, fillers = _words() if any(word.isalpha() for word in words) else ({}, frozenset())
    # "mar" is also a Tuesday, and a weekday comes before the month.
    if sum(word in months for word in words) > 1 and words[0] in fillers:
        words = words[1:]
    return " ".join(months.get(word, word) for word in words if word in months or word not in fillers)


@cache
def _words() -> tuple[dict[str, str], frozenset[str]]:
    """The months' names, and the words that say nothing."""
    months, fillers = (
        {"sept": "sep", "mrz": "mar"},
        {"st", "nd", "rd", "th", "er", "of", "de", "tues", "thurs"},
    )
    for language in _LANGUAGES:
        for width in ("wide", "abbreviated"):
            fillers |= {
                folded_label(day).rstrip(".") for day in get_day_names(width, locale=language).values()
            }
            for context in ("format", "stand-alone"):
                for number, name in get_month_names(width, context, language).items():
                    months.setdefault(name.lower().rstrip("."), _MONTHS[number - 1])
    return months, frozenset(fillers)


def _month_and_number(days: pd.Series, plain: pd.Series) -> dict[str, str]:
    """In `Jan-21` the number is a year, as spreadsheets write it. In `21 Jan` it is a day, of no stated year."""
    month_first, month_last = r"[a-z]{3} \d\d?", r"\d\d? [a-z]{3}"
    short = plain[plain.str.fullmatch(f"{month_first}|{month_last}")]
    digits = short.str.extract(r"(\d+)")[0]
    if short.empty:
        return {}
    numbers, months = digits.astype(int), short.str.extract("([a-z]+)")[0].nunique()
    is_marked = days[short.index].str.fullmatch(r"\D+[-'’/]\d\d").all()
    is_narrow = numbers.max() - numbers.min() < 10 and months > 2 and numbers.min() > 1
    if digits.str.len().min() == 2 and (numbers.max() > 31 or is_marked or is_narrow):
        return {month_first: "%b %y", month_last: "%y %b"}
    return {month_first: "%b %d", month_last: "%d %b"}


def _parsed(plain: pd.Series, formats: dict[str, str]) -> pd.Series:
    dates = pd.Series(pd.NaT, plain.index, "datetime64[us]")
    for shape, spelling in formats.items():
        if (fitting := plain[plain.str.fullmatch(shape)]).empty:
            continue
        if "%y" not in spelling.lower():
            fitting, spelling = fitting + " 2000", f"{spelling} %Y"  # A leap year has every day.
        found = pd.to_datetime(fitting, format=spelling, errors="coerce").dropna()
        dates[found.index] = _in_one_century(found) if "%y" in spelling and len(found) else found
    return dates


def _in_one_century(dates: pd.Series) -> pd.Series:
    """Two-digit years run on from the widest gap between them, so that 1965 and 1972 stay in order."""
    years = np.unique(dates.dt.year % 100)
    first = years[np.diff(years, prepend=years[-1] - 100).argmax()]
    since = (dates.dt.year - first) % 100
    middle = first + since.max() // 2
    start = _FIRST_SHORT_YEAR + (middle - _FIRST_SHORT_YEAR) % 100 - since.max() // 2
    parts = {"year": start + since, "month": dates.dt.month, "day": dates.dt.day}
    return pd.to_datetime(pd.DataFrame(parts), errors="coerce")


def _periods(plain: pd.Series) -> pd.Series:
    """Quarters and ISO weeks, at their first day."""
    ordered = plain.str.replace(rf"^([qw] \d+) ({_YEAR})$", r"\2 \1", regex=True)
    for quarter in range(4):
        ordered = ordered.str.replace(rf" q {quarter + 1}$", f" q {3 * quarter + 1}.", regex=True)
    starts = ordered.str.replace(r"( w \d+)$", r"\1 1", regex=True)
    quarters = _parsed(starts, {rf"{_YEAR} q \d+\.": "%Y q %m."})
    weeks = starts.where(starts.str.fullmatch(rf"{_YEAR} w \d+ 1"))
    return quarters.fillna(pd.to_datetime(weeks, format="%G w %V %u", errors="coerce"))


def _likely(possible: dict[str, pd.Series], days: pd.Series) -> dict[str, pd.Series]:
    """Leave out the readings that nobody means."""
    likely = dict(possible)
    spans = {order: dates.max() - dates.min() for order, dates in possible.items()}
    if "ymd" in likely and spans["ymd"] > min(spans.values()):
        del likely["ymd"]
    if "dmy" in likely and days.str.contains(r"\d\. ?\d").any() and not days.str.contains("/").any():
        likely.pop("mdy", None)
    monthly = {
        order: dates
        for order, dates in likely.items()
        if (dates.dropna().dt.day == 1).all() and dates.dt.year.nunique() > 1
    }
    return monthly or likely
