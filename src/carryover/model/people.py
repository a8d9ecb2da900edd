"""What is a person's own, and how the rest of their workspace looks to them.

A stored entry says whose it is. The store hands it out through `seen_by` and takes it back through
`written_by`, so nothing above the store can read those fields, or forge them.
"""

from carryover.model.records import Entry

# Whoever opens the store without a key, and has not said who they are.
LOCAL = "local"
# The origin under which another person's entry is read. As with a space's, it is no rule.
TEAMMATE = "team:workspace"

WORDING = ("content", "title", "rationale")
# What decides where an entry binds.
_REACH = ("kind", "scope", "channel", "paths", "guard")
# What a teammate reads otherwise, or not at all, because it leads into the author's conversation.
_MASKED = ("origin", "by", "quote", "session", "derived_from")


def is_personal(entry: Entry) -> bool:
    """Conversations and their summaries, preferences, and all that is consolidated from them."""
    if entry.role:
        return entry.role != "commit"
    return entry.kind in ("turn", "episode", "preference")


def is_restated(entry: Entry, before: Entry) -> bool:
    """Whether a change rewords, widens or revives an entry, which makes it the changer's."""
    if entry.status == "active" and before.status != "active":
        return True
    return any(getattr(entry, name) != getattr(before, name) for name in (*WORDING, *_REACH))


def author_of(entry: Entry, user: str | None) -> str | None:
    """A distilled entry's `by` tells the user from their agent, and names nobody to a team."""
    if entry.origin != "distilled":
        return entry.by
    return f"{user}'s agent" if entry.by == "assistant" else user


def seen_by(person: str | None, stored: Entry) -> Entry:
    """With no person, it is read as it is stored."""
    if person is None or not (stored.author or stored.pinned_by):
        return stored
    is_theirs = stored.author not in (None, person)
    is_pinned = person in stored.pinned_by or (stored.pinned and not is_theirs)
    entry = stored._replace(pinned=is_pinned, author=None, private=False, pinned_by=())
    if not is_theirs:
        return entry
    by = author_of(stored, stored.author) if stored.origin == "distilled" else stored.author
    return entry._replace(origin=TEAMMATE, by=by, quote=None, session=None, derived_from=())


def written_by(person: str | None, entry: Entry, stored: Entry | None) -> Entry:
    """What to store for an entry that a person has made, or has changed as they saw it."""
    if person is None:
        return entry
    if stored is None:
        return _as_own(person, entry, is_personal(entry))
    seen = seen_by(person, stored)
    # An entry from before there were people is everyone's, and stays so when it is corrected.
    is_private = is_personal(entry) and (stored.private or not is_personal(stored))
    is_renamed = entry.by not in (None, seen.by)
    is_changed = is_restated(entry, seen) or is_renamed or is_private != stored.private
    if stored.author != person and is_changed:
        if stored.author and not is_renamed:
            entry = entry._replace(by=None)
        return _as_own(person, entry, is_private)
    # Others pinned it as it was.
    others = () if is_changed else tuple(one for one in stored.pinned_by if one != person)
    entry = entry._replace(author=stored.author, private=is_private, pinned_by=others)
    if stored.author == person:
        return entry
    if stored.author:
        entry = entry._replace(**{name: getattr(stored, name) for name in _MASKED})
    elif person == LOCAL or stored.pinned:
        return entry
    pinned_by = (*others, person) if entry.pinned else others
    return entry._replace(pinned=stored.pinned, pinned_by=tuple(sorted(pinned_by)))


def _as_own(person: str, entry: Entry, is_private: bool) -> Entry:
    # Whoever holds the store itself speaks for the workspace, in all but their own conversations.
    is_common = person == LOCAL and not (is_private or entry.quote)
    return entry._replace(
        origin="own" if entry.origin == TEAMMATE else entry.origin,
        author=None if is_common else person,
        private=is_private,
        pinned_by=(),
    )
