"""Striking operations over and over, and checking the store after each blow."""

import itertools
from collections import Counter
from contextlib import contextmanager, nullcontext
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from carryover.store.sqlite.schema import MIGRATIONS
from tests.faults import strikes
from tests.faults.ledger import Broken, active_texts, check_integrity, digest, require
from tests.faults.operations import OPERATIONS, Site
from tests.faults.victims import Victim

# A store lives through this many faults, so that one can meet what an earlier one left.
_FAULTS_PER_STORE = 12
_WRITERS = 8


def kills(operation, count, seed):
    """Goes on until `count` kills have landed after the operation began and before its reply."""
    tally = Counter()
    for outcome, state in _rounds(operation, strikes.Kill(), seed):
        require(outcome != "refused", "it was refused for no reason")
        tally[state if outcome == "killed" else "killed after the reply"] += 1
        tally["kills"] += outcome == "killed"
        if tally["kills"] == count:
            break
    return tally


def full_disk(operation, count, seed):
    return _outcomes(_rounds(operation, strikes.full_disk, seed, strikes.small_disk), count)


def read_only_home(operation, count, seed):
    tally = _outcomes(_rounds(operation, strikes.read_only_home, seed), count)
    require(tally["refused"] == count, "a write to a read-only home was acknowledged")
    return tally


def jumping_clock(operation, count, seed):
    tally = _outcomes(_rounds(operation, strikes.jumping_clock, seed), count)
    require(tally["acknowledged"] == count, "a wrong clock had a write refused")
    return tally


def writers(count, seed):
    """Eight processes make `count` calls each on a new store, and two of them are killed."""
    with _site(Random(seed)) as site:
        site.path.unlink()
        plans = [[site.texts(1 + n % 2 * 2) for n in range(count)] for _ in range(_WRITERS)]
        victims = [Victim(_writer(site, plan)) for plan in plans]
        answered = []
        for number, victim in enumerate(victims):
            wanted = site.random.randrange(count) if number < 2 else count
            reports = []
            while len(reports) < wanted and not any(isinstance(r, tuple) for r in reports):
                reports.append(victim.receive())
            reports += victim.kill()
            failures = [r for r in reports if isinstance(r, tuple) and r[0] != "acknowledged"]
            require(not failures, f"a writer failed: {failures}")
            answered.append(reports.count("saved"))
        check_integrity(site.path)
        held = active_texts(site.path)
        for plan, calls in zip(plans, answered, strict=True):
            for number, texts in enumerate(plan):
                copies = {held[text] for text in texts}
                require(number >= calls or copies == {1}, "an acknowledged write was lost")
                require(copies in ({0}, {1}), "a call was half applied")
    return Counter(acknowledged=sum(answered))


def _writer(site, plan):
    def job(report):
        job.memory = memory = site.open()
        for first, *rest in plan:
            if rest:
                memory.checkpoint(first, memories=[{"content": text} for text in rest])
            else:
                memory.learn(first)
            report("saved")

    return job


def _outcomes(rounds, count):
    return Counter(outcome for outcome, _ in itertools.islice(rounds, count))


def _rounds(operation, strike, seed, disk=nullcontext):
    random = Random(f"{operation} {seed}")
    while True:
        with _site(random, disk) as site:
            # Once unharmed, which loads all that the victims will need.
            _complete(site, OPERATIONS[operation](site), is_untouched=True)
            for _ in range(_FAULTS_PER_STORE):
                run = OPERATIONS[operation](site)
                before, outcome, message = strike(site, run)
                try:
                    state = _examine(site, run, before, outcome, message)
                except Broken as error:
                    raise Broken(f"{operation}, {outcome} {message}: {error}") from None
                yield outcome, state


def _examine(site, run, before, outcome, message):
    """Check what the fault left, and finish the operation as a user would."""
    require(outcome != "crashed", "that is no clear error")
    for path in (site.path, *site.home.glob("backups/*.db")):
        check_integrity(path)
    stage, last = site.ledger.stage_of(site.path, run.stages), len(run.stages) - 1
    is_untouched = digest(site.path) == before
    if outcome == "acknowledged":
        require(stage == last and not is_untouched, "the acknowledged operation was lost")
    elif run.is_atomic and last:
        require(stage or is_untouched, "half applied: no entry changed, yet the database did")
    if "Nothing was changed" in message:
        require(is_untouched or not run.is_atomic, "something was changed")
    if "Run `carryover maintain`" in message:
        with site.open() as memory:
            memory.admin.maintain()
    _complete(site, run, is_untouched, is_answered=outcome == "acknowledged")
    return "not begun" if is_untouched else "complete" if stage == last else "between commits"


def _complete(site, run, is_untouched, is_answered=False):
    with site.open() as memory:
        if is_untouched or (run.is_repeatable and not is_answered):
            run.act(memory)
        run.verify(memory)
        site.ledger.stage_of(site.path, run.stages[-1:])
        for text in run.stages[-1].added[-1:]:
            word = text.split()[-1]
            found = memory.recall(word, kind=["fact", "turn"])
            rows = [*found["results"], *found.get("possibly_stale", [])]
            require(word in str(rows), "what was saved can't be recalled")
    site.ledger.texts = site.ledger.after(run.stages[-1])


@contextmanager
def _site(random, disk=nullcontext):
    released = list(MIGRATIONS)
    # A killed sync's git may still be writing.
    with TemporaryDirectory(prefix="faults-", ignore_cleanup_errors=True) as folder, disk(folder):
        try:
            yield Site(Path(folder, "site"), random)
        finally:
            MIGRATIONS[:] = released
