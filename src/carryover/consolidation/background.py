"""Starting the background runner when it may have something to do, and saying how runs went."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from carryover.briefing.progress import atoms_are_due, due_at, project_key
from carryover.briefing.unread import unread_prompts
from carryover.clients.distillers import distiller_for, named_agent
from carryover.consolidation.runs import DAY, Run, all_runs, count_malformed, is_resting, save_run
from carryover.entries.context import Context, Work
from carryover.model.errors import CarryoverError
from carryover.remote.served import served
from carryover.store.records.state import Personal
from carryover.text.quoting import counted

# For each project, where the log stood when a session last ended.
ENDED = Personal("distil ended")

# A smaller window isn't worth an agent's start.
_LEAST_CHARS = 5_000
_AFTER_A_FAILURE = (
    "Nothing is lost. It waits an hour or more, unless you run `carryover doctor --fix`"
)
_RUNS_SHOWN = 5


def start_if_due(context: Context, *, ended: bool = False) -> None:
    """For a hook. It doesn't wait: the runner chooses the runs, and holds them to the caps."""
    config = context.config
    if config.background_run or not (distiller_for(config, context.client) or named_agent(config)):
        return
    if (key := _due_project(context, ended)) is not None:
        _start_runner(context, key)


def retry_failed(context: Context) -> Iterator[str]:
    """Ends the rest that follows a failure, for a user who has mended its cause."""
    config = context.config
    if not (config.is_on("distil") or named_agent(config)) or config.is_on("off"):
        return
    # The examination that follows says why a store can't be reached.
    with suppress(CarryoverError):
        if keys := _end_rests(context._replace(folder=None)):
            _start_runner(context, keys[0])
            yield "Distilling is being tried again. `carryover doctor` will show how that went."


def _start_runner(context: Context, key: str) -> None:
    from carryover.system.processes import detach

    detach("carryover.consolidation.runner", [key], context.config.home, {})


@served(repeatable=False)
def _end_rests(context: Context) -> list[str]:
    """The keys of the projects in which a client's latest run had failed."""
    with context.write_everywhere() as work:
        latest = {(run.project, run.agent): run for run in reversed(all_runs(work))}
        failed = [run for run in latest.values() if run.outcome == "failed"]
        for run in failed:
            save_run(work, run._replace(outcome="retried"))
    return [run.project or "global" for run in failed]


@served()
def _due_project(context: Context, ended: bool) -> str | None:
    """The key of the caller's project, if a run may be due."""
    config = context.config
    distiller = distiller_for(config, context.client)
    with context.read() as work:
        runs, enough = all_runs(work), 1 if ended else due_at(config)
        has_enough = bool(distiller) and len(list(islice(unread_prompts(work), enough))) == enough
        is_due = agent_for_atoms(work, runs) or (
            has_enough
            and chars_left(work, runs)
            and not is_resting(runs, distiller or "", work.project_id, work.now)
        )
        key, is_off = project_key(work), work.place.mode == "off"
    if is_off or not is_due:
        return None
    if ended:
        with context.write() as work:
            work.tx.state.put(ENDED, key, work.tx.log.cursor().number)
    return key


def chars_left(work: Work, runs: Sequence[Run]) -> int:
    """Of the day's cap on conversations."""
    left = work.context.config.number("distil_chars_per_day") - _chars_used(work, runs)
    return left if left >= _LEAST_CHARS else 0


def agent_for_atoms(work: Work, runs: Sequence[Run]) -> str | None:
    """The client to start for this project's atoms, if they are due and it may be."""
    agent = named_agent(work.context.config)
    if not agent or is_resting(runs, agent, work.project_id, work.now):
        return None
    return agent if _atom_runs(work, runs) < _runs_per_day(work) and atoms_are_due(work) else None


def describe_runs(context: Context) -> Iterator[tuple[bool, str]]:
    """Lines for `doctor`, each with whether all is well."""
    config = context.config
    if not config.is_on("distil"):
        state = f'Off. To have it done in the background, put distil = "on" in {config.file}'
        state += "" if "distil" in config.values else ", or run `carryover setup`"
        yield True, state
    yield from _lines_on_runs(context._replace(folder=None))


@served(even_if_off=True)
def _lines_on_runs(context: Context) -> list[tuple[bool, str]]:
    return list(_described(context))


def _described(context: Context) -> Iterator[tuple[bool, str]]:
    config, agent = context.config, named_agent(context.config)
    is_on = config.is_on("distil")
    with context.read_everywhere() as work:
        runs, malformed = all_runs(work), count_malformed(work)
        names = {project.id: project.name for project in work.tx.projects.all()}
    if is_on:
        used = f"{_chars_used(work, runs):,} of {config.number('distil_chars_per_day'):,}"
        yield True, f"On, {used} characters in the last 24 hours"
    if is_on and not runs:
        yield True, "No run yet. One starts when a session ends, unless a script typed its prompts"
    if agent:
        used = f"{_atom_runs(work, runs)} of {_runs_per_day(work)} in the last 24 hours"
        yield True, f"Background runs on atoms: through {agent}, {used}"
    if malformed:
        yield True, f"{counted(malformed, 'malformed answer')} refused in the last 7 days"
    for index, run in enumerate(runs[:_RUNS_SHOWN]):
        when, where = run.started[:16].replace("T", " "), names.get(run.project or "", "global")
        line = f"{when} UTC, {where}: {run.outcome}" + (f" ({run.detail})" if run.detail else "")
        # Only a project's latest run says whether something needs putting right there.
        is_latest = all(later.project != run.project for later in runs[:index])
        is_wrong = is_latest and (is_on or agent) and run.outcome == "failed"
        yield not is_wrong, f"{line}. {_AFTER_A_FAILURE}" if is_wrong else line


def _chars_used(work: Work, runs: Sequence[Run]) -> int:
    return sum(run.chars for run in runs if run.clients and run.age(work.now) < DAY)


def _atom_runs(work: Work, runs: Sequence[Run]) -> int:
    return sum(not run.clients and run.age(work.now) < DAY for run in runs)


def _runs_per_day(work: Work) -> int:
    return work.context.config.number("consolidate_runs_per_day")
