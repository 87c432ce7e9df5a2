"""Numbers as people write them: with either decimal mark, thousands, a currency, a percent sign or a unit."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from babel import Locale
from babel.numbers import list_currencies

from boxbart._column_rules import MAX_EXACT_INTEGER
from boxbart.tables._cells import Column, TextColumn, matches

REMEDY = "Correct it, or list the column under `categorical` or `drop`"
MAX_BANDS = 20
_OTHER_MARK = {".": ",", ",": "."}
_PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_EITHER_MARK = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_AMOUNT = (
    r"^(?P<open>\(?)(?P<sign>[-+]?) ?(?P<before>[\pL\p{Sc}%]{1,4}\.? |[\pL\p{Sc}%]{0,4}) ?(?P<inner>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d+|[.,]-?)?)(?P<trailing>[-)]?) ?"
    r"(?P<after>(?:° ?)?[\pL\p{Sc}%‰°/\x22'](?:/100 ?|[\pL\p{Sc}%°/·^.]){0,14}(?: \pL{1,8}\.?){0,3}[23]?|)"
    r"(?P<close>\)?)$"
)
_LOCALES = ("en", "de_CH", "en_ZA", "en_PK", "es_PE", "id", "ms", "pl", "cs", "hu", "sv", "tr")
_GLUED_CODES = ("USD", "EUR", "GBP", "CHF", "JPY", "Rp", "Rs", "RM", "kr")
_BAND = r"(?:[<>≤≥]=? ?\d+|\d+(?:\+|-| ?[-–] ?\d+| or (?:more|less|fewer)))(?: \pL+)?"
_MAX_UNITS = 10


class _Parts(NamedTuple):
    """Each distinct value taken apart. Its digits are empty if it is no amount."""

    digits: pa.Array
    negative: np.ndarray | bool
    units: pa.Array | None
    fits: dict[str, np.ndarray]
    """For each decimal mark, the values that are numbers with it."""


def with_amounts(
    columns: Sequence[Column], ignored: Collection[int], decimal: str | None, usual_mark: str | None
) -> list[Column]:
    """Read every cell that is an amount. A column that does not show its decimal mark takes the others'."""
    read, undecided, shown = list(columns), {}, set()
    for at, column in enumerate(columns):
        if isinstance(column, TextColumn):
            parts = _parts(column)
            if mark := _shown_mark(column, parts):
                read[at] = parsed = _parsed(column, parts, mark)
                shown |= {mark} if parsed.is_numeric and at not in ignored else set()
            else:
                undecided[at] = column, parts
    mark = decimal or (shown.pop() if len(shown) == 1 else usual_mark)
    for at, (column, parts) in undecided.items():
        read[at] = _parsed(column, parts, mark)
    return read


def as_numbers(column: TextColumn) -> tuple[np.ndarray | pd.api.extensions.ExtensionArray, str] | None:
    """Each distinct value's number and what was converted, or None if the column does not hold amounts."""
    present, amounts = ~column.missing, ~np.isnan(column.numbers)
    if column.share(amounts) < 0.5 and 2 * amounts.sum() < present.sum():
        return None
    units = _units(column, amounts)
    if _are_codes(column, units):
        return None
    if (present & ~amounts).any():
        raise column.fault(~amounts, f"unlike its {column.counts[amounts].sum():,} numbers. {REMEDY}")
    if np.isinf(column.numbers).any():
        raise column.fault(np.isinf(column.numbers), "which is infinite. Clip it, or leave it empty")
    if column.mark is None and (marked := matches(column.text, r".*\d[.,]\d.*") & ~column.stored).any():
        raise column.fault(marked, 'whose mark may part decimals or thousands. Set `decimal` to "." or ","')
    unit = _one_unit(column, units)
    details = [f"in {unit}"] * bool(unit) + ["with a decimal comma"] * _has_decimal_comma(column)
    return _exact(column), ", ".join(details)


