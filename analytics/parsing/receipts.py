"""Till receipts, from a CSV file or a workbook. Only the time and the number of each are read."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice
from typing import Literal, TypeAlias
from zoneinfo import ZoneInfo

from analytics.model.errors import InputError
from analytics.model.receipt import Receipt

DateOrder: TypeAlias = Literal["day-first", "month-first"]
_NumberedRow: TypeAlias = tuple[int, list[str]]  # its line, and its cells

MAX_BYTES = 100_000_000
_HEADER_WITHIN = 50  # lines
_NUMBERED = r"( (no|nr|num|number|id|ref|reference|#))"
_SALE = r"(receipt|transaction|trans|txn|order|invoice|ticket|sale|check|bill|bon|beleg)"
_WHEN = r"date|time|datetime|timestamp|datum|zeit|uhrzeit|heure|fecha|hora|at"
# By what a column holds, the words of its heading.
_HEADINGS = {
    "when": re.compile(rf"(?!.*zone)(.* )?({_WHEN})( .*)?"),
    "number": re.compile(rf"{_SALE}{_NUMBERED}?|{_SALE}(no|nr|id|number)|id"),
    "till": re.compile(rf"(till|register|terminal|pos|kasse|caisse){_NUMBERED}?"),
    "amount": re.compile(r"(.* )?(total|amount|gross|betrag|summe|montant)( .*)?"),
}
_TOTALS = re.compile(r"(grand |sub ?)?(totals?|sum)\b.*", re.IGNORECASE)
_CLOCK = re.compile(r"\d:\d\d")
_OTHER_CLOCK = re.compile(r"(?:^|(?<=\s))(\d\d?)[.h](\d\d)(?:\.([0-5]\d))?(?=\s*([ap]m)?$)", re.I)
_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-])(\d\d?)\2\d\d")
_NO_DATE = datetime(1904, 1, 1)


def read_receipts(content: bytes, zone: ZoneInfo, order: DateOrder | None = None) -> list[Receipt]:
    """The receipts in order of time. Rows of one number and day are one; refunds are dropped."""
    if len(content) > MAX_BYTES:
        raise InputError(f"it is over {MAX_BYTES // 10**6} MB. Export a shorter period.")
    header, rows = _table(content)
    columns = {kind: _columns(header, kind) for kind in _HEADINGS}
    sales = [(line, cells) for line, cells in rows if _is_sale(cells, header, columns)]
    if not sales:
        raise InputError("it has no receipt below its header. Export the sales of some days.")
    moments = [(line, _moment(cells, columns["when"])) for line, cells in sales]
    day_first = order == "day-first" if order else _is_day_first(moments)
    times_s: dict[tuple[date | float, str], float] = {}
    unnumbered: Counter[float] = Counter()
    for (line, text), (_, cells) in zip(moments, sales, strict=True):
        moment = _parsed(line, text, day_first)
        time_s = moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
        till, number = ("".join(cells[c] for c in columns[kind][:1]) for kind in ("till", "number"))
        if number:
            key = moment.date(), f"{till} {number}".strip()
            times_s[key] = min(time_s, times_s.get(key, time_s))
        else:
            unnumbered[time_s] += 1
            times_s[time_s, f"{till} #{unnumbered[time_s]}".strip()] = time_s
    return sorted({Receipt(time_s, number) for (_, number), time_s in times_s.items()})


def _columns(header: list[str], kind: str) -> list[int]:
    spaced = (re.sub(r"(?<=[a-z])(?=[A-Z#])", " ", cell).casefold() for cell in header)
    words = (" ".join(re.findall(r"[^\W_]+|#", cell)) for cell in spaced)
    return [place for place, text in enumerate(words) if _HEADINGS[kind].fullmatch(text)]


def _table(content: bytes) -> tuple[list[str], list[_NumberedRow]]:
    """The header and the rows under it. Every sheet and separator is tried for the best header."""
    best: tuple[tuple[int, int], list[str], list[_NumberedRow]] | None = None
    for sheet in _sheets(content):
        rows = list(enumerate(sheet, 1))
        for line, cells in islice(rows, _HEADER_WITHIN):
            if not any(not re.search(r"\d\d", cells[place]) for place in _columns(cells, "when")):
                continue
            likeness = sum(bool(_columns(cells, kind)) for kind in _HEADINGS), sum(map(bool, cells))
            if best is None or likeness > best[0]:
                best = likeness, cells, rows[line:]
    if best is None:
        raise InputError("no column is headed Date or Time. Put a header above the receipts.")
    _, header, rows = best
    return header, [(line, cells + [""] * (len(header) - len(cells))) for line, cells in rows]


def _sheets(content: bytes) -> Iterator[list[list[str]]]:
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is an old or a locked workbook. Save it as .xlsx, or as CSV.")
    if content.startswith(b"PK\x03\x04"):
        yield from _workbook_sheets(content)
        return
    from charset_normalizer import from_bytes

    text = str(from_bytes(content).best() or "").removeprefix("\ufeff")
    for separator in ",;\t|":
        try:
            rows = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
            yield [[" ".join(cell.split()) for cell in row] for row in rows]
        except csv.Error:
            continue  # its quotes make sense only with another separator


def _workbook_sheets(content: bytes) -> Iterator[list[list[str]]]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, ValueError) as error:
        raise InputError("it is no workbook that can be read. Save it as .xlsx or CSV.") from error
    for sheet in book.worksheets:
        rows = sheet.iter_rows(values_only=True)
        yield [["" if cell is None else str(cell).strip() for cell in row] for row in rows]


def _is_sale(cells: list[str], header: list[str], columns: dict[str, list[int]]) -> bool:
    first = next(filter(None, cells), "")
    if not first or _TOTALS.fullmatch(first) or cells[: len(header)] == header:
        return False
    if not any(re.search(r"\d", cells[place]) for place in columns["when"] + columns["number"]):
        return False
    amount = cells[columns["amount"][-1]] if columns["amount"] else ""
    return not (re.match(r"\D*[-−(]\D*\d|.*\d-$", amount) and re.search("[1-9]", amount))


def _moment(cells: list[str], places: list[int]) -> str:
    """A row's date and time as text, which may be in one column or two."""
    texts = [_OTHER_CLOCK.sub(_with_colons, cells[place]) for place in places]
    # A workbook gives a date alone as its midnight.
    dates = [text.removesuffix(" 00:00:00") for text in texts]
    clock = next((text for text in dates if _CLOCK.search(text)), "")
    if not clock:
        return next((text for text in texts if _CLOCK.search(text)), " ".join(texts))
    if not re.match(r"\d\d?:", clock):
        return clock
    return f"{next((text for text in dates if text and not _CLOCK.search(text)), '')} {clock}"


