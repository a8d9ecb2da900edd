"""Choosing the models that fit a user's language, and moving a store over to them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from carryover.briefing.languages import CHOSEN, is_foreign, memories_in, prompts_in
from carryover.entries.context import Context
from carryover.search.backlog import fill_vectors, waiting_vectors
from carryover.search.languages import Writing, writing_of
from carryover.system.locales import locale_language
from carryover.system.processes import detach
from carryover.transfer.past_prompts import past_prompts


class Fit(NamedTuple):
    # A value of the setting `models`.
    models: str
    reason: str


class Models:
    """The models that search by meaning."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def fitting(self, clients: Mapping[str, Path]) -> Fit:
        """By the user's own prompts, to these clients or in the store, and by their memories.

        With neither, it goes by their locale.
        """
        past, (stored, memories) = writing_of(past_prompts(clients)), self._stored_writing()
        # The store's prompts may be the same ones.
        written = max(past, stored, key=lambda writing: writing.told)
        if written.needs_multilingual:
            share = f"{written.other} of {written.told}"
            return Fit("multilingual", f"your prompts are in another language ({share} read)")
        if is_foreign(memories):
            return Fit("multilingual", "much of this memory is in another language")
        if written.told:
            return Fit("default", "your prompts are in English")
        if (language := locale_language()) not in (None, "en"):
            return Fit("multilingual", f"your system's language is {language}")
        return Fit("default", "nothing shows that you write another language")

    def waiting(self) -> int:
        """How many texts these models have yet to embed."""
        if not self._has_store:
            return 0
        with self._context.read_everywhere() as work:
            return waiting_vectors(work.tx, self._context.searcher.models)

    def keep(self) -> None:
        """Note that the user has chosen these, so that no others are offered."""
        with self._context.write_everywhere() as work:
            work.tx.state.put(*CHOSEN, self._context.config.models)

    def embed(self, progress: Callable[[int, int], None] | None = None) -> None:
        """Embed all that is waiting, in place of any other process that is at it."""
        context, models = self._context, self._context.searcher.models
        fill_vectors(
            context.store, context.workspace, models, context.clock, wait=True, progress=progress
        )

    def embed_apart(self) -> None:
        """The same in a process of its own. If that is stopped, any server goes on with it."""
        config = self._context.config
        detach("carryover", ["models", "--wait"], config.home, {"CARRYOVER_MODELS": config.models})

    @property
    def _has_store(self) -> bool:
        """A dry run of `setup` must not create one."""
        config = self._context.config
        return bool(config.database_url) or (config.home / "memory.db").exists()

    def _stored_writing(self) -> tuple[Writing, Writing]:
        """That of the prompts, and of the memories."""
        if not self._has_store:
            return Writing(0, 0), Writing(0, 0)
        with self._context.read_everywhere() as work:
            return prompts_in(work), memories_in(work)