def _parts(column: TextColumn) -> _Parts:
    text, plain = column.text, matches(column.text, _PLAIN)
    if (plain | column.missing).all():
        only_point = pc.match_substring(text, ".").to_numpy(zero_copy_only=False)
        if only_point.any():
            only_point &= ~matches(text, _EITHER_MARK)
        return _Parts(text, False, None, {".": plain, ",": plain & ~only_point})
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.utf8_normalize(text, "NFKC")
        text = pc.replace_substring(pc.replace_substring_regex(text, "[−–]", "-"), "’", "'")
    if (matches(text, _number(",")) | column.missing).all():
        return _Parts(text, False, None, {mark: matches(text, _number(mark)) for mark in _OTHER_MARK})
    # Matching is several times faster than extracting, and rules out most text.
    found = pc.extract_regex(pc.if_else(pc.match_substring_regex(text, _AMOUNT), text, None), _AMOUNT)
    part = {field.name: pc.struct_field(found, field.name).fill_null("") for field in found.type}
    signs = _joined(*(part[name] for name in ("open", "sign", "inner", "trailing", "close")))
    before = pc.unique(part["before"])
    currencies = before.filter([not each or _is_currency(each) for each in before.to_pylist()])
    is_amount = pc.and_(pc.is_in(part["before"], currencies), matches(signs, r"[-+]?|\(\)"))
    is_amount = pc.and_not(is_amount, matches(text, r".*\d-\pL.*"))  # 6-MP is a drug.
    digits = pc.if_else(is_amount, pc.utf8_rtrim(part["digits"], ".,-"), pa.scalar("", text.type))
    units = _joined(pc.utf8_rtrim(part["before"], " "), part["after"])
    fits = {mark: matches(digits, _number(mark)) for mark in _OTHER_MARK}
    return _Parts(digits, matches(signs, r"-|\(\)"), units, fits)


def _joined(*parts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, pa.scalar("", parts[0].type))


def _number(mark: str) -> str:
    apart = f"[{_OTHER_MARK[mark]} ']"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    grouped = rf"(?:[1-9]\d{{0,2}}(?:{apart}\d{{3}})+{lakhs})(?:[{mark}]\d*)?"
    return rf"[-+]?(?:{grouped}|(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?)"


def _is_currency(prefix: str) -> bool:
    """`R 12` and `USD12` are amounts, but `R12`, `TOP10` and `Lot 12` are labels."""
    symbol = prefix.rstrip(". ")
    if symbol == "%" or symbol in _GLUED_CODES or any(unicodedata.category(c) == "Sc" for c in symbol):
        return True
    return prefix.endswith(" ") and symbol in _currencies()


@cache
def _currencies() -> frozenset[str]:
    symbols = (symbol for name in _LOCALES for symbol in Locale.parse(name).currency_symbols.values())
    return frozenset({*list_currencies(), *(symbol.rstrip(".") for symbol in symbols), "Fr"})


