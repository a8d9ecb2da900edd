"""Projects and topics have other ids on each machine. Here they are named, and found again."""

from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from carryover.entries.membership import Space, find_space, save_space
from carryover.entries.places import locate
from carryover.entries.topics import GENERAL
from carryover.model.ids import new_id
from carryover.model.projects import NAME, PATH, REMOTE, folder_mode, folders_of, has_remote
from carryover.model.records import Entry, Project, Topic
from carryover.spaces.format import ProjectName, TopicName
from carryover.spaces.ledger import Ledger
from carryover.store.transaction import Transaction
from carryover.text.scrubber import Scrubber

_ALIAS_CHARS = 1000


class KeptOut(Exception):
    """The user has closed this project or topic to the space."""


class Filing(NamedTuple):
    project: str | None
    topic: str | None


class Places:
    """Good for one transaction, which sees past isolation."""

    def __init__(self, tx: Transaction, space: Space) -> None:
        self._tx, self._ledger = tx, Ledger(tx, space)
        self.space = find_space(tx, space.name)
        self._found: dict[ProjectName, str | None] = {}

    def is_open(self, project_id: str | None) -> bool:
        project = self._projects.get(project_id or "")
        return project is None or self._admits(project.mode)

    def name_project(self, project_id: str | None) -> dict[str, Any] | None:
        project = self._projects.get(project_id or "")
        if project is None:
            return None
        return {"id": project.id, "name": project.name, "aliases": self._told(project.aliases)}

    def name_topic(self, topic: Topic) -> dict[str, Any]:
        named = {"id": self._ledger.topic_in_space(topic.id) or topic.id, "name": topic.name}
        return named if topic.project else named | {"is_global": True}

    def lets_out(self, entry: Entry, topic: Topic | None) -> bool:
        """Whether the place that an entry is in is one that the space hears from."""
        if not self.is_open(entry.project):
            return False
        if self.space.personal:
            return True
        project = self._projects.get(entry.project or "")
        if topic is None or (project and project.mode != "on" and topic.project != project.id):
            return False
        if topic.id in self.space.shared:
            return True
        # A correction to a teammate's entry goes back even where the user's own entries stay.
        is_bound = bool(self._ledger.topic_in_space(topic.id))
        return (
            is_bound and topic.id not in self.space.unshared and entry.origin == self.space.origin
        )

    def find(self, project: ProjectName | None, topic: TopicName | None) -> Filing:
        """Where an arriving record belongs, made if need be. Raises `KeptOut`."""
        bound_id = topic and self._ledger.local_topic(topic.id)
        if bound_id in self.space.unshared:
            raise KeptOut
        bound = self._tx.topics.get(bound_id) if bound_id else None
        if bound and not self.space.personal:
            return Filing(self._checked(bound.project), bound.id)
        project_id = self._project(project) if project else None
        if topic is None:
            return Filing(project_id, None)
        owner = None if topic.is_global else project_id
        if not bound or bound.project != owner:
            bound = self._topic(topic, owner)
        return Filing(project_id if self.space.personal else owner, bound.id)

    def _topic(self, named: TopicName, owner: str | None) -> Topic:
        same = self._tx.topics.get(named.id) if self.space.personal else None
        topic = same if same and same.project == owner else None
        topic = topic or self._tx.topics.named_in(owner, named.name)
        if topic is None:
            is_taken = self._tx.topics.get(named.id)
            topic_id = new_id() if is_taken else named.id
            topic = self._tx.topics.save(Topic(topic_id, named.name.strip(), self._tx.now, owner))
            self._share_newcomer(topic)
        elif topic.id in self.space.unshared:
            raise KeptOut
        self._ledger.bind(named.id, topic.id)
        return topic

    def _share_newcomer(self, topic: Topic) -> None:
        """What the user adds to a team's topic is for the team, but not what lands by default."""
        project = self._projects.get(topic.project or "")
        is_private = topic.name.casefold() == GENERAL or (project and project.mode != "on")
        if not (self.space.personal or is_private):
            self.space = self.space._replace(shared=(*self.space.shared, topic.id))
            save_space(self._tx, self.space)

    def _project(self, named: ProjectName) -> str | None:
        if named not in self._found:
            theirs = Scrubber().record(Project(named.id, named.name, self._told(named.aliases)))
            self._found[named] = self._checked(self._local_project(theirs))
        return self._found[named]

    def _told(self, aliases: tuple[str, ...]) -> tuple[str, ...]:
        """A team is never told a folder's path."""
        kinds = (REMOTE, NAME, PATH) if self.space.personal else (REMOTE, NAME)
        return tuple(one for one in aliases if one.startswith(kinds) and len(one) <= _ALIAS_CHARS)

    def _local_project(self, theirs: Project) -> str | None:
        if known := self._projects.get(theirs.id) or self._by_alias(theirs):
            return known.id
        if self._is_closed_by_folder(theirs):
            raise KeptOut
        if not (self.space.personal or theirs.aliases):
            named = self._tx.projects.named(theirs.name)
            home = self._projects.get(self._ledger.progress().home_project or "")
            return named[0].id if len(named) == 1 else home.id if home else None
        if has_remote(theirs):
            # The same path may hold another repository here.
            theirs = theirs._replace(aliases=_without_paths(theirs))
        self._projects[theirs.id] = self._tx.projects.save(theirs)
        return theirs.id

    def _by_alias(self, theirs: Project) -> Project | None:
        for alias in sorted(theirs.aliases, key=lambda alias: alias.startswith(PATH)):
            mine = self._tx.projects.with_alias(alias)
            if mine and not (alias.startswith(PATH) and has_remote(mine) and has_remote(theirs)):
                return mine
        return None

    def _is_closed_by_folder(self, theirs: Project) -> bool:
        """A folder can be turned off before anything is stored for its project."""
        settings = self._tx.projects.folder_modes()
        if not all(self._admits(folder_mode(f, settings) or "on") for f in folders_of(theirs)):
            return True
        closed = (Path(folder) for folder, mode in settings.items() if not self._admits(mode))
        projects = (locate(self._tx, folder, None).project for folder in closed)
        return any(mine and set(mine.aliases) & set(theirs.aliases) for mine in projects)

    def _checked(self, project_id: str | None) -> str | None:
        if not self.is_open(project_id):
            raise KeptOut
        return project_id

    def _admits(self, mode: str) -> bool:
        return mode == "on" or (mode == "isolated" and not self.space.personal)

    @cached_property
    def _projects(self) -> dict[str, Project]:
        return {project.id: project for project in self._tx.projects.all()}


def restrictions(tx: Transaction) -> str:
    """A value that changes whenever a project's or a folder's mode does."""
    modes = sorted(
        (project.id, project.mode) for project in tx.projects.all() if project.mode != "on"
    )
    return sha256(repr([modes, tx.projects.folder_modes()]).encode()).hexdigest()[:16]


def _without_paths(project: Project) -> tuple[str, ...]:
    return tuple(alias for alias in project.aliases if not alias.startswith(PATH))
