"""Settings: `config.toml` in the home folder, overridden by `CARRYOVER_<KEY>` variables."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from carryover.model.errors import InvalidInput
from carryover.model.people import LOCAL
from carryover.system.settings import DEFAULTS

# On a server, while it answers a person who keeps their own messages for less long.
EVERYONES_DAYS = "everyone's keep_turns_days"
_SWITCHES = {"1": True, "true": True, "yes": True, "on": True}
_SWITCHES |= {"0": False, "false": False, "no": False, "off": False}
# Names the background run that a process belongs to.
RUN_SETTING = "consolidation_run"
MODEL_CHOICES = ("default", "multilingual", "off")
# Other programs make variables with this prefix too, so only a near miss is taken for a slip.
_MISSPELT_FROM = 0.8


class Config(NamedTuple):
    """Read once and passed in. `settings.py` has the keys and their defaults."""

    home: Path
    values: Mapping[str, Any]
    # The keys that a variable or an argument gave, for which the file doesn't count.
    overridden: frozenset[str] = frozenset()
    # For a process that has no time to load the models that the settings name.
    by_keyword: bool = False

    def text(self, key: str) -> str:
        return str(self.values.get(key, DEFAULTS[key])).strip()

    def number(self, key: str) -> int:
        if not (text := self.text(key)).isdecimal():
            raise self._wrong(key, "a whole number")
        return int(text)

    def is_on(self, key: str) -> bool:
        if (text := self.text(key).lower()) not in _SWITCHES:
            raise self._wrong(key, "true or false")
        return _SWITCHES[text]

    def words(self, key: str) -> list[str]:
        """A setting that is a list: an array in the file, or "a, b" in either place."""
        value = self.values.get(key, DEFAULTS[key])
        items = value if isinstance(value, list) else str(value).split(",")
        return [word for item in items if (word := str(item).strip())]

    @property
    def models(self) -> str:
        choice = self.text("models").lower()
        if choice not in MODEL_CHOICES:
            raise self._wrong("models", "default, multilingual or off")
        return choice

    @property
    def background_run(self) -> str:
        return str(self.values.get(RUN_SETTING, ""))

    @property
    def stores_nothing(self) -> bool:
        """A background run's agent has memory off for its hooks' sake, and must still commit."""
        return self.is_on("off") and RUN_SETTING not in self.values

    @property
    def database_url(self) -> str | None:
        return self.text("database_url") or None

    @property
    def server_url(self) -> str | None:
        url = self.text("server_url")
        return None if url.lower() in ("", "off") else url

    @property
    def person(self) -> str:
        return " ".join(self.text("person").split()) or LOCAL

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
    written = written_in(folder / "config.toml")
    values = {**written, **variables, **given}
    # A repository can set variables, as in a client's project settings. That must not be enough to
    # have the user's key sent to a server of its choosing.
    is_redirected = values.get("server_url") != written.get("server_url")
    if is_redirected and "server_key" not in variables | given:
        values.pop("server_key", None)
    config = Config(folder, values, frozenset([*variables, *given]))
    _check(config, written, variables)
    return config


def _check(config: Config, written: Mapping[str, Any], variables: Mapping[str, str]) -> None:
    """A setting that is ignored may be the one that was to keep something out."""
    for key in written.keys() - {*DEFAULTS}:
        nearest = _nearest(key.lower(), 0.6)
        advice = f"Did you mean {nearest}?" if nearest else "Remove it."
        raise InvalidInput(f"{config.file} has the unknown setting {key!r}. {advice}")
    for key in variables.keys() - {*DEFAULTS, "home", "debug"}:
        if nearest := _nearest(key, _MISSPELT_FROM):
            raise InvalidInput(
                f"CARRYOVER_{key.upper()} is no setting. Did you mean CARRYOVER_{nearest.upper()}?"
            )
    for key in config.values.keys() & DEFAULTS.keys():
        if isinstance(DEFAULTS[key], bool):
            config.is_on(key)
        elif isinstance(DEFAULTS[key], int):
            config.number(key)


def _nearest(key: str, cutoff: float) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(key, DEFAULTS, 1, cutoff)), None)


def home_folder(
    home: str | os.PathLike[str] | None = None, environment: Mapping[str, str] = os.environ
) -> Path:
    return Path(home or environment.get("CARRYOVER_HOME") or "~/.carryover").expanduser().absolute()


def written_in(path: Path) -> dict[str, Any]:
    try:
        raw = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise InvalidInput(f"Can't read {path}: {error.strerror}.") from error

    import json
    import tomllib

    try:
        return tomllib.loads(raw.decode(json.detect_encoding(raw)))
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{path} is not valid TOML. Save it as UTF-8.") from error
    except ValueError as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}. Correct or remove it.") from error
