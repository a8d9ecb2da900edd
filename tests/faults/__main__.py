"""The fault campaign: `python -m tests.faults [PART...]`. docs/benchmarks.md has the method."""

import argparse
import os
import sys
from collections import Counter
from importlib import import_module
from tempfile import TemporaryDirectory

from tests.faults import campaign, damage
from tests.faults.ledger import Broken
from tests.faults.operations import OPERATIONS

# How often each strikes, over all the operations.
STRIKES = {"kills": 1000, "full_disk": 140, "read_only_home": 14, "jumping_clock": 70}
CALLS_PER_WRITER = 50
DAMAGED_BYTES = 200
MEASURED = ("patterns", "limits", "growth")
PARTS = (*STRIKES, "writers", "damage", *MEASURED)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--count", type=int, help="faults in each part")
    parser.add_argument("--entries", type=int, default=5000, help="in the store that is damaged")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--operation", action="append", choices=list(OPERATIONS))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    with TemporaryDirectory() as user:
        for name in [name for name in os.environ if name.startswith(("CARRYOVER_", "GIT_"))]:
            del os.environ[name]
        os.environ.update(HOME=user, CARRYOVER_MODELS="off")
        try:
            for part in options.parts or PARTS:
                run(part, options)
        except Broken as error:
            sys.exit(f"Broken, in {part} with seed {options.seed}: {error}")


def run(part, options):
    if part in MEASURED:
        import_module(f"tests.faults.{part}").measure()
    elif part == "damage":
        show(part, damage.trials(options.count or DAMAGED_BYTES, options.seed, options.entries))
    elif part == "writers":
        show(part, campaign.writers(options.count or CALLS_PER_WRITER, options.seed))
    else:
        names, count = options.operation or list(OPERATIONS), options.count or STRIKES[part]
        total = Counter()
        for number, name in enumerate(names[:count]):
            share = len(range(number, count, len(names)))
            tally = getattr(campaign, part)(name, share, options.seed)
            show(f"{part} in {name}", tally)
            total += tally
        show(part, total)


def show(label, tally):
    print(f"{label}:", ", ".join(f"{n} {what}" for what, n in sorted(tally.items())), flush=True)


if __name__ == "__main__":
    main()
