"""What an agent is told to do in a run: one text for the MCP prompt, the skill and the runner."""

from importlib.resources import files

SKILL_NAME = "carryover-consolidate"
DESCRIPTION = (
    "Distil Carryover's saved notes into scenes, a persona and a project doctrine. "
    "Use when Carryover says that consolidation is due, or the user asks to tidy its memory."
)


def instructions() -> str:
    return files(__package__).joinpath("instructions.md").read_text("utf-8")


def skill() -> str:
    """The contents of SKILL.md."""
    return f"---\nname: {SKILL_NAME}\ndescription: {DESCRIPTION}\n---\n\n{instructions()}"
