import sys

import pytest


def needs_posix(what):
    """Skips a test on Windows."""
    return pytest.mark.skipif(sys.platform == "win32", reason=f"Windows has no {what}.")
