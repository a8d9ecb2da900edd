"""Which background run is next: where enough waits, through a client that may be asked now."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from carryover.briefing.progress import due_at, project_key
from carryover.briefing.unread import client_of, turns, unread_sessions
from carryover.clients.distillers import distiller_for, named_agent
from carryover.consolidation.agents import Ending
from carryover.consolidation.background import ENDED, agent_for_atoms, chars_left
from carryover.consolidation.conversations import latest_turns
from carryover.consolidation.credit import seen_from
from carryover.consolidation.leases import lease_of, live_lease, release
from carryover.consolidation.runs import Run, all_runs, find_run, is_resting, save_run
from carryover.entries.context import Context, Work
from carryover.entries.order import newest_first
from carryover.model.ids import new_id
from carryover.model.limits import REPLY_CHARS
from carryover.model.records import Entry
from carryover.remote.served import served

# A session that has been silent for this long has ended, whether or not a hook said so.
_QUIET = timedelta(hours=1)


class Machine(NamedTuple):
    """What only the runner's own machine knows."""

    # The key of the project whose hook started it.
    started_for: str
    # The clients that it can run.
    installed: Sequence[str]
    # The ids of the projects that are off there, and not in the store.
    off: Sequence[str]


@served(repeatable=False)
def start_next(context: Context, machine: Machine) -> Run | None:
    with context.read_everywhere() as work:
        run = _next_run(work, machine)
    if run:
        with context.write_everywhere() as work:
            save_run(work, run)
    return run


@served(repeatable=False, even_if_off=True)
def end_run(context: Context, run_id: str, ending: Ending) -> None:
    """A run that hasn't committed gives up its lease, and what it was handed goes on waiting."""
    with context.write_everywhere() as anywhere:
        run = find_run(anywhere, run_id)
        if run is None or run.outcome != "running":
            return
        is_gone = run.project and not anywhere.tx.projects.get(run.project)
        work = anywhere if is_gone else anywhere.enter(run.project, even_if_off=True)
        lease = lease_of(work)
        if lease and lease.holder == run.id:
            release(work)
        if live_lease(work):
            ending = Ending("skipped", "another run had begun")
        save_run(work, run._replace(outcome=ending.outcome, detail=ending.detail))


def _next_run(anywhere: Work, machine: Machine) -> Run | None:
    """The newest conversations of any project, and then the atoms of the one with this key."""
    runs = all_runs(anywhere)
    projects = [
        p for p in anywhere.tx.projects.all() if p.mode != "off" and p.id not in machine.off
    ]
    places = [seen_from(anywhere, project) for project in (*projects, None)]
    places = [work for work in places if not live_lease(work)]
    room = min(chars_left(anywhere, runs), REPLY_CHARS)
    waiting = (_for_conversations(work, runs, machine.installed) for work in places if room)
    due = [each for found in waiting for each in islice(found, 1)]
    if due:
        newest = newest_first(anywhere.tx, [turn for turn, _ in due])[0]
        return next(run for turn, run in due if turn.id == newest.id)._replace(room=room)
    here = next((work for work in places if project_key(work) == machine.started_for), None)
    agent = here and agent_for_atoms(here, runs)
    return _run(here, agent) if here and agent else None


def _for_conversations(
    work: Work, runs: Sequence[Run], installed: Sequence[str]
) -> Iterator[tuple[Entry, Run]]:
    """For each client that is due here, the latest turn that it would read, and its run."""
    unread = unread_sessions(work)
    latest = latest_turns(work, unread)
    clients = {session: client_of(work, session) for session in latest}
    agents = {
        client: _agent_for(work, client, installed) for client in dict.fromkeys(clients.values())
    }
    for agent in filter(None, dict.fromkeys(agents.values())):
        own = {s: unread[s] for s in latest if agents[clients[s]] == agent}
        if not _rests(work, runs, agent) and _is_due(work, own):
            accepted = [client for client in agents if agents[client] == agent]
            yield latest[next(iter(own))], _run(work, agent)._replace(clients=accepted)


def _agent_for(work: Work, client: str | None, installed: Sequence[str]) -> str | None:
    """History may come from a client that is no longer installed."""
    config = work.context.config
    agent = distiller_for(config, client)
    return agent and (agent if agent in installed else named_agent(config) or agent)


def _is_due(work: Work, unread: dict[str, int]) -> bool:
    ended, count = work.tx.state.get(ENDED, project_key(work)) or 0, 0
    for session, after in unread.items():
        for number, turn in work.tx.entries.numbered(turns(work, session, after)):
            if turn.by == "user":
                count += 1
                is_over = number <= ended or not turn.at or work.now - turn.at > _QUIET
                if is_over or count >= due_at(work.context.config):
                    return True
    return False


def _rests(work: Work, runs: Sequence[Run], agent: str) -> bool:
    return is_resting(runs, agent, work.project_id, work.now)


def _run(work: Work, agent: str) -> Run:
    return Run(new_id(), work.project_id, agent, work.now.isoformat())
