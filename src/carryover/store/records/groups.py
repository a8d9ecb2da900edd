"""The groups that entries belong to: projects, topics and sessions."""

import json
from collections.abc import Iterable
from typing import Any

from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY
from carryover.model.people import LOCAL
from carryover.model.projects import PATH
from carryover.model.records import Entry, Project, ProjectMode, Session, Topic
from carryover.store.records.access import Access, Records
from carryover.store.records.columns import (
    NO_LIMIT,
    batches,
    dump,
    id_range,
    load,
    marks,
    to_micros,
)
from carryover.store.records.entries import Entries

# `||` keeps the planner to the session's index: the kind's would have it read every turn.
_CONVERSATION = (
    "(is_clients = 1 OR EXISTS (SELECT 1 FROM entries e WHERE e.session = sessions.id"
    " AND e.workspace = sessions.workspace AND e.kind || '' IN ('turn', 'episode')))"
)


class Projects(Records):
    """Not narrowed by the viewer: a project has to be found before it can be entered.

    A folder is its person's own, as the same path on another's machine is another folder. It is
    stored behind their name, in quotes. The local user's have no name, and are everyone's.
    """

    def get(self, project_id: str) -> Project | None:
        return next(iter(self.with_prefix(project_id)), None)

    def with_prefix(self, prefix: str) -> list[Project]:
        return self._select("id BETWEEN ? AND ?", *id_range(prefix))

    def with_alias(self, alias: str) -> Project | None:
        owner = "id = (SELECT project FROM project_aliases WHERE workspace = ? AND alias = ?)"
        for stored in dict.fromkeys((self._stored_alias(alias), alias)):
            for project in self._select(owner, self._workspace, stored):
                return project
        return None

    def named(self, name: str) -> list[Project]:
        return self._select("name_key = ?", name.casefold())

    def all(self) -> list[Project]:
        return self._select("TRUE")

    def save(self, project: Project) -> Project:
        """Create or replace a project. An alias that another project holds stays with that one."""
        project = self._access.scrubber.record(project)
        held = self._aliases_held(project.id)
        own = (alias if alias in held else self._stored_alias(alias) for alias in project.aliases)
        wanted = [*own, *(alias for alias in held if not self._seen_alias(alias))]
        self._delete("project_aliases", project=project.id)
        aliases = tuple(alias for alias in wanted if self._claim(alias, project.id))
        project = project._replace(aliases=aliases)
        self._put(
            "projects",
            id=project.id,
            name_key=project.name.casefold(),
            mode=project.mode,
            record=dump(project),
        )
        self._access.modes_changed()
        self._access.log("project", project.id, "saved")
        return self._seen(project)

    def delete(self, project_id: str) -> None:
        """Remove a project that no longer holds anything, unless it does for another person."""
        if _is_held(self._access, "project", project_id, "entries", "sessions"):
            return
        self._delete("project_aliases", project=project_id)
        self._delete("projects", id=project_id)
        self._access.modes_changed()
        self._access.log("project", project_id, "deleted")

    def folder_modes(self) -> dict[str, ProjectMode]:
        rows = self._rows(
            "SELECT folder, mode FROM folder_modes WHERE workspace = ? ORDER BY folder",
            (self._workspace,),
        )
        # A person's own come last, and so prevail.
        rows = sorted(rows, key=lambda row: row[0].startswith('"'))
        return {seen: mode for folder, mode in rows if (seen := self._seen_folder(folder))}

    def set_folder_mode(self, folder: str, mode: ProjectMode | None) -> None:
        """Set a folder's mode, or with None let it follow the folders above it."""
        folder = self._stored_folder(folder)
        if mode:
            self._put("folder_modes", folder=folder, mode=mode)
        else:
            self._delete("folder_modes", folder=folder)

    def _claim(self, alias: str, project_id: str) -> bool:
        unless_taken = "ON CONFLICT DO NOTHING RETURNING alias"
        return bool(self._insert("project_aliases", unless_taken, alias=alias, project=project_id))

    def _select(self, condition: str, *parameters: Any) -> list[Project]:
        rows = self._rows(
            f"SELECT record FROM projects WHERE workspace = ? AND {condition}"
            " ORDER BY name_key, id",
            (self._workspace, *parameters),
        )
        return [self._seen(load(Project, record)) for (record,) in rows]

    def _aliases_held(self, project_id: str) -> tuple[str, ...]:
        stored = Projects(self._access.for_person(None)).get(project_id)
        return stored.aliases if stored else ()

    def _seen(self, project: Project) -> Project:
        aliases = filter(None, map(self._seen_alias, project.aliases))
        return project._replace(aliases=tuple(dict.fromkeys(aliases)))

    def _seen_alias(self, alias: str) -> str | None:
        if not alias.startswith(PATH):
            return alias
        folder = self._seen_folder(alias.removeprefix(PATH))
        return folder and PATH + folder

    def _seen_folder(self, folder: str) -> str | None:
        if self._access.person is None or not folder.startswith('"'):
            return folder
        name = json.dumps(self._access.person)
        return folder.removeprefix(name) if folder.startswith(name) else None

    def _stored_alias(self, alias: str) -> str:
        is_folder = alias.startswith(PATH)
        return PATH + self._stored_folder(alias.removeprefix(PATH)) if is_folder else alias

    def _stored_folder(self, folder: str) -> str:
        person = self._access.person
        is_plain = person in (None, LOCAL) or folder.startswith('"')
        return folder if is_plain else json.dumps(person) + folder