def _with_colons(clock: re.Match[str]) -> str:
    is_date = clock[3] and not clock.start()  # 14.05.25
    return clock[0] if is_date else ":".join(filter(None, clock.group(1, 2, 3)))


def _is_day_first(moments: list[tuple[int, str]]) -> bool:
    found = [(line, each) for line, text in moments if (each := _DAY_AND_MONTH.search(text))]
    day_first = any(int(each[1]) > 12 or each[2] == "." for _, each in found)
    month_first = any(int(each[3]) > 12 for _, each in found)
    unclear = [(line, each) for line, each in found if int(each[1]) != int(each[3])]
    if day_first == month_first and unclear:
        line, each = unclear[0]
        raise InputError(
            f"line {line} has {each.string!r}, and the file does not show whether days or months "
            "come first. Choose the date order: day-first or month-first."
        )
    return day_first


def _parsed(line: int, text: str, day_first: bool) -> datetime:
    from dateutil.parser import parse

    try:
        is_day_first = day_first and bool(_DAY_AND_MONTH.search(text))
        moment: datetime = parse(text, default=_NO_DATE, dayfirst=is_day_first)
    except (ValueError, OverflowError):
        moment = _NO_DATE
    if not (_CLOCK.search(text) and 1990 < moment.year < 2200):
        raise InputError(
            f"line {line} has {text.strip()!r}, which is not a date with a time of day. "
            "Give each receipt both, as in 2025-05-14 08:30."
        )
    return moment
