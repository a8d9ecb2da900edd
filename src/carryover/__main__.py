"""The `carryover` command."""

import gc
import os
import sys


def main() -> None:
    # Otherwise a tenth of a command's time goes on seeking garbage among what its imports make.
    gc.set_threshold(100_000)
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        # A hook runs before every prompt and tool call, with no time to import the command line.
        from carryover.hooks.screen import run_hook

        run_hook(sys.argv[2:])

    # Our matrices are small. Once woken, numpy's other threads spin for longer than a call takes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Huge pages round every large array up, and make no search faster.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")

    from carryover.cli.main import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