class Topics(Records):
    """A name is unique in its project, whatever its case.

    Each person has a scene of their own on a topic. The local user's is in the topic's fields.
    Another's heat is in `scene_heats`, and their summary is read from their scene's parts.
    """

    def get(self, topic_id: str) -> Topic | None:
        return next(iter(self.with_prefix(topic_id)), None)

    def by_id(self, topic_ids: Iterable[str | None]) -> dict[str, Topic]:
        return {
            topic.id: topic
            for batch in batches([topic_id for topic_id in set(topic_ids) if topic_id])
            for topic in self._select(f"id IN ({marks(batch)})", list(batch))
        }

    def visible_among(self, topic_ids: Iterable[str]) -> set[str]:
        return {
            topic_id
            for batch in batches(list(topic_ids))
            for topic_id in self._column("id", f"id IN ({marks(batch)})", list(batch))
        }

    def with_prefix(self, prefix: str) -> list[Topic]:
        return self._select("id BETWEEN ? AND ?", list(id_range(prefix)))

    def named(self, name: str) -> list[Topic]:
        """The topics of this name, in every visible project."""
        return self._select("name_key = ?", [self._name_key(name)])

    def named_in(self, project: str | None, name: str) -> Topic | None:
        """The one topic of this name in a project, or with None among the global ones."""
        rows = self._rows(
            "SELECT record FROM topics WHERE workspace = ? AND name_key = ?"
            " AND COALESCE(project, '') = ?",
            (self._workspace, self._name_key(name), project or ""),
        )
        return self._seen(load(Topic, rows[0][0])) if rows else None

    def within(self, project: str | None, limit: int = NO_LIMIT, offset: int = 0) -> list[Topic]:
        """A project's topics and the global ones, the last touched first."""
        return self._select("(project IS NULL OR project = ?)", [project or ""], limit, offset)

    def all(self, limit: int = NO_LIMIT, offset: int = 0) -> list[Topic]:
        return self._select("TRUE", [], limit, offset)

    def count(self) -> int:
        visible, values = self._access.visible_topic("t")
        sql = f"SELECT COUNT(*) FROM topics t WHERE workspace = ? AND {visible}"
        return int(self._rows(sql, (self._workspace, *values))[0][0])

    def save(self, topic: Topic) -> Topic:
        """Create or replace a topic. After a rename, `texts.reindex` its entries."""
        self._access.refuse_if_off(topic.project)
        topic = self._access.scrubber.record(topic)
        holder = self.named_in(topic.project, topic.name)
        if holder and holder.id != topic.id:
            raise InvalidInput(f"A topic named {topic.name!r} exists. Merge into it, or rename.")
        stored = self._to_store(topic)
        self._put(
            "topics",
            id=topic.id,
            author=stored.author,
            project=topic.project,
            name=topic.name,
            name_key=self._name_key(topic.name),
            domain=topic.domain,
            touched=to_micros(topic.touched or topic.created),
            record=dump(stored),
        )
        self._access.log("topic", topic.id, "saved")
        return topic

    def delete(self, topic_id: str) -> None:
        """Remove a topic that no longer holds any entry, even another person's, with its links."""
        if _is_held(self._access, "topic", topic_id, "entries"):
            return
        self._delete("links", source=topic_id)
        self._delete("links", target=topic_id)
        self._delete("topics", id=topic_id)
        self._access.log("topic", topic_id, "deleted")

    def _name_key(self, name: str) -> str:
        return " ".join(self._access.scrubber.text(name).casefold().split())

    def _select(
        self, condition: str, parameters: list[Any], limit: int = NO_LIMIT, offset: int = 0
    ) -> list[Topic]:
        records = self._column("record", condition, parameters, limit, offset)
        return [self._seen(load(Topic, record)) for record in records]

    def _seen(self, stored: Topic) -> Topic:
        person = self._access.person
        if person is None:
            return stored
        topic = stored._replace(author=None, scene_heats={})
        heat = stored.scene_heats.get(person)
        if person == LOCAL or not (heat or stored.scene_heat):
            return topic
        # Imported here, which spares the local user's hooks.
        from carryover.text.outlines import is_summary

        parts = self._scene_parts(stored)
        summaries = (part.content for part in parts if part.status == "active" and is_summary(part))
        summary = next(summaries, None if stored.scene_heat else stored.summary)
        # The local user's scene is there to see only if it is from before there were people.
        is_common = not heat and summary is not None
        return topic._replace(summary=summary, scene_heat=stored.scene_heat if is_common else heat)

    def _to_store(self, topic: Topic) -> Topic:
        person = self._access.person
        if person is None:
            return topic
        sql = "SELECT record FROM topics WHERE workspace = ? AND id = ?"
        rows = self._rows(sql, (self._workspace, topic.id))
        blank = Topic(topic.id, topic.name, topic.created, author=person)
        before = load(Topic, rows[0][0]) if rows else blank
        stored = topic._replace(author=before.author, scene_heats=before.scene_heats)
        if person == LOCAL:
            return stored
        heats = {who: heat for who, heat in before.scene_heats.items() if who != person}
        heats |= {person: topic.scene_heat} if topic.scene_heat else {}
        stored = stored._replace(scene_heat=before.scene_heat, scene_heats=heats)
        is_scene = topic.scene_heat or before.scene_heat
        of_scene = {part.content for part in self._scene_parts(topic)} if topic.summary else ()
        if topic.summary in of_scene or (is_scene and topic.summary is None):
            return stored._replace(summary=before.summary)
        return stored

    def _scene_parts(self, topic: Topic) -> list[Entry]:
        where = EVERY_ENTRY._replace(topics=[topic.id], roles=["scene"])
        return Entries(self._access).find(where, "changed")

    def _column(
        self,
        name: str,
        condition: str,
        parameters: list[Any],
        limit: int = NO_LIMIT,
        offset: int = 0,
    ) -> list[str]:
        visible, values = self._access.visible_topic("t")
        rows = self._rows(
            f"SELECT {name} FROM topics t WHERE workspace = ? AND {visible} AND {condition}"
            " ORDER BY touched DESC, id LIMIT ? OFFSET ?",
            (self._workspace, *values, *parameters, limit, offset),
        )
        return [value for (value,) in rows]


