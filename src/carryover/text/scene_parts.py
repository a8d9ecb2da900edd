"""What a scene's parts are for, and how its heat is shown."""

from carryover.model.records import Kind, Role
from carryover.text.outlines import Part

SUMMARY_CHARS = 80
SCENE_PARTS = 200
SCENES_PER_RUN = 50

_FACTS = ("key facts", "key fact", "facts")
_DECISIONS = ("decisions", "decision", "key decisions")
_CUES = {4: "🔥", 5: "🔥🔥"}


def role_of(part: Part) -> Role:
    """A `bullet` stands alone and may be injected; the rest is only read with its scene."""
    listed = not part.headings or any(title in _FACTS + _DECISIONS for title in part.titles)
    return "bullet" if part.form == "bullet" and listed else "scene"


def kind_of(part: Part) -> Kind:
    return "decision" if any(title in _DECISIONS for title in part.titles) else "fact"


def heat_label(heat: int) -> str:
    return f"(heat={heat}) {_CUES.get(heat, '')}".rstrip()
