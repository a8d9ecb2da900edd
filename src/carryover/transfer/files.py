"""Reading text and JSON from files, however they were saved."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TextIO

from carryover.model.errors import InvalidInput
from carryover.model.limits import NESTING, REQUEST_BYTES
from carryover.text.decoding import reading_of
from carryover.transfer.items import Skipped

# A larger file is streamed, so it must be Unicode and have a record on each line.
_WHOLE_BYTES = 32 * 2**20
_OPENING_CHARS = 4096
_LINE = re.compile(r".*\n|.+")
# A comment, or the fence of JSON that was pasted from a chat.
_AROUND_JSON = re.compile(r"\s*(?://|#|```)")
_NO_OBJECT = 'It is not a JSON object, such as {"content": "..."}.'


def text_of(path: Path, *, unicode_only: bool = False) -> str:
    """Any kind of line ending reads as a newline."""
    if _is_streamed(path):
        raise InvalidInput(
            f"{path.name} is over the limit of {_WHOLE_BYTES // 2**20} MB for one document. Split "
            "it. JSON Lines has no limit, and `jq -c '.[]'` makes that of an array."
        )
    reading = reading_of(path.read_bytes())
    text = str(reading)
    if reading is None or text.count("\0") > len(text) / 100 + 1:
        raise InvalidInput(f"{path.name} is not a text file. Unpack it, or save it as CSV or text.")
    if unicode_only and "utf" not in reading.encoding:
        raise InvalidInput(f"{path.name} is damaged or cut short: it is not valid UTF-8.")
    return re.sub(r"\r\n?", "\n", text).replace("\0", "")


def lines_of(
    path: Path, longest: int = REQUEST_BYTES, *, unicode_only: bool = False
) -> Iterator[tuple[int, str]]:
    """Each line with its number."""
    if _is_streamed(path):
        lines = _streamed(path, longest)
    else:
        lines = (line[0] for line in _LINE.finditer(text_of(path, unicode_only=unicode_only)))
    for number, line in enumerate(lines, 1):
        if len(line) > longest + 1:
            too_long = f"is over the limit of {longest // 2**20} MB"
            raise InvalidInput(f"Line {number} of {path.name} {too_long}. Split it.")
        # Files that were joined end to end have a byte-order mark at the start of each part.
        yield number, line.lstrip("\ufeff")


def json_of(path: Path) -> Any:
    text = "".join(_uncommented(line[0]) for line in _LINE.finditer(text_of(path)))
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
    if not _is_streamed(path):
        return text_of(path)[:_OPENING_CHARS].lstrip()
    with _opened(path, "replace") as file:
        return file.read(_OPENING_CHARS).lstrip()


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


def _is_streamed(path: Path) -> bool:
    return path.stat().st_size > _WHOLE_BYTES


def _opened(path: Path, errors: str) -> TextIO:
    with path.open("rb") as file:
        return path.open(encoding=json.detect_encoding(file.read(4)), errors=errors)


def _streamed(path: Path, longest: int) -> Iterator[str]:
    try:
        with _opened(path, "strict") as file:
            yield from iter(lambda: file.readline(longest + 2), "")
    except UnicodeDecodeError:
        limit = f"a file of over {_WHOLE_BYTES // 2**20} MB"
        raise InvalidInput(f"Save {path.name} as UTF-8 or UTF-16, which {limit} must be.") from None


def _uncommented(line: str) -> str:
    return "\n" if _AROUND_JSON.match(line) else line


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
    return not rest.startswith("{") if rest else "\n{" not in text_of(path)


def _document(path: Path) -> Iterator[tuple[str, Any]]:
    value = json_of(path)
    if isinstance(value, list):
        return ((f"item {number}", item) for number, item in enumerate(value, 1))
    return iter([("the file", value)])


def _line_values(path: Path) -> Iterator[tuple[str, Any]]:
    for number, line in lines_of(path):
        if _uncommented(line).strip():
            where = f"line {number}"
            try:
                yield where, object_in(line)
            except InvalidInput as error:
                yield where, Skipped(where, str(error))
