"""The short form of `make faults`, in a process of its own because it forks."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.sqlite,
    pytest.mark.skipif(sys.platform == "win32", reason="The campaign forks its victims"),
]


@pytest.mark.parametrize(
    ("part", "count"),
    [("kills", 14), ("full_disk", 3), ("read_only_home", 2), ("jumping_clock", 2), ("writers", 4)],
)
def test_no_acknowledged_write_is_lost_and_nothing_is_half_applied(part, count):
    run_campaign(part, "--count", count)


def test_a_store_with_a_damaged_byte_is_repaired_and_any_loss_reported():
    run_campaign("damage", "--count", 8, "--entries", 200)


def run_campaign(part, *options):
    command = [sys.executable, "-m", "tests.faults", part, *map(str, options)]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert f"{part}: " in done.stdout
