"""The `carryover` command."""

import sys


def main() -> None:
    # A hook runs on every prompt, so it must not wait for the command line's imports.
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from carryover.hooks.main import main as run_hook

        sys.exit(run_hook(sys.argv[2:]))

    from carryover.cli.main import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
