"""Background runs, as `doctor` tells of them."""

import time

import psutil


def ended_runs(memory):
    """Waits for the runs to end, and gives `doctor`'s line on each."""

    def is_runner(process):
        try:
            named = any("consolidation.runner" in word for word in process.cmdline())
            return named and process.environ().get("CARRYOVER_HOME") == str(memory.config.home)
        except psutil.Error:
            return False

    while True:
        lines = [f.message for f in memory.admin.examine() if " UTC, " in f.message]
        running = any(line.endswith(": running") for line in lines)
        if not (running or any(map(is_runner, psutil.process_iter()))):
            return lines
        time.sleep(0.2)
