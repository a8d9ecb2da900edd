"""The language that the user's system speaks to them."""

import os
import re
import sys


def locale_language() -> str | None:
    """Such as `de`. None for a locale that names no language, such as `C`."""
    names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    found = re.match(r"[a-z]{2,3}(?![a-zA-Z])", next(filter(None, names), None) or _of_windows())
    # As in gettext, this list of wishes counts only where there is a locale.
    wished = re.match(r"[a-z]{2,3}(?![a-zA-Z])", os.environ.get("LANGUAGE", ""))
    return (wished or found)[0] if found else None


def _of_windows() -> str:
    if sys.platform == "win32":
        import ctypes
        from locale import windows_locale

        return windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return ""
