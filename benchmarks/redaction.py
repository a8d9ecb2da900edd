"""How many pasted secrets are stored, and how many harmless look-alikes are changed.

python -m benchmarks.redaction [--mistakes]

The files in data/redaction have a text on each line, with ⏎ for a line break and ⟦ ⟧ around each
secret. «A32» stands for 32 random characters of an alphabet, so that no file looks like a leak.
"""

import random
import re
import string
import sys
import uuid
from pathlib import Path

from carryover.text.redaction import redact

DATA = Path(__file__).parent / "data" / "redaction"
SEED = "carryover"
# A secret counts as stored if this many of its characters are left in a row.
TELLING = 6
ALPHABETS = {
    "A": string.ascii_letters + string.digits,
    "a": string.ascii_lowercase + string.digits,
    "B": string.ascii_letters + string.digits + "+/",
    "C": string.ascii_uppercase + "234567",
    "D": string.digits,
    "H": "0123456789abcdef",
    "K": "0123456789ABCDEF",
}


def sets(name):
    """The lines that the rules were tuned on, and those that were held out."""
    files = {"tuned": f"{name}.txt", "untuned": f"untuned_{name}.txt"}
    return {part: (DATA / file).read_text("utf-8").splitlines() for part, file in files.items()}


def filled(line, seed=SEED):
    chance = random.Random(f"{seed} {line}")

    def value(match):
        if match[1] == "U":
            return str(uuid.UUID(int=chance.getrandbits(128), version=4))
        return "".join(chance.choices(ALPHABETS[match[1]], k=int(match[2]))) if match[1] else ""

    return re.sub(r"«(\w?)(\d*)»", value, line).replace("⏎", "\n")


def is_stored(marked):
    left = re.sub(r"\[REDACTED: .*?\]", "\0", redact(re.sub("[⟦⟧]", "", marked))[0])
    around = re.sub("(?s)⟦.*?⟧", "\0", marked)
    pieces = (
        secret[start : start + TELLING]
        for secret in re.findall("(?s)⟦(.*?)⟧", marked)
        for start in range(max(len(secret) - TELLING, 0) + 1)
    )
    return any(piece in left and piece not in around for piece in pieces)


def is_changed(text):
    return redact(text)[0] != text


def main():
    for name, is_wrong, verb in (
        ("secrets", is_stored, "stored"),
        ("harmless", is_changed, "changed"),
    ):
        for part, lines in sets(name).items():
            wrong = [text for text in map(filled, lines) if is_wrong(text)]
            print(f"{name}, {part}: {len(wrong)} of {len(lines)} {verb}")
            # Whoever reads the untuned set's mistakes has to write a new one.
            if "--mistakes" in sys.argv and part == "tuned":
                print(*(f"  {text!r}\n" for text in wrong), sep="", end="")


if __name__ == "__main__":
    main()
