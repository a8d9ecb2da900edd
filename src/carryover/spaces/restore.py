"""What the user has decided about spaces since a backup, which restoring it must not undo."""

from carryover.entries.membership import LEFT, Space, delete_space, save_space, spaces_of
from carryover.model.records import Topic
from carryover.spaces.ledger import Key, Ledger
from carryover.store.records.access import EVERYWHERE
from carryover.store.transaction import Transaction


def keep_memberships(present: Transaction, restored: Transaction) -> None:
    """A space that was left stays left, and a topic that was unshared stays private.

    A topic that was shared since is not: the backup may hold what the user took out of it first.
    """
    present, restored = present.seen_from(EVERYWHERE), restored.seen_from(EVERYWHERE)
    left = restored.state.adopt(present.state, LEFT)
    for space in spaces_of(restored):
        if space.device in left:
            Ledger(restored, space).clear()
            delete_space(restored, space)
    for now in spaces_of(present):
        then = next((space for space in spaces_of(restored) if space.id == now.id), None)
        if then := then or _join(present, restored, now):
            _keep_private(present, restored, now, then)
            _keep_unsent_forgets(present, Ledger(present, now), Ledger(restored, then))
    for space in spaces_of(restored):
        Ledger(restored, space).note_restore(restored.log.cursor().number)


def _join(present: Transaction, restored: Transaction, space: Space) -> Space | None:
    """Another store's entries were never meant for this one's spaces."""
    is_taken = any(other.name.casefold() == space.name.casefold() for other in spaces_of(restored))
    if is_taken or present.erasure.salt() != restored.erasure.salt():
        return None
    home = Ledger(present, space).progress().home_project
    Ledger(restored, space).advance(home_project=home)
    return space._replace(shared=())


def _keep_private(present: Transaction, restored: Transaction, now: Space, then: Space) -> None:
    unshared = tuple(dict.fromkeys((*then.unshared, *now.unshared)))
    shared = tuple(topic for topic in then.shared if topic not in unshared)
    save_space(restored, then._replace(shared=shared, unshared=unshared))
    for id_in_space, topic_id in Ledger(present, now).bindings().items():
        topic = present.topics.get(topic_id)
        if now.personal or topic_id in now.shared or not topic:
            continue
        _keep_topic(present, restored, topic)
        if topic_id in unshared:
            Ledger(restored, then).bind(id_in_space, topic_id)


def _keep_topic(present: Transaction, restored: Transaction, topic: Topic) -> None:
    """One that the backup lacks would arrive as the team's, and so be shared."""
    if restored.topics.get(topic.id) or restored.topics.named_in(topic.project, topic.name):
        return
    project = present.projects.get(topic.project) if topic.project else None
    if project and not restored.projects.get(project.id):
        restored.projects.save(project)
    restored.topics.save(topic)


def _keep_unsent_forgets(present: Transaction, now: Ledger, then: Ledger) -> None:
    for entry_id in {tombstone.entry for tombstone in present.erasure.tombstones()}:
        key = Key("entry", entry_id)
        if (standing := now.standing(key)) and not standing.forgotten:
            then.record(key, standing)
            then.wait([key])