def _shown_mark(column: TextColumn, parts: _Parts) -> str | None:
    point, comma = (column.counts[parts.fits[mark] & ~column.stored].sum() for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def _parsed(column: TextColumn, parts: _Parts, mark: str | None) -> TextColumn:
    numbers, point = np.full(len(column.text), np.nan), mark or "."
    typed = parts.fits[point] & ~column.stored
    digits = parts.digits.filter(typed)
    if parts.digits is not column.text or point == "," or not matches(digits, _PLAIN).all():
        digits = pc.replace_substring_regex(digits, f"[{_OTHER_MARK[point]} ']", "")
        digits = pc.replace_substring(digits, point, ".")
    numbers[typed] = digits.cast(pa.float64()).to_numpy()
    np.negative(numbers, out=numbers, where=parts.negative)
    if column.stored.any():
        numbers[column.stored] = column.text.filter(column.stored).cast(pa.float64()).to_numpy()
    return replace(column, numbers=numbers, units=parts.units, mark=mark)


def _units(column: TextColumn, amounts: np.ndarray) -> list[str]:
    """The units that occur, with an empty one for bare numbers. Zero needs none."""
    if column.units is None:
        return [""]
    return pc.unique(column.units.filter(amounts & (column.numbers != 0))).to_pylist()


def _are_codes(column: TextColumn, units: list[str]) -> bool:
    """Such as `1st`, `2nd`; `12A`, `14C`; `1 low`, `2 high`; and `01`, `02`, `X9`."""
    named, amounts = set(units) - {""}, ~np.isnan(column.numbers)
    if _are_bands(column):
        return True
    if (named or (~amounts & ~column.missing).any()) and column.share(padded(column)) > 0.2:
        return True
    if not named or ("" in units and column.share(amounts & matches(column.units, "")) > 0.5):
        return False
    if amounts.sum() <= (~amounts & ~column.missing).sum():
        return True
    if len(named) > _MAX_UNITS or {unit.lower() for unit in named} <= {"st", "nd", "rd", "th"}:
        return True
    is_lettered = all(re.fullmatch("[A-Z]", unit) for unit in named) and not named <= set("KMB")
    return len({_singular(unit) for unit in named}) > 1 and (
        len(named) == amounts.sum()
        or any(" " in unit for unit in named)
        or bool(is_lettered and (matches(column.text, r"\w+") | column.missing).all())
    )


def _are_bands(column: TextColumn) -> bool:
    """Such as `0`, `1`, `2+`, and the ages `50-`, `55-`, which are not negative."""
    present = ~column.missing
    if present.sum() > MAX_BANDS or not (bands := matches(column.text, _BAND)).any():
        return False
    counted = bands & ~matches(column.text, r"\d*[1-46-9]-")
    others = present & ~counted
    if matches(column.text, r"\d+-").any():
        return not others.any()
    return bool(
        matches(column.text.filter(others), r"\d+(?: \pL+)?").all() and column.counts[bands].max() > 1
    )


def padded(column: TextColumn) -> np.ndarray:
    """The values that have a zero before their first digit."""
    return matches(column.text, r"0\d+(?:\.\d+)?")


def _one_unit(column: TextColumn, units: list[str]) -> str:
    named = [unit for unit in units if unit]
    if not named or column.units is None:
        return ""
    is_money = len(named) == 1 and _is_currency(f"{named[0]} ") and named != ["%"]
    if len({_singular(unit) for unit in units}) == 1 or is_money:
        return named[0]
    rows = {unit: pc.equal(column.units, unit).to_numpy(zero_copy_only=False) for unit in units}
    usual = max(units, key=lambda unit: column.share(rows[unit]))
    others = np.any([rows[unit] for unit in units if _singular(unit) != _singular(usual)], axis=0)
    held = f"amounts in {usual}" if usual else "numbers without a unit"
    raise column.fault(others & (column.numbers != 0), f"unlike its {held}. {REMEDY}")


def _singular(unit: str) -> str:
    """`rooms` and `room` are one unit, and so are `KG` and `kg`, but not `ms` and `m`, or `mW` and `MW`."""
    unit = unit.rstrip(".")
    unit = unit.removesuffix("s") if len(unit) > 2 else unit
    return unit if unit[:1] in "mM" and len(unit) < 4 else unit.lower()


def _has_decimal_comma(column: TextColumn) -> bool:
    return column.mark == "," and pc.any(pc.match_substring(column.text, ",")).as_py()


def _exact(column: TextColumn) -> np.ndarray | pd.api.extensions.ExtensionArray:
    """Floats, unless they would merge large whole numbers."""
    largest = np.abs(column.numbers[~column.missing]).max(initial=0)
    if MAX_EXACT_INTEGER <= largest < 2**63 and (matches(column.text, r"-?\d+") | column.missing).all():
        whole = pc.if_else(column.missing, None, column.text).cast(pa.int64())
        return pd.array(whole.to_pylist(), "Int64")
    return column.numbers
