"""`carryover models`."""

import click

from carryover.cli.switching import switch_models
from carryover.cli.terminal import progress_bar, say
from carryover.memory import Memory
from carryover.model.errors import InvalidInput
from carryover.system.config import MODEL_CHOICES
from carryover.text.quoting import counted


@click.command("models")
@click.argument("choice", required=False, type=click.Choice(MODEL_CHOICES, case_sensitive=False))
@click.option("--wait", is_flag=True, help="Embed the entries now, and not in the background.")
def command(choice: str | None, wait: bool) -> None:
    """Show the search models, or switch: default is for English, multilingual for any language."""
    with Memory(models=choice) as memory:
        memory.admin.require_store()
        if choice:
            if choice != "off" and memory.config.text("embedder"):
                raise InvalidInput(
                    "The setting embedder names a model of your own, which would stay in use. "
                    f"Remove it from {memory.config.file} or CARRYOVER_EMBEDDER first."
                )
            switch_models(memory)
            memory.models.keep()
        say(f"The models are {memory.config.models}.")
        if wait:
            with progress_bar() as progress:
                memory.models.embed(lambda done, total: progress("Embedding", done, total))
        if waiting := memory.models.waiting():
            say(
                f"Until they are embedded, {counted(waiting, 'text')} can be found by keyword only."
            )
            if choice and not wait:
                memory.models.embed_apart()
                say("That goes on in the background. `carryover models` shows how far it is.")
