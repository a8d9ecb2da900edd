"""Reading text and JSON from files, however they were saved."""

import codecs
import json
import math
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from carryover.model.errors import InvalidInput
from carryover.model.limits import NESTING, REQUEST_BYTES
from carryover.transfer.items import Skipped

# The UTF-32 marks come first, since one of them starts like a UTF-16 mark.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE_BYTES = 4096
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
# Western text has an accent here and there. Whole words of such bytes are another script.
_OTHER_SCRIPT = re.compile("[\udc80-\udcff]{5}")
# A comment, or the fence of JSON that was pasted from a chat.
_AROUND_JSON = re.compile(r"\s*(?://|#|```)")
_NO_OBJECT = 'It is not a JSON object, such as {"content": "..."}.'


def lines_of(path: Path, longest: int = REQUEST_BYTES) -> Iterator[tuple[int, str]]:
    """Each line with its number. Any kind of line ending reads as a newline."""
    encoding = _encoding_of(path)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    with path.open(encoding=encoding, errors=errors) as file:
        for number, line in enumerate(iter(lambda: file.readline(longest + 2), ""), 1):
            if len(line) > longest + 1:
                too_long = f"is over the limit of {longest // 2**20} MB"
                raise InvalidInput(f"Line {number} of {path.name} {too_long}. Split it.")
            if _NOT_UTF8.search(line):
                line = _from_windows(line, f"Line {number} of {path.name}")
            # Files that were joined end to end have a mark at the start of each part.
            yield number, line.lstrip("\ufeff").replace("\0", "")


def text_of(path: Path) -> str:
    return "".join(line for _, line in lines_of(path, path.stat().st_size))


def json_of(path: Path) -> Any:
    text = "".join(line for _, line in _json_lines(path, path.stat().st_size))
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InvalidInput(f"{path.name} is not valid JSON ({place}: {_cause(error)}).") from None
    except (RecursionError, ValueError):
        raise InvalidInput(f"{path.name} is nested too deep, or has too long a number.") from None


def object_in(line: str) -> dict[str, Any]:
    """The JSON object that is one line of a file."""
    try:
        value = json.loads(line.strip(), strict=False)
    except json.JSONDecodeError as error:
        problem = f"It is not valid JSON (column {error.colno}: {_cause(error)})."
        raise InvalidInput(f"{problem} Write one JSON object on each line.") from None
    except RecursionError:
        raise InvalidInput(f"It is nested over the limit of {NESTING} levels deep.") from None
    except ValueError:
        raise InvalidInput("It has too long a number. Put the number in quotes.") from None
    if not isinstance(value, dict):
        raise InvalidInput(_NO_OBJECT)
    return value


def opening_of(path: Path) -> str:
    """The start of a file's text, however long its first line."""
    with path.open(encoding=_encoding_of(path), errors="replace") as file:
        return file.read(_SAMPLE_BYTES).lstrip("\ufeff").lstrip()


def objects_of(
    path: Path, lists: tuple[str, ...] = ()
) -> Iterator[tuple[str, dict[str, Any]] | Skipped]:
    """The objects of JSON Lines or of one JSON document, and where each is.

    An object that has any of these `lists` stands for the objects in them.
    """
    for where, value in _document(path) if _is_document(path) else _line_values(path):
        if isinstance(value, Skipped):
            yield value
            continue
        inside = [name for name in lists if isinstance(mapping_in(value).get(name), list)]
        listed = ((f"{name}[{n}]", item) for name in inside for n, item in enumerate(value[name]))
        for place, item in listed if inside else [(where, value)]:
            yield (place, item) if isinstance(item, dict) else Skipped(place, _NO_OBJECT)


def first_object(path: Path) -> Mapping[str, Any]:
    """Empty if there is none near the start."""
    try:
        found = (each for each in islice(objects_of(path), 5) if not isinstance(each, Skipped))
        return next(found, ("", {}))[1]
    except InvalidInput:
        return {}


def text_in(value: object) -> str:
    """This and the next three read a value that another program should have given a type."""
    return str(value).strip() if isinstance(value, str | int | float) else ""


def number_in(value: object) -> float | None:
    try:
        number = float(text_in(value))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def list_in(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def mapping_in(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _json_lines(path: Path, longest: int = REQUEST_BYTES) -> Iterator[tuple[int, str]]:
    for number, line in lines_of(path, longest):
        yield number, "\n" if _AROUND_JSON.match(line) else line


def _cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 1]
    dangling = before.endswith(",") and after in ("}", "]")
    return "a comma comes before a closing bracket" if dangling else error.msg


def _is_document(path: Path) -> bool:
    """An array, an object over several lines, or a .json file that is all one line."""
    lines = (line for line in opening_of(path).split("\n") if not _AROUND_JSON.match(line))
    first, _, rest = "\n".join(lines).lstrip().partition("\n")
    if first.strip() in ("{", "[") or re.match(r"\[\s*[{\]]", first):
        return True
    if path.suffix.lower() != ".json" or first.rstrip().endswith("}"):
        return False
    if rest:
        return not rest.startswith("{")
    return sum(1 for _, line in lines_of(path, path.stat().st_size) if line.strip()) == 1


def _document(path: Path) -> Iterator[tuple[str, Any]]:
    value = json_of(path)
    if isinstance(value, list):
        return ((f"item {number}", item) for number, item in enumerate(value, 1))
    return iter([("the file", value)])


def _line_values(path: Path) -> Iterator[tuple[str, Any]]:
    for number, line in _json_lines(path):
        if line.strip():
            where = f"line {number}"
            try:
                yield where, object_in(line)
            except InvalidInput as error:
                yield where, Skipped(where, str(error))


def _encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    if marked := next((name for mark, name in _MARKS if sample.startswith(mark)), None):
        return marked
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 8 and min(even, odd) <= max(even, odd) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    if even + odd > len(sample) / 100 + 1:
        raise InvalidInput(f"{path.name} is not a text file. Unpack it, or save it as CSV or text.")
    return "utf-8"


def _from_windows(line: str, where: str) -> str:
    if _OTHER_SCRIPT.search(line):
        raise InvalidInput(
            f"{where} is in an encoding that is none of UTF-8, UTF-16 and Windows-1252. "
            "Save the file as UTF-8."
        )
    return _NOT_UTF8.sub(
        lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), line
    )
