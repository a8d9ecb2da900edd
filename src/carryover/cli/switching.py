"""Changing the setting `models`: on the user's word, or in `setup` by their language."""

import os

from carryover.cli.terminal import say
from carryover.clients.catalog import all_clients
from carryover.clients.given_settings import save_settings
from carryover.memory import Memory
from carryover.model.errors import ModelUnavailable


def switch_models(memory: Memory) -> None:
    """To those of `memory`. They are fetched first, so that a failure changes nothing."""
    choice = memory.config.models
    try:
        memory.admin.fetch_models()
    except ModelUnavailable as error:
        raise ModelUnavailable(f"The models were not switched. {error}") from error
    save_settings(memory.config, {"models": choice})
    if (variable := os.environ.get("CARRYOVER_MODELS", choice) or choice) != choice:
        say(f"Warning: where CARRYOVER_MODELS is {variable}, as here, it overrides this. Unset it.")


def choose_models(memory: Memory, dry_run: bool) -> Memory:
    """Gives the memory to go on with. What the user has set is theirs, and stays."""
    if memory.config.server_url or {"models", "embedder"} & memory.config.values.keys():
        return memory
    fit = memory.models.fitting({client.name: client.folder for client in all_clients()})
    if fit.models == "default":
        say(f"Search uses the English model, as {fit.reason}.")
        say("For other languages, run `carryover models multilingual`.")
        return memory
    say(f"Search {'would use' if dry_run else 'uses'} the multilingual model, as {fit.reason}.")
    say("For English alone, `carryover models default` finds a little more.")
    if dry_run:
        return memory
    save_settings(memory.config, {"models": fit.models})
    memory.close()
    return Memory()
