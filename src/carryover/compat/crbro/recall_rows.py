"""The rows of `crbro_recall`, and the schema of its reply."""

from carryover.compat.crbro import lines
from carryover.compat.crbro.days import log_id
from carryover.compat.crbro.neurons import Brain
from carryover.compat.declare import BOOLEAN, DECIMAL, INTEGER, STRING, array_of, object_of
from carryover.model.ids import short_id
from carryover.model.replies import Reply, clipped, compact, day
from carryover.model.retrieved import Retrieved

_CONTENT_CHARS = 1_200
# The same as JSON, where a letter beyond ASCII takes six.
_CONTENT_ROOM = 3_600
_PREVIEW_CHARS = 300
_ROWS_WITH_ALSO = 3
_ALSO_SHOWN = 2
_MEANING = "How likely it is to answer the query, not whether it is true."
_STALE = "It may be out of date: don't give it as current without checking."

_CONFIDENCE = STRING | {"enum": ["strong", "weak"]}
_NEURON = {"neuron_id": STRING, "name": STRING, "entry_id": STRING, "confidence": _CONFIDENCE}
_DETAILS = {
    "domain": STRING,
    "heat": DECIMAL,
    "relevance_score": DECIMAL,
    "matched_kind": STRING,
    "matched_added": STRING,
    "has_map": BOOLEAN,
    "origin": STRING,
    "by": STRING,
    "also_matched": array_of(object_of({"entry_id": STRING, "kind": STRING, "preview": STRING})),
}
_ROW = object_of(_NEURON | {"matching_content": STRING}, **_DETAILS)
_STALE_ROW = object_of(
    _NEURON | {"warning": STRING, "next_step": STRING, "last_known": STRING},
    age_days=INTEGER,
    last_verified=STRING,
    shelf_life=STRING,
    shelf_inferred=BOOLEAN,
)
OUTPUT_SCHEMA = object_of(
    {"query": STRING, "total_results": INTEGER, "results": array_of(_ROW), "hint": STRING},
    stale_warning=STRING,
    search_scope=object_of({"mode": STRING}, project_id=STRING, neurons=array_of(STRING)),
    returned=INTEGER,
    matched_neurons=INTEGER,
    has_more=BOOLEAN,
    filters=object_of({}, since=STRING, kind=array_of(STRING)),
    undated_skipped=INTEGER,
    possibly_stale=array_of(_STALE_ROW),
    possibly_stale_count=INTEGER,
    historical_matches=array_of(object_of(_NEURON | {"warning": STRING})),
    excluded_nonhistorical=INTEGER,
    sessions_matched=array_of(object_of({"session_id": STRING, "preview": STRING})),
    sessions_total=INTEGER,
    truncated=object_of({"reason": STRING, "how_to_get_more": STRING}),
)


class Rows:
    def __init__(self, brain: Brain, query: str) -> None:
        self._brain, self._query = brain, query

    def of(self, groups: list[list[Retrieved]]) -> list[Reply]:
        """A row for each neuron's hits."""
        return [
            self._row(best, others[:_ALSO_SHOWN] if place < _ROWS_WITH_ALSO else [])
            for place, (best, *others) in enumerate(groups)
        ]

    def session(self, hit: Retrieved) -> Reply:
        log = {"session_id": log_id(hit.entry), "date": day(hit.entry.at)}
        return log | self._also(hit) | self._match(hit)

    def _row(self, hit: Retrieved, others: list[Retrieved]) -> Reply:
        brain, entry, neuron = self._brain, hit.entry, self._brain.of(hit.entry)
        content = clipped(entry.content[:_CONTENT_CHARS], _CONTENT_ROOM)
        is_cut, score, match = content != entry.content, round(hit.confidence, 3), self._match(hit)
        head = {"warning": _STALE, "next_step": hit.stale.next_step} if hit.stale else {}
        head["last_known" if hit.stale else "matching_content"] = content + "…" * is_cut
        row = compact(
            neuron_id=neuron.id,
            name=neuron.name,
            domain=neuron.domain,
            heat=brain.heat(neuron),
            relevance_score=score,
            content_truncated=is_cut,
            content_chars=is_cut and len(entry.content),
            matched_kind=lines.kind_of(entry.kind),
            matched_added=day(entry.at),
            entry_id=short_id(entry.id),
            has_map=brain.records.count(neuron.entries._replace(kinds=["map"])) > 0,
            relevance={"strength": match["confidence"], "score": score, "meaning": _MEANING},
            provenance={"origin": "local"} | lines.origin_of(entry),
            also_matched=list(map(self._also, others)),
        )
        trust = lines.labels(hit) | lines.quality(hit, brain.now) | lines.ageing(hit, brain.now)
        return head | row | match | trust

    def _match(self, hit: Retrieved) -> Reply:
        terms, topic = self._brain.records.terms, hit.entry.topic and self._brain.of(hit.entry).name
        return {
            "matched_terms": len(terms(self._query, hit.entry, topic or "")),
            "query_terms": len(terms(self._query)),
            "confidence": "strong" if hit.strong else "weak",
        }

    def _also(self, hit: Retrieved) -> Reply:
        return {"entry_id": short_id(hit.entry.id)} | lines.brief(hit, _PREVIEW_CHARS)
