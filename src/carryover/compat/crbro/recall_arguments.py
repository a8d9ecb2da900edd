"""What `crbro_recall` takes, and the schema of its reply."""

from typing import Annotated, Literal

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import NUMBER, Choice, Many, Name, Query, Reference, Several, When
from carryover.compat.crbro.entries import EntryType
from carryover.compat.declaring import BOOLEAN, DECIMAL, INTEGER, STRING, array_of, object_of
from carryover.model.limits import PHRASINGS

_Limit = Annotated[int, Field(ge=1, le=1_000), NUMBER]


class RecallArguments(Arguments):
    """Search what earlier sessions saved. Call it before you answer about the user, their projects
    or past work, or ask something that they may have said. Changes nothing. Returns a row per
    neuron: its best entry, with entry_id for crbro_inspect, and also_matched previews. Don't guess
    from a weak row, and follow the next_step of a possibly_stale one before relying on it. A row
    with an origin is a teammate's or was mined; with has_map, read crbro_map first. If nothing
    matches, add phrasings in queries.
    """

    effects = Effects(read_only=True, idempotent=True)

    query: Query = Field(description="A question, or a few distinctive words.")
    queries: Many[Query] = Field([], max_length=PHRASINGS, description="Other phrasings, up to 8.")
    kind: Several[Choice[Literal[EntryType, "map"]]] = Field(
        [], description="Only these kinds, and no day logs."
    )
    limit: _Limit = Field(5, description="How many neurons. Default 5.")
    scope: Choice[Literal["auto", "project", "all"]] = Field(
        "auto",
        description="auto (default): this project first. project: only it, with preferences and "
        "common lessons. all: no project first.",
    )
    project: Reference | None = Field(None, description="Id or alias. Default: crbro_boot's.")
    neurons: Several[Name] = Field([], description="Only these neurons, and no day logs.")
    domain: Name | None = Field(None, description="Only neurons of exactly this domain.")
    since: When | None = Field(
        None, description="Recorded since a day, or 7d, 2w, 3m. Undated entries are only counted."
    )
    intent: Choice[Literal["any", "current", "history"]] = Field(
        "any",
        description="current moves records of the past to historical_matches; history keeps only "
        "those. Default any.",
    )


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
