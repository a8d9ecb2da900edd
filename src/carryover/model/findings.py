"""What `doctor` has to say of one part of an installation."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    subject: str
    # Only a failure makes `doctor` fail.
    level: Literal["ok", "warning", "failure"]
    message: str
    remedy: str | None = None
