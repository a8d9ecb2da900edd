"""Keeps the settings that `setup` was given, since some clients strip a server's environment."""

import os
from collections.abc import Sequence

from carryover.clients.files import TextFile, refusing
from carryover.clients.toml_document import TomlDocument
from carryover.system.config import Config
from carryover.system.model_cache import cache_root

# These are about one run, or about where the file itself is. A server is kept only by --server.
_NOT_KEPT = ("home", "off", "debug", "server_url", "server_key")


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


def save_settings(config: Config, settings: dict[str, str], without: Sequence[str] = ()) -> None:
    with refusing(config.file):
        config.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = TextFile.read(config.file)
        document = TomlDocument(file.text or "")
        for key, value in settings.items():
            document.put((key,), value)
        for key in set(without) & document.data.keys():
            document.delete((key,))
        file.replace_with(document.text)
