"""Embeds the texts that have no vector yet, in the order written.

Each batch is a commit of its own, so the work survives a kill, and a change of model is only a
backlog that starts from the first text. No model runs while the store is locked.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from carryover.model.errors import ModelUnavailable
from carryover.model.ids import new_id
from carryover.search.models import Embedder, Models
from carryover.search.passages import passages_of
from carryover.store.protocol import Store
from carryover.store.records.texts import Wording
from carryover.store.transaction import Transaction

_BATCH = 256
_LEASES = "embedding"
_LEASE_SECONDS = 30


def waiting_vectors(tx: Transaction, models: Models) -> int:
    """How many texts can so far be found only by keyword. With models off, none is waiting."""
    if not models.enabled:
        return 0
    return tx.texts.count_after(tx.vectors.filled_through(models.identity or ""))


def is_behind(tx: Transaction, models: Models) -> bool:
    """Whether any text is waiting. Unlike their count, it takes no longer when many are."""
    return models.enabled and bool(_waiting(tx, models, 1))


def add_prepared(tx: Transaction, models: Models) -> bool:
    """Spares a second commit where the one waiting text was embedded before the write began.

    Returns whether no text is waiting now.
    """
    embedder, model = models.embedder(), models.identity
    if embedder is None or model is None:
        return False
    wordings = _waiting(tx, models, 2)
    texts, passages = _passages(wordings)
    if len(wordings) > 1 or not embedder.remembers(passages):
        return False
    if texts:
        tx.vectors.add(model, texts, embedder.embed_passages(passages))
    return True


def fill_vectors(
    store: Store,
    workspace: str,
    models: Models,
    clock: Callable[[], datetime],
    *,
    limit: int | None = None,
    wait: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Embeds up to `limit` waiting texts. If the model is missing or fails, they go on waiting.

    It leaves the work to a process that is already at it, unless `wait` is set: then it fetches
    missing models and takes over. `progress` is told how many texts are done, and of how many.
    """
    if not models.enabled:
        return
    if wait and models.problem:
        with suppress(ModelUnavailable):
            models.fetch(progress=progress is not None)
    filler = _Filler(store, workspace, models, clock, new_id(), wait)
    done = total = 0
    if progress:
        with store.read(workspace) as tx:
            total = waiting_vectors(tx, models)
    with suppress(ModelUnavailable):
        while limit is None or done < limit:
            size = _BATCH if limit is None else min(_BATCH, limit - done)
            count = filler.fill(size, going_on=limit is None)
            done += count
            if progress and count:
                progress(done, max(done, total))
            if count < size:
                return


class _Filler(NamedTuple):
    """The lease only saves doing work twice. The index itself ignores a vector that it has."""

    store: Store
    workspace: str
    models: Models
    clock: Callable[[], datetime]
    holder: str
    takes_over: bool

    def fill(self, size: int, going_on: bool) -> int:
        """Embeds the next texts, and returns how many there were."""
        with self.store.read(self.workspace) as tx:
            wordings = _waiting(tx, self.models, size)
            if not wordings or not self._may_work(tx, self.models.identity or ""):
                return 0
        embedder = self.models.embedder()
        if embedder is None:
            return 0
        self._embed(embedder, wordings, keep_lease=going_on and len(wordings) == size)
        return len(wordings)

    def _embed(self, embedder: Embedder, wordings: Sequence[Wording], keep_lease: bool) -> None:
        texts, passages = _passages(wordings)
        vectors = embedder.embed_passages(passages)
        model = self.models.identity or ""
        with self.store.write(self.workspace, self.clock) as tx:
            tx.vectors.add(model, texts, vectors)
            if not self._may_work(tx, model):
                return
            if keep_lease:
                tx.state.put(_LEASES, model, [self.holder, tx.now.timestamp()])
            else:
                tx.state.delete(_LEASES, model)

    def _may_work(self, tx: Transaction, model: str) -> bool:
        holder, renewed = tx.state.get(_LEASES, model) or (self.holder, 0)
        lapsed = abs(self.clock().timestamp() - renewed) > _LEASE_SECONDS
        return bool(self.takes_over or holder == self.holder or lapsed)


def _waiting(tx: Transaction, models: Models, limit: int) -> list[Wording]:
    return tx.texts.after(tx.vectors.filled_through(models.identity or ""), limit)


def _passages(wordings: Sequence[Wording]) -> tuple[list[int], list[str]]:
    """Every passage, and for each the text that it is part of."""
    parts = [(text, part) for text, entry, _ in wordings for part in passages_of(entry)]
    return [text for text, _ in parts], [part for _, part in parts]
