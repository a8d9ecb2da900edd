"""The rules of a persona or a doctrine: when each is shown, and how much room they may take."""

import re
from collections.abc import Sequence
from typing import Literal

from carryover.model.records import Entry
from carryover.text.outlines import Part
from carryover.text.quoting import preview

Charter = Literal["persona", "doctrine"]
Tier = Literal["always", "conditional", "reference"]

CHARTERS: tuple[Charter, ...] = ("persona", "doctrine")
ALWAYS_CHARS = 4_800
ALWAYS_RULE_CHARS = 160
# What the conditional rules may take of one prompt, and so the most that one of them may be.
CONDITIONAL_CHARS = 420
RULES = 200
# A teammate's entry is never a rule unless the user pins it.
VOUCHED_ORIGINS = ("own", "captured", "consolidated", "distilled", "import")

TIERS: tuple[Tier, ...] = ("always", "conditional", "reference")
_CONDITION = r"(?i)(?:when|whenever|before|after|if|while)\s+([^,:;\n]+)"
_LABEL = r"([^:,.\n]{1,80}):\s+"


def tier_of(rule: Part) -> Tier:
    """By a tag on the rule or a heading above it; else by whether it opens with a condition."""
    for tier in TIERS:
        if rule.text.casefold().startswith((f"[{tier}]", f"({tier})", f"{tier}:")):
            return tier
    for title in reversed(rule.titles):
        for tier in TIERS:
            if title in (tier, f"{tier} rules") or title.endswith((f"({tier})", f"[{tier}]")):
                return tier
    return "conditional" if condition_of(rule.text) else "always"


def condition_of(text: str) -> str | None:
    """`editing migrations`, of "When editing migrations, ...", with or without a label before."""
    text = text.replace("**", "")
    label = re.match(_LABEL, text)
    for opening in (text, text[label.end() if label else 0 :]):
        if condition := re.match(_CONDITION, opening):
            return condition[1]
    return None


def limited_to(text: str) -> str | None:
    """The project that a rule's label ends in, as in "**Reviews** (shop): ..."."""
    match = re.match(_LABEL, text.replace("**", ""))
    label = match[1].rstrip() if match else ""
    return label[:-1].rpartition("(")[2].strip() if label.endswith(")") and "(" in label else None


def over_budget(rules: Sequence[Part]) -> str | None:
    """What must be shortened, if anything."""
    for rule in rules:
        tier = tier_of(rule)
        limit = ALWAYS_RULE_CHARS if tier == "always" else CONDITIONAL_CHARS
        if tier != "reference" and rule.form == "bullet" and len(rule.text) > limit:
            return (
                f"the rule {preview(rule.text, 40)!r} has {len(rule.text)} characters, "
                f"over the limit of {limit}. Shorten or split it."
            )
    total = sum(len(rule.text) for rule in rules if tier_of(rule) == "always")
    if total > ALWAYS_CHARS:
        return (
            f"its always-on rules take {total:,} characters, over the limit of {ALWAYS_CHARS:,}. "
            'Merge some, or start those that apply only at times with "When".'
        )
    return None


def is_vouched(entry: Entry) -> bool:
    """Whether an entry may be a rule. Other people's words and guesses need the user's pin."""
    if entry.pinned:
        return True
    is_foreign = entry.origin.partition(":")[0] not in VOUCHED_ORIGINS
    if is_foreign or entry.kind == "turn" or entry.metadata.get("unvouched"):
        return False
    if entry.origin == "distilled":
        return entry.by == "user"
    if entry.origin == "captured" and (entry.kind == "error" or entry.by == "tool"):
        return False
    return not is_guessed(entry) or bool(entry.verified or entry.confirmations)


def is_guessed(entry: Entry) -> bool:
    """Whether the phrase rules of version 0.1 picked it out of a prompt. Most of those are junk."""
    is_picked = entry.origin in ("captured", "import:client-history") and entry.by == "user"
    return is_picked and entry.kind != "turn" and entry.quote is None
