"""Hits as the rows of `crbro_recall`."""

from carryover.compat.crbro.days import log_id
from carryover.compat.crbro.entries import kind_of, origin_of, quality, stale_days
from carryover.compat.crbro.neurons import Brain
from carryover.compat.looking import shared_terms
from carryover.entries.context import Work
from carryover.entries.trust import Trust
from carryover.model.ids import short_id
from carryover.model.replies import Reply, clipped, compact, day
from carryover.model.retrieved import Retrieved
from carryover.search.text import query_terms
from carryover.text.quoting import preview
from carryover.verbs.cautions import staleness_fields

_CONTENT_CHARS = 1_200
# The same as JSON, where a letter beyond ASCII takes six.
_CONTENT_ROOM = 3_600
_PREVIEW_CHARS = 300
_ROWS_WITH_ALSO = 3
_ALSO_SHOWN = 2
_MEANING = "How likely it is to answer the query, not whether it is true."
_STALE = "It may be out of date: don't give it as current without checking."


class RecallRows:
    def __init__(self, work: Work, brain: Brain, query: str) -> None:
        self._work, self._brain, self._query = work, brain, query
        self._trust = Trust(work)

    def of(self, groups: list[list[Retrieved]]) -> list[Reply]:
        """A row for each neuron's hits."""
        return [
            self._row(best, others[:_ALSO_SHOWN] if place < _ROWS_WITH_ALSO else [])
            for place, (best, *others) in enumerate(groups)
        ]

    def session(self, hit: Retrieved) -> Reply:
        episode = hit.entry
        return compact(
            session_id=log_id(episode),
            date=day(episode.at),
            entry_id=short_id(episode.id),
            preview=preview(episode.content, _PREVIEW_CHARS),
            chars=len(episode.content),
            **self._match(hit),
            **origin_of(episode),
        )

    def _row(self, hit: Retrieved, others: list[Retrieved]) -> Reply:
        entry, neuron = hit.entry, self._brain.of(hit.entry.topic)
        content = clipped(entry.content[:_CONTENT_CHARS], _CONTENT_ROOM)
        is_cut, score, match = content != entry.content, round(hit.confidence, 3), self._match(hit)
        maps = neuron.entries._replace(kinds=["map"])
        stale = staleness_fields(hit, self._trust.now)
        head = {"warning": _STALE, "next_step": stale["next_step"]} if stale else {}
        return (
            head
            | compact(
                **{
                    "last_known" if stale else "matching_content": content + ("…" if is_cut else "")
                },
                neuron_id=neuron.id,
                name=neuron.name,
                domain=neuron.domain,
                heat=self._brain.heat(neuron),
                relevance_score=score,
                content_truncated=is_cut,
                content_chars=len(entry.content) if is_cut else None,
                matched_kind=kind_of(entry.kind),
                matched_added=day(entry.at),
                entry_id=short_id(entry.id),
                **match,
                has_map=self._work.tx.entries.first(maps) is not None,
                **origin_of(entry),
                **quality(self._trust, entry),
                relevance={"strength": match["confidence"], "score": score, "meaning": _MEANING},
                provenance={"origin": "local"} | origin_of(entry),
                cautions=[
                    note for note in self._trust.labels(entry) if "possibly stale" not in note
                ],
                also_matched=list(map(self._also, others)),
            )
            | stale
        )

    def _match(self, hit: Retrieved) -> Reply:
        name = self._brain.of(hit.entry.topic).name if hit.entry.topic else ""
        return {
            "matched_terms": shared_terms(self._query, hit.entry, name),
            "query_terms": len(set(query_terms(self._query))),
            "confidence": "strong" if hit.strong else "weak",
        }

    def _also(self, hit: Retrieved) -> Reply:
        entry = hit.entry
        return compact(
            entry_id=short_id(entry.id),
            kind=kind_of(entry.kind),
            added=day(entry.at),
            preview=preview(entry.content, _PREVIEW_CHARS),
            chars=len(entry.content),
            **origin_of(entry),
            **stale_days(self._trust, entry),
        )
