"""Which entries a listing, a count or a search is about."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from carryover.model.records import Kind, Role, Scope, Status

Order = Literal["newest", "oldest", "written", "changed", "important", "due", "expiring"]
# Citing files that were read, at odds with another entry, saved unasked and unverified, with
# `paths` or `sources`, with a `guard`, with `look_alikes`, or a memory that a conversation gave.
Concern = Literal["citing", "disputed", "captured", "about_files", "guarding", "unjudged", "told"]


class EntryFilter(NamedTuple):
    """Conditions that must all hold. None allows anything, and an empty list nothing."""

    ids: Sequence[str] | None = None
    kinds: Sequence[Kind] | None = None
    statuses: Sequence[Status] | None = ("active",)
    # None among the roles stands for entries that have no role.
    roles: Sequence[Role | None] | None = None
    # Whole origins (`team:web`) or families of them (`team`).
    origins: Sequence[str] | None = None
    by: str | None = None

    # The entries learned in this project, and with `with_global` every global entry as well.
    project: str | None = None
    with_global: bool = False
    # Projects whose entries then pass as global ones do, such as a submodule's parent.
    parents: Sequence[str] = ()
    # The entries learned in a project, but in none of these.
    outside: Sequence[str] = ()
    scope: Scope | None = None
    topics: Sequence[str] | None = None
    domain: str | None = None
    channel: str | None = None

    # Bounds on `at`, which no undated entry is within.
    since: datetime | None = None
    before: datetime | None = None
    undated: bool | None = None
    # Judge status and topic, and give each entry, as they were at this time.
    as_of: datetime | None = None

    pinned: bool | None = None
    session: str | None = None
    branch: str | None = None
    import_run: str | None = None
    external_id: str | None = None
    fingerprint: str | None = None
    # Bounds on the log number of the entry's latest version.
    changed_after: int | None = None
    changed_through: int | None = None
    # The entries that may need a review: for a concern, or for a shelf life that had ended by then.
    concern: Concern | None = None
    expired_by: datetime | None = None
    # Also the derivatives of retired entries, which are otherwise held back.
    with_withheld: bool = False


EVERY_ENTRY = EntryFilter(statuses=None, with_withheld=True)


def within(project: str | None) -> EntryFilter:
    """The active entries that apply in a project: its own and the global ones."""
    return (
        EntryFilter(project=project, with_global=True) if project else EntryFilter(scope="global")
    )
