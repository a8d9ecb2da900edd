"""The English by which a statement is recognised as lasting, or as not.

Each pattern is a list of alternatives. It is matched against one sentence of bounded length, in
lower case and with its contractions spelled out.
"""

import re


def either(choices: str) -> str:
    """Alternatives end at a comma and a space. One that ends a line without a comma goes on."""
    return (
        "(?:" + "|".join(re.sub(r"\n *", "", c) for c in re.split(r",\s+", choices.strip())) + ")"
    )


def anywhere(choices: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-]){either(choices)}(?!(?<=\w)[\w-])")


def opening(choices: str) -> re.Pattern[str]:
    return re.compile(rf"^{either(choices)}(?!(?<=\w)[\w-])")


def opener(choices: str) -> re.Pattern[str]:
    """Words that can be cut from the start of a sentence, with the punctuation after them."""
    return re.compile(rf"^{either(choices)}(?:[,.:;!—–]+\s*|\s+(?:[-—–]+\s+)?|$)")


REPO = either("""
    repo, repository, project, codebase, code base, monorepo, team, company, org, workspace
""")
# Looks ahead for a pause, which tells "wrong, use X" from "wrong answers are".
PAUSE = r"(?=[^\w '/-]| [-—–]|$)"
