"""Which client a conversation may be sent to in the background."""

from carryover.clients.catalog import all_clients, find_client
from carryover.model.errors import InvalidInput
from carryover.system.config import Config

# In the home folder. The one process that makes background runs holds it.
RUNNER_LOCK = "runner.lock"


def named_agent(config: Config) -> str | None:
    """The client that the user has named for background runs."""
    agent = config.text("consolidate_with").lower()
    if agent in ("off", "false", ""):
        return None
    if not _can_distil(agent):
        able = ", ".join(client.name for client in all_clients() if client.can_distil)
        raise InvalidInput(
            f"The setting consolidate_with must be {able} or off. Correct {config.file}."
        )
    return agent


def distiller_for(config: Config, client: str | None) -> str | None:
    """The client that held the conversation, or if that can't run headless, the named one."""
    if not config.is_on("distil"):
        return None
    return client if _can_distil(client) else named_agent(config)


def _can_distil(name: str | None) -> bool:
    client = find_client(name)
    return client is not None and client.can_distil
