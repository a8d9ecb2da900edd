"""What a piece of work costs a process: its processor time, and how far its memory rises."""

import threading
from contextlib import contextmanager, suppress

import psutil


class Cost:
    seconds = megabytes = 0.0

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


@contextmanager
def cost_to(pid=None):
    process, cost, done = psutil.Process(pid), Cost(), threading.Event()
    seconds, resident = sum(process.cpu_times()[:2]), process.memory_info().rss

    def sample():
        # A command may have ended.
        with suppress(psutil.Error):
            cost.seconds = sum(process.cpu_times()[:2]) - seconds
            cost.megabytes = max(cost.megabytes, (process.memory_info().rss - resident) / 2**20)

    def watch():
        while not done.wait(0.02):
            sample()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield cost
    finally:
        done.set()
        watcher.join()
        sample()