class Sessions(Records):
    """Each is one person's. Clients know them by their aliases, which two people may both use."""

    def get(self, session_id: str) -> Session | None:
        return next(iter(self.with_prefix(session_id)), None)

    def with_prefix(self, prefix: str) -> list[Session]:
        return self._select("id BETWEEN ? AND ?", list(id_range(prefix)))

    def with_alias(self, project: str | None, alias: str) -> Session | None:
        """A conversation that works in several projects has a session in each."""
        condition = (
            "id = (SELECT session FROM session_aliases"
            " WHERE workspace = ? AND project = ? AND alias = ?)"
        )
        alias = self._access.scrubber.text(alias)
        # The second is for a session from before there were people.
        for key in dict.fromkeys((_alias_key(self._access.person, alias), alias)):
            if found := self._select(condition, [self._workspace, project or "", key]):
                return found[0]
        return None

    def latest(
        self, project: str | None = None, limit: int = NO_LIMIT, offset: int = 0
    ) -> list[Session]:
        """The sessions of one project, or with None all that are visible, the newest first."""
        if project:
            return self._select("project = ?", [project], limit, offset)
        return self._select("TRUE", [], limit, offset)

    def conversations(self, project: str | None, limit: int, offset: int = 0) -> list[Session]:
        """`latest`, without those in which a command or a program only saved something."""
        if project:
            return self._select(f"project = ? AND {_CONVERSATION}", [project], limit, offset)
        return self._select(_CONVERSATION, [], limit, offset)

    def count(self, project: str | None = None, *, conversations: bool = False) -> int:
        visible, hidden = self._visible()
        [(count,)] = self._rows(
            f"SELECT COUNT(*) FROM sessions WHERE workspace = ? AND {visible}"
            + (f" AND {_CONVERSATION}" if conversations else "")
            + (" AND project = ?" if project else ""),
            (self._workspace, *hidden, *filter(None, [project])),
        )
        return int(count)

    def save(self, session: Session) -> Session:
        """Create or replace a session. It takes its aliases from any other that had them."""
        self._access.refuse_if_off(session.project)
        session = self._access.scrubber.record(session)
        if self._access.person:
            sql = "SELECT owner FROM sessions WHERE workspace = ? AND id = ?"
            held = self._rows(sql, (self._workspace, session.id))
            session = session._replace(owner=held[0][0] if held else self._access.person)
            if session.owner not in (None, self._access.person):
                raise InvalidInput("This session is another person's.")
        self._put(
            "sessions",
            id=session.id,
            owner=session.owner,
            project=session.project,
            started=to_micros(session.started),
            is_clients=int(session.is_clients),
            record=dump(session),
        )
        self._delete("session_aliases", session=session.id)
        for alias in session.aliases:
            key, project = _alias_key(session.owner, alias), session.project or ""
            self._put("session_aliases", project=project, alias=key, session=session.id)
        self._access.log("session", session.id, "saved")
        return session

    def delete(self, session_id: str) -> None:
        self._delete("session_aliases", session=session_id)
        self._delete("sessions", id=session_id)
        self._access.log("session", session_id, "deleted")

    def _select(
        self, condition: str, parameters: list[Any], limit: int = NO_LIMIT, offset: int = 0
    ) -> list[Session]:
        visible, hidden = self._visible()
        rows = self._rows(
            f"SELECT record FROM sessions WHERE workspace = ? AND {visible} AND {condition}"
            " ORDER BY started DESC NULLS LAST, id LIMIT ? OFFSET ?",
            (self._workspace, *hidden, *parameters, limit, offset),
        )
        return [load(Session, record) for (record,) in rows]

    def _visible(self) -> tuple[str, list[Any]]:
        (here, hidden), (own, person) = self._access.visible("project"), self._access.own("owner")
        return f"{here} AND {own}", [*hidden, *person]


def _is_held(access: Access, column: str, group: str, *tables: str) -> bool:
    """Whether a group has something that is another person's own."""
    where = f"workspace = ? AND {column} = ? AND owner <> ? LIMIT 1"
    values = (access.workspace, group, access.person)
    return bool(access.person) and any(
        access.connection.rows(f"SELECT 1 FROM {table} WHERE {where}", values) for table in tables
    )


def _alias_key(owner: str | None, alias: str) -> str:
    return alias if owner in (None, LOCAL) else f"{owner}\n{alias}"
