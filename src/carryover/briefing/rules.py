"""Reading the persona and the doctrine: whole, for a briefing, and for one prompt."""

from carryover.entries.context import Work
from carryover.model.records import Entry
from carryover.search.text import index_terms, query_terms
from carryover.text.outlines import in_order, part_of
from carryover.text.tiers import (
    CHARTERS,
    CONDITIONAL_CHARS,
    Charter,
    Tier,
    condition_of,
    tier_of,
)

# A teammate's rule is never one here.
_OWN_ORIGINS = ("own", "consolidated", "import")
_LINE_CHARS = 20
_CONDITION_MET = 0.5
_RULE_MENTIONED = 0.4
_ATOM_COVERED = 0.7


def rules_of(work: Work, charter: Charter, tier: Tier | None = None) -> list[Entry]:
    where = work.applying._replace(roles=[charter], origins=_OWN_ORIGINS)
    rules = in_order(work.tx.entries.find(where, "written"))
    return [rule for rule in rules if tier in (None, tier_of(part_of(rule)))]


def standing_chars(work: Work) -> int:
    """About what the always-on rules take of a briefing."""
    rules = (rule for charter in CHARTERS for rule in rules_of(work, charter, "always"))
    return sum(len(rule.content) + _LINE_CHARS for rule in rules)


def rules_for_prompt(work: Work, prompt: str) -> list[Entry]:
    """The conditional rules whose occasion a prompt names, the best fit first, within budget."""
    rules = [*rules_of(work, "doctrine", "conditional"), *rules_of(work, "persona", "conditional")]
    asked = set(index_terms(prompt)) if rules else set()
    chosen, room = [], CONDITIONAL_CHARS
    for fit, rule in sorted(((_fit(r, asked), r) for r in rules), key=lambda pair: -pair[0]):
        if fit >= 1 and len(rule.content) <= room:
            chosen.append(rule)
            room -= len(rule.content)
    return chosen


def said_by_rules(work: Work) -> set[str]:
    """The atoms that a rule says in full, which a briefing needn't show as well."""
    rules = [*rules_of(work, "persona"), *rules_of(work, "doctrine")]
    rules = [rule for rule in rules if tier_of(part_of(rule)) != "reference"]
    sources = list({source for rule in rules for source in rule.derived_from})
    atoms = {atom.id: atom for atom in work.tx.entries.find(work.applying._replace(ids=sources))}
    return {
        source
        for rule in rules
        for source in rule.derived_from
        if source in atoms
        and _share(atoms[source].content, set(index_terms(rule.content))) >= _ATOM_COVERED
    }


def _fit(rule: Entry, asked: set[str]) -> float:
    """At least 1 when the prompt has enough of the rule's condition, or of the whole rule."""
    by_condition = _share(condition_of(rule.content) or "", asked) / _CONDITION_MET
    return max(by_condition, _share(rule.content, asked) / _RULE_MENTIONED)


def _share(text: str, others: set[str]) -> float:
    terms = query_terms(text)
    return len(others.intersection(terms)) / (len(terms) or 1)
