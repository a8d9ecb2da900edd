"""Starting a background run when one is due, and saying how past ones went."""

from datetime import timedelta
from typing import NamedTuple

from carryover.briefing.progress import is_due
from carryover.consolidation.leases import LEASE_TIME, live_lease
from carryover.consolidation.runs import Run, all_runs, save_run
from carryover.entries.context import Context, Work
from carryover.model.errors import InvalidInput
from carryover.model.ids import new_id
from carryover.system.config import Config

# Set, as CARRYOVER_CONSOLIDATION_RUN, in every process of a background run.
RUN_SETTING = "consolidation_run"

_AGENTS = ("claude", "codex")
_DAY = timedelta(days=1)
_REST_AFTER_FAILURE = timedelta(hours=1)
_RUNS_SHOWN = 5


class Settings(NamedTuple):
    agent: str
    runs_per_day: int
    seconds: int
    model: str


def settings_of(config: Config) -> Settings | None:
    """None until the user turns background runs on."""
    agent = config.get("consolidate_with", "off").lower()
    if agent in ("off", "false", ""):
        return None
    if agent not in _AGENTS:
        raise InvalidInput(
            f"The setting consolidate_with must be claude, codex or off. Correct {config.file}."
        )
    return Settings(
        agent,
        config.get("consolidate_runs_per_day", 4),
        # A run must end while its lease still holds.
        min(config.get("consolidate_seconds", 600), LEASE_TIME.seconds - 60),
        config.get("consolidate_model", ""),
    )


def start_if_due(context: Context) -> bool:
    """Start a run in a process of its own, without waiting for it."""
    settings = settings_of(context.config)
    if settings is None or context.config.get(RUN_SETTING, ""):
        return False
    with context.read() as work:
        if not _may_start(work, settings):
            return False
    with context.write() as work:
        # Asked again as the only writer, so that hooks that fire together can't pass the cap.
        if not _may_start(work, settings):
            return False
        run = Run(new_id(), work.project_id, settings.agent, work.now.isoformat())
        save_run(work, run)
    _detach(context.config, run)
    return True


def describe_runs(context: Context) -> list[tuple[bool, str]]:
    """Lines for `doctor`, each with whether all is well."""
    settings = settings_of(context.config)
    with context.read_everywhere() as work:
        runs = all_runs(work)
        names = {project.id: project.name for project in work.tx.projects.all()}
    state = "off"
    if settings:
        used = sum(run.age(work.now) < _DAY for run in runs)
        state = f"through {settings.agent}, {used} of {settings.runs_per_day} in the last 24 hours"
    lines = [(True, f"Background runs: {state}")]
    for index, run in enumerate(runs[:_RUNS_SHOWN]):
        when, where = run.started[:16].replace("T", " "), names.get(run.project or "", "global")
        line = f"{when} UTC, {where}: {run.outcome}" + (f" ({run.detail})" if run.detail else "")
        # Only the latest run says whether something needs putting right.
        lines.append((bool(index) or not settings or run.outcome != "failed", line))
    return lines


def _may_start(work: Work, settings: Settings) -> bool:
    today = [run for run in all_runs(work) if run.age(work.now) < _DAY]
    last = next((run for run in today if run.project == work.project_id), None)
    resting = last and last.outcome == "failed" and last.age(work.now) < _REST_AFTER_FAILURE
    if resting or (last and last.outcome == "running") or len(today) >= settings.runs_per_day:
        return False
    return is_due(work) and not live_lease(work)


def _detach(config: Config, run: Run) -> None:
    from carryover.system.processes import detach

    variables = {f"CARRYOVER_{RUN_SETTING.upper()}": run.id}
    detach("carryover.consolidation.runner", [], config.home, variables)
