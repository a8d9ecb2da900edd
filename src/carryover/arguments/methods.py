"""What the typed methods of `signatures.py` are made with."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeAlias, TypeVar, cast

_T = TypeVar("_T")
_Method = TypeVar("_Method", bound=Callable[..., Any])

StrPath = str | os.PathLike[str]
OneOrMany: TypeAlias = _T | Sequence[_T]


def verb(method: _Method) -> _Method:
    """Pass a call on to `call`, so that its arguments are read exactly as an agent's are."""
    unnamed = method.__code__.co_varnames[1 : method.__code__.co_argcount]

    @wraps(method)
    def call(self: Any, /, *values: Any, **named: Any) -> Any:
        given = dict(zip(unnamed, values, strict=False))
        if len(given) < len(values) or given.keys() & named:
            # Its body is empty, so all that this does is raise Python's own TypeError.
            method(self, *values, **named)
        return self.call(method.__name__, given | named)

    return cast(_Method, call)
