"""The checks that an agent may run and mend. They reach no file, and tell no text."""

from carryover.model.ids import short_id
from carryover.store.transaction import Transaction


def problems(tx: Transaction, *, mend: bool) -> list[str]:
    found = []
    topics = {topic.id for topic in tx.topics.all()}
    for link in tx.links.all():
        exists = topics.__contains__ if link.between == "topics" else tx.entries.get
        if not (exists(link.source) and exists(link.target)):
            found.append(f"The link {short_id(link.source)}-{short_id(link.target)} lacks an end.")
            if mend:
                tx.links.delete(link)
    if tx.keywords.is_damaged():
        found.append("The keyword index is damaged.")
        if mend:
            tx.texts.reindex_all()
    return found
