"""Storing a scene, a persona or a doctrine that another tool consolidated."""

from carryover.briefing.scenes import SCENE_ROLES
from carryover.consolidation.adopt import adopt_rules, adopt_scene
from carryover.entries.context import Work
from carryover.model.dialects import tmem_slug
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import new_id
from carryover.model.records import Topic
from carryover.text.outlines import parse
from carryover.text.sameness import fingerprint
from carryover.transfer.items import Credit, Distilled, Skipped
from carryover.transfer.report import Report
from carryover.transfer.runs import Run


def take_distilled(work: Work, item: Distilled, run: Run, report: Report) -> None:
    topic = _topic_of(work, item.name) if item.role == "scene" else None
    item = item._replace(name=topic.name) if topic else item
    missing = _count_parts(work, item, topic, report)
    if not missing or report.run is None:
        report.counts["created"] += missing
        return
    fields = {"origin": f"import:{report.format}", "import_run": run.id, "at": item.updated}
    if item.role != "scene":
        report.counts["created"] += len(adopt_rules(work, item.role, item.body, **fields))
        return
    if topic is None:
        started = item.created or work.now
        topic = work.tx.topics.save(Topic(new_id(), item.name, started, work.project_id))
        run.added_topic(work.tx, topic)
    run.filled_in(work.tx, topic, [f for f in ("summary", "scene_heat") if not getattr(topic, f)])
    created = adopt_scene(work, item.name, item.summary, item.heat, item.body, **fields)
    report.counts["created"] += len(created)
    if (scene := work.tx.topics.get(topic.id)) and item.updated:
        work.tx.topics.save(
            scene._replace(touched=max(item.updated, topic.touched or item.updated))
        )


def take_credit(work: Work, item: Credit, run: Run, report: Report) -> None:
    brought = work.tx.entries.stream(work.applying._replace(import_run=run.id))
    if report.run and (read := {atom.id for atom in brought if atom.external_id in item.atoms}):
        run.credit(work, read, item.at)


def _topic_of(work: Work, name: str) -> Topic | None:
    """A scene may be known only by its file's name, which is a slug."""
    topics = (t for t in work.tx.topics.all() if t.project == work.project_id)
    by_slug = (topic for topic in topics if tmem_slug(topic.name) == tmem_slug(name))
    return work.tx.topics.named_in(work.project_id, name) or next(by_slug, None)


def _count_parts(work: Work, item: Distilled, topic: Topic | None, report: Report) -> int:
    """Report the parts that won't be added, and return how many will."""
    texts = [part.text for part in parse(report.scrubber.text(item.body))]
    if item.role == "scene":
        where = EVERY_ENTRY._replace(roles=SCENE_ROLES, topics=[topic.id] if topic else [])
    else:
        project = work.project_id if item.role == "doctrine" else None
        where = EVERY_ENTRY._replace(roles=[item.role], project=project)
    histories = (work.tx.versions.history(entry.id) for entry in work.tx.entries.find(where))
    known = {fingerprint(version.entry.content) for history in histories for version in history}
    missing = int(item.role == "scene" and not (topic and topic.scene_heat))
    for text in dict.fromkeys(texts):
        if fingerprint(text) in known:
            report.counts["duplicates"] += 1
        elif work.tx.erasure.is_forgotten(content=text):
            report.skip(Skipped(item.where, "A part of it was forgotten here, and stays so."))
        else:
            missing += 1
    return missing
