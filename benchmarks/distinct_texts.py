"""Many real sentences, no two alike, and their vectors: those of the installed docstrings."""

import random
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.places import CACHE
from carryover.search.models import Models

_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_SENTENCE = re.compile(r"[A-Z][a-z]+(?: [\w'`,()-]+){4,20}\.")


def distinct_vectors(models: Models, count: int) -> NDArray[np.float32]:
    """At most `count`, in no order. They take minutes to make, and are kept."""
    path = CACHE / f"distinct-{count}-{models.identity.replace(':', '-')}.npy"
    if not path.exists():
        sentences = sorted(set(_sentences()))
        chosen = random.Random(0).sample(sentences, min(count, len(sentences)))
        np.save(path, models.embedder().embed_passages(chosen))
    return np.load(path)


def _sentences() -> Iterator[str]:
    for folder in {sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")}:
        for path in Path(folder).rglob("*.py"):
            for docstring in _DOCSTRING.findall(path.read_text("utf-8", "replace")):
                yield from _SENTENCE.findall(" ".join(docstring.split()))
