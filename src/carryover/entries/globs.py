"""An entry's globs, in a form that holds in each clone of its project."""

from carryover.entries.context import Work
from carryover.model.projects import as_path
from carryover.model.records import Entry


def from_root(work: Work, entry: Entry) -> Entry:
    """Agents give whole paths, which would match nothing in a worktree or on another machine."""
    site = work.place.site
    if not (site and site.root and entry.scope == "project" and entry.project == work.project_id):
        return entry
    root = f"{as_path(site.root).as_posix()}/"

    def short(glob: str) -> str:
        whole = glob.replace("\\", "/")
        if not whole.startswith(root) or not (rest := whole.removeprefix(root)):
            return glob
        # With no folder before it, a wildcard would match at any depth.
        return f"./{rest}" if "/" not in rest.rstrip("/") and {"*", "?"} & {*rest} else rest

    guard = entry.guard and entry.guard._replace(paths=tuple(map(short, entry.guard.paths)))
    return entry._replace(paths=tuple(map(short, entry.paths)), guard=guard)
