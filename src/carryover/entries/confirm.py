"""The token that a dry run gives, and that the real call must bring back."""

from hashlib import sha256

from carryover.entries.context import Work
from carryover.model.errors import InvalidInput


def token_for(work: Work, action: str, *reported: object) -> str:
    """Good for exactly what was reported, in this store alone."""
    digest = sha256(repr([work.tx.erasure.salt(), *reported]).encode()).hexdigest()
    return f"{action}-{digest[:10]}"


def require_token(given: str | None, token: str, argument: str = "confirm") -> None:
    if given != token:
        raise InvalidInput(
            f"{argument} doesn't fit what would be done now, so nothing was. "
            "Call again without it for a new token."
        )
