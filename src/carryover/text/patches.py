"""The patches of `apply_patch`, the editing tool of Codex and others."""

_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def patched_files(patch: str) -> list[str]:
    lines = (line.strip() for line in patch.split("\n"))
    return [line.partition(": ")[2].strip() for line in lines if line.startswith(_HEADINGS)]
