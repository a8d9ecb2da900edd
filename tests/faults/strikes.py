"""The faults. Each runs an operation in a victim, and gives the outcome and its message."""

import os
import resource
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from statistics import median

from tests.faults.ledger import digest
from tests.faults.victims import Victim

_NOBODY = 65534
_KB = 1024


class Kill:
    """`kill -9` at a moment drawn evenly from the time that the operation has been taking."""

    def __init__(self):
        self._seconds = []

    def __call__(self, site, run):
        [note] = site.texts(1)

        def job(report):
            # Saved by the victim itself, so that it is only in the write-ahead log.
            job.memory = memory = site.open()
            memory.learn(note, topic="notes")
            report(digest(site.path))
            started = time.monotonic()
            run.act(memory)
            report(time.monotonic() - started)

        victim = Victim(job)
        before = victim.receive()
        site.ledger.texts[note] += 1
        # Some runs are left to finish, since the killed ones can't say how long they would take.
        if len(self._seconds) < 1 or site.random.random() < 0.1:
            reports = [victim.receive(), *victim.kill()]
        else:
            victim.has_news(site.random.uniform(0, 1.1 * median(self._seconds[-5:])))
            reports = victim.kill()
        if reports and isinstance(reports[0], float):
            self._seconds.append(reports[0])
            return before, "acknowledged", ""
        return before, *(reports[0] if reports else ("killed", ""))


def full_disk(site, run):
    room = site.random.choice([0, 32, 64, 128, 256, 512]) * _KB + site.random.randrange(64 * _KB)
    if not os.path.ismount(site.root.parent):
        return _suffer(site, run, lambda: _limit_files(room))
    ballast = site.root / "ballast"

    def fill():
        with suppress(OSError):
            ballast.write_bytes(bytes(max(shutil.disk_usage(site.root).free - room, 0)))

    try:
        return _suffer(site, run, fill)
    finally:
        ballast.unlink()


def read_only_home(site, run):
    paths = [site.root.parent, site.root, *site.root.rglob("*")]
    modes = {path: path.stat().st_mode for path in paths}

    def lose_the_right_to_write():
        for path in paths:
            path.chmod(0o555 if path.is_dir() else 0o444)
        # Permissions don't hold the superuser back.
        if os.geteuid() == 0:
            os.setuid(_NOBODY)

    try:
        return _suffer(site, run, lose_the_right_to_write)
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def jumping_clock(site, run):
    """Each reading is off by up to a minute, a day or thirty years, either way."""

    def clock():
        reach = site.random.choice([60, 86_400, 30 * 365 * 86_400])
        return datetime.now(UTC) + timedelta(seconds=site.random.uniform(-reach, reach))

    return _suffer(site, run, lambda: None, clock=clock)


@contextmanager
def small_disk(folder):
    """Where no file system may be mounted, `full_disk` limits the size of files instead."""
    command = ["mount", "-t", "tmpfs", "-o", "size=16m", "carryover-faults", folder]
    is_mounted = os.geteuid() == 0 and not subprocess.run(command, capture_output=True).returncode
    try:
        yield
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


def _limit_files(size):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def _suffer(site, run, go_wrong, **options):
    def job(report):
        go_wrong()
        job.memory = site.open(**options)
        run.act(job.memory)

    before, victim = digest(site.path), Victim(job)
    outcome = victim.receive()
    victim.kill()
    return before, *outcome
