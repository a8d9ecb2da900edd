"""For input that may be either used or refused, so that both outcomes are checked."""

from carryover import InvalidInput


def unless_refused(call, *arguments, **options):
    """What the call returns, or None if it refuses the input and says why."""
    try:
        result = call(*arguments, **options)
    except InvalidInput as error:
        reason = str(error)
    else:
        assert result is not None
        return result
    assert reason.strip()
    return None
