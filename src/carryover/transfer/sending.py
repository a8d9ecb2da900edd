"""An import into whichever store is in use. For a server it is read and redacted here, and sent."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from carryover.entries.context import Context
from carryover.model.codec import pack
from carryover.model.errors import InvalidInput
from carryover.model.records import Entry, Topic
from carryover.model.replies import Reply
from carryover.model.wire import encode
from carryover.remote.served import served
from carryover.remote.server import Server
from carryover.text.scrubber import Scrubber
from carryover.transfer import items as kinds
from carryover.transfer.checks import checked
from carryover.transfer.items import AnyItem, Document, Item, Skipped, TopicItem
from carryover.transfer.pipeline import import_items
from carryover.transfer.report import Progress, unwatched
from carryover.transfer.source import NOTE_SUFFIXES

# Not `Copy`, which says whose a record is, and has its ids and its history.
_Sent = (
    Item | Document | kinds.Bookmark | TopicItem | kinds.LinkItem | kinds.ProjectItem
    | kinds.Distilled | kinds.Credit | kinds.Notice | Skipped
)  # fmt: skip
_CHARS_AT_ONCE = 500_000
_SECONDS = 600
_LISTED = 100


class Import(NamedTuple):
    """As `import_items` takes them."""

    format: str
    project: str | None = None
    dry_run: bool = False
    source: str | None = None


def bring(
    context: Context,
    items: Iterable[AnyItem],
    what: Import,
    total: int | None = None,
    progress: Progress = unwatched,
) -> Reply:
    if not context.server:
        return _import(context, items, what, total=total, progress=progress)
    if not what.dry_run:
        _settle(context, what.project)
    scrubber, reply, done = Scrubber(), Reply(), 0
    for part, is_last in _in_parts(_fit_to_send(context, context.server, items, scrubber)):
        reply = _added(reply, _take(context, part, what, is_last))
        progress("Checking" if what.dry_run else "Importing", done := done + len(part), total)
    return _added(reply, {"redacted": scrubber.kinds} if scrubber.kinds else {})


def _import(context: Context, items: Iterable[AnyItem], what: Import, **more: Any) -> Reply:
    options: dict[str, Any] = {
        "project": what.project,
        "dry_run": what.dry_run,
        "source": what.source,
    }
    return import_items(context, items, what.format, **options, **more).reply()


@served()
def _settle(context: Context, project: str | None) -> None:
    """Only asking can tell that a clone is a stored project's, and `_take` can't ask."""
    with context.read(project):
        pass


@served(asks=False, seconds=_SECONDS)
def _take(context: Context, items: list[_Sent], what: Import, is_last: bool) -> Reply:
    whole = {item.path: item for item in items if isinstance(item, Document)}
    return _import(context, (_checked(item, whole) for item in items), what, is_last=is_last)


def _checked(item: AnyItem, documents: dict[Any, Document]) -> AnyItem:
    """The readers have checked it already, but on a machine that needn't have run them."""
    try:
        if isinstance(item, Item):
            checked(Entry, pack(item.entry._replace(id="0" * 32)))
            document = item.document and documents.get(item.document.path, item.document)
            return item._replace(document=document)
        if isinstance(item, TopicItem):
            checked(Topic, pack(item.topic._replace(id="0" * 32)))
    except InvalidInput as error:
        return Skipped(getattr(item, "where", "a topic"), str(error))
    return item


def _fit_to_send(
    context: Context, server: Server, items: Iterable[AnyItem], scrubber: Scrubber
) -> Iterator[Any]:
    is_off: dict[str, bool] = {}
    for item in items:
        if isinstance(item, kinds.Copy):
            raise InvalidInput(
                "An export says whose each record is, so only the server's administrator can "
                "import it. Run `carryover import` on the server."
            )
        project = getattr(item.source if isinstance(item, kinds.LinkItem) else item, "project", "")
        if project and project not in is_off:
            is_off[project] = server.is_off(context.folder, project)
        if project and is_off[project]:
            yield Skipped("A memory", "Memory is off for its project.")
        elif isinstance(item, Item) and item.document:
            # Its lines follow once, after all of its pieces.
            yield _scrubbed(item._replace(document=item.document._replace(lines=())), scrubber)
        else:
            yield _scrubbed(item, scrubber)


def _scrubbed(item: Any, scrubber: Scrubber) -> Any:
    match item:
        case Document():
            # As one text, since a credential may span lines.
            lines = Scrubber().text("\n".join(item.lines)).splitlines()
            return _resolved(item._replace(lines=lines))
        case Item():
            item = item._replace(document=item.document and _resolved(item.document))
        case kinds.LinkItem():
            source, target = (end._replace(name=scrubber.text(end.name)) for end in item[:2])
            item = item._replace(source=source, target=target)
    texts = ("topic", "note", "wordings", "cut_from", "body", "name", "summary", "reason", "where")
    changes = {name: scrubber.value(getattr(item, name)) for name in texts if hasattr(item, name)}
    with suppress(AttributeError):
        changes["entry"] = scrubber.record(item.entry)
    return item._replace(**changes)


def _resolved(document: Document) -> Document:
    """With all that the server would have to ask the disk."""
    path = document.path.resolve()
    notes = (file for file in path.rglob("*") if file.suffix.lower() in NOTE_SUFFIXES)
    files = [file.as_posix() for file in notes] if path.is_dir() else None
    return document._replace(path=path, files=files)


def _in_parts(items: Iterable[Any]) -> Iterator[tuple[list[Any], bool]]:
    """Each with whether it is the last. A document's pieces stay together."""
    part, size = list[Any](), 0
    for item in items:
        if size >= _CHARS_AT_ONCE and not getattr(part[-1], "document", None):
            yield part, False
            part, size = [], 0
        part.append(item)
        size += len(json.dumps(encode(item)))
    yield part, True


def _added(reply: Reply, more: Reply) -> Reply:
    total = reply | more
    for name in reply.keys() & more.keys():
        if type(reply[name]) is int:
            total[name] = reply[name] + more[name]
        elif isinstance(reply[name], list):
            total[name] = [*reply[name], *(x for x in more[name] if x not in reply[name])][:_LISTED]
    return total
