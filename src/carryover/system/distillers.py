"""Which client a conversation may be sent to in the background."""

from carryover.model.errors import InvalidInput
from carryover.system.config import Config

# Those that can run headless, each by the name of its program.
AGENTS = ("claude", "codex", "gemini")
# In the home folder. The one process that makes background runs holds it.
RUNNER_LOCK = "runner.lock"


def named_agent(config: Config) -> str | None:
    """The client that the user has named for background runs."""
    agent = config.text("consolidate_with").lower()
    if agent in ("off", "false", ""):
        return None
    if agent not in AGENTS:
        raise InvalidInput(
            f"The setting consolidate_with must be {', '.join(AGENTS)} or off. "
            f"Correct {config.file}."
        )
    return agent


def distiller_for(config: Config, client: str | None) -> str | None:
    """The client that held the conversation, or if that can't run headless, the named one."""
    if not config.is_on("distil"):
        return None
    return client if client in AGENTS else named_agent(config)
