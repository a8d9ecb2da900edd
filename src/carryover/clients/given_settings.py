"""Keeps the settings that `setup` was given, since some clients strip a server's environment."""

import os

from carryover.clients.files import TextFile, refusing
from carryover.clients.toml_document import TomlDocument
from carryover.system.config import Config
from carryover.system.model_cache import cache_root

# These are about one run, or about where the file itself is.
_NOT_KEPT = ("home", "off", "debug")


def unsaved_settings(config: Config) -> dict[str, str]:
    """What the environment says, and config.toml doesn't."""
    given = {
        key: str(value)
        for key, value in config.values.items()
        if os.environ.get(f"CARRYOVER_{key.upper()}") and key not in _NOT_KEPT
    }
    if os.environ.get("XDG_CACHE_HOME") and "model_cache" not in config.values:
        given["model_cache"] = str(cache_root(config))
    with refusing(config.file):
        saved = TomlDocument(TextFile.read(config.file).text or "").data
    return {key: value for key, value in given.items() if str(saved.get(key)) != value}


def save_settings(config: Config, settings: dict[str, str]) -> None:
    with refusing(config.file):
        config.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = TextFile.read(config.file)
        document = TomlDocument(file.text or "")
        for key, value in settings.items():
            document.put((key,), value)
        file.replace_with(document.text)
