"""Where the models are kept."""

from pathlib import Path

from carryover.system.config import Config


def cache_root(config: Config) -> Path:
    if setting := config.text("model_cache"):
        return config.home / Path(setting).expanduser()

    import platformdirs

    return platformdirs.user_cache_path("carryover", appauthor=False) / "models"
