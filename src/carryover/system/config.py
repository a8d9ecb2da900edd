"""Settings: `config.toml` in the home folder, overridden by `CARRYOVER_<KEY>` variables."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from carryover.model.errors import InvalidInput
from carryover.text.decoding import decoded

_Setting = TypeVar("_Setting", str, int, bool)
_SWITCHES = {"1": True, "true": True, "yes": True, "on": True}
_SWITCHES |= {"0": False, "false": False, "no": False, "off": False}
MODEL_CHOICES = ("default", "multilingual", "off")
SETTINGS = (
    "database_url", "workspace", "lock_wait_ms", "keep_backups", "pool_size", "models", "embedder",
    "reranker", "query_prefix", "passage_prefix", "model_cache", "off", "server_wait_ms",
    "keep_turns_days", "consolidate_every", "consolidate_with", "consolidate_model",
    "consolidate_runs_per_day", "consolidate_seconds", "author", "checkpoint_sync_seconds",
    "git_timeout_seconds", "tools", "allowed_hosts", "allowed_origins", "rate_limit",
    "default_vault",
)  # fmt: skip


class Config(NamedTuple):
    """Read once and passed in. Each part of Carryover asks for its own keys with `get`."""

    home: Path
    values: Mapping[str, Any]

    def get(self, key: str, default: _Setting) -> _Setting:
        """A setting, as the type of its default."""
        value = self.values.get(key, default)
        text = str(value).strip()
        if isinstance(default, bool):
            if text.lower() in _SWITCHES:
                return _SWITCHES[text.lower()]
            raise self._wrong(key, "true or false")
        if isinstance(default, int):
            if text.isdecimal():
                return int(text)
            raise self._wrong(key, "a whole number")
        return text

    def words(self, key: str) -> list[str]:
        """A setting that is a list: an array in the file, or "a, b" in either place."""
        value = self.values.get(key, [])
        items = value if isinstance(value, list) else str(value).split(",")
        return [word for item in items if (word := str(item).strip())]

    @property
    def models(self) -> str:
        choice = self.get("models", "default").lower()
        if choice not in MODEL_CHOICES:
            raise self._wrong("models", "default, multilingual or off")
        return choice

    @property
    def database_url(self) -> str | None:
        return self.get("database_url", "") or None

    @property
    def file(self) -> Path:
        return self.home / "config.toml"

    def _wrong(self, key: str, expected: str) -> InvalidInput:
        return InvalidInput(
            f"The setting {key} must be {expected}, not {self.values[key]!r}. "
            f"Correct it in {self.file} or in CARRYOVER_{key.upper()}."
        )


def load_config(
    home: str | os.PathLike[str] | None = None,
    environment: Mapping[str, str] = os.environ,
    **overrides: object,
) -> Config:
    """Overrides that aren't None win over the environment, which wins over the file."""
    variables = {
        name.removeprefix("CARRYOVER_").lower(): value
        for name, value in environment.items()
        if name.startswith("CARRYOVER_") and value
    }
    folder = home_folder(home, environment)
    given = {key: value for key, value in overrides.items() if value is not None}
    return Config(folder, {**_read_file(folder / "config.toml"), **variables, **given})


def home_folder(
    home: str | os.PathLike[str] | None = None, environment: Mapping[str, str] = os.environ
) -> Path:
    return Path(home or environment.get("CARRYOVER_HOME") or "~/.carryover").expanduser().absolute()


def _read_file(path: Path) -> dict[str, Any]:
    try:
        raw = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise InvalidInput(f"Can't read {path}: {error.strerror}.") from error

    import tomllib

    try:
        return tomllib.loads(decoded(raw, "strict"))
    except ValueError as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}. Correct or remove it.") from error
