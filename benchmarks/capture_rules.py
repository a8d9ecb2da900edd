"""How well capture tells lasting statements from passing ones.

python -m benchmarks.capture_rules [--mistakes]
"""

import json
import sys
from pathlib import Path

from carryover.conversations.cleaning import cleaned
from carryover.conversations.statements import statements

DATA = Path(__file__).parent / "data" / "prompts_said.json"


def sets():
    return {name: found for name, found in json.loads(DATA.read_bytes()).items() if name != "about"}


def mistakes(prompts):
    """The lasting prompts that made no entry, and the passing ones that made one."""
    missed = [prompt for prompt in prompts["lasting"] if not statements(cleaned(prompt))]
    return missed, [prompt for prompt in prompts["passing"] if statements(cleaned(prompt))]


def main():
    for name, prompts in sets().items():
        missed, junk = mistakes(prompts)
        lasting, passing = len(prompts["lasting"]), len(prompts["passing"])
        print(f"{name}: kept {lasting - len(missed)} of {lasting} lasting", end=", ")
        print(f"and {len(junk)} of {passing} passing")
        if "--mistakes" in sys.argv:
            print(*(f"  missed {prompt!r}\n" for prompt in missed), sep="", end="")
            print(*(f"  kept   {prompt!r}\n" for prompt in junk), sep="", end="")


if __name__ == "__main__":
    main()
