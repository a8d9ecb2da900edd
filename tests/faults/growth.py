"""Work just below each limit, against a tenth of it: the cost must grow no faster than the job."""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from carryover import Memory
from carryover.model.limits import CHECKPOINT_MEMORIES, ENTRY_CHARS, PHRASINGS, QUERY_CHARS
from carryover.search.models import Models
from carryover.system.config import load_config
from tests.faults.costs import cost_to
from tests.faults.ledger import require

_MODEL_CACHE = Path(__file__).parents[2] / ".tools" / "models"
# For ten times the job. Twice the proportion, and a little more, allows for a busy machine.
_MOST_GROWTH, _SPARE_SECONDS, _SPARE_MEGABYTES = 20, 0.3, 100
_WORDS = "the cache of our staging server is never cleared before a deploy because Redis uses port"
_AWKWARD = {
    "one word": lambda n: "aB",
    "names": lambda n: f"a{n}.b_c/",
    "numbers": lambda n: f"{n} ",
    "dates": lambda n: f"on {n % 28 + 1} May {1900 + n % 200}, ",
    "lines": lambda n: f"- x{n} is not y.\n\n",
    "Chinese": lambda n: chr(0x4E00 + n * 7 % 9000),
    "credentials": lambda n: f"password=Xy{n}zQ9!k ",
    "labels": lambda n: "password: ",
    "spaces": lambda n: " " if n else "a",
}


def measure():
    Models(load_config(None, {}, model_cache=str(_MODEL_CACHE))).fetch()
    real = {"models": "default", "model_cache": str(_MODEL_CACHE)}
    trials = [(job, "prose", _prose, real) for job in (_entry, _query, _checkpoint)]
    trials += [(job, *kind, {}) for kind in _AWKWARD.items() for job in (_entry, _query)]
    steep = []
    for job, name, piece, settings in trials:
        small, large = (_cost(job, piece, share, settings) for share in (10, 1))
        line = f"growth of {job.__name__[1:]}, {name}: from {small} to {large}"
        print(line, flush=True)
        if (
            large.seconds > _MOST_GROWTH * small.seconds + _SPARE_SECONDS
            or large.megabytes > _MOST_GROWTH * small.megabytes + _SPARE_MEGABYTES
        ):
            steep.append(line)
    require(not steep, "; ".join(steep))


def _prose(n):
    return " ".join(Random(n).sample(_WORDS.split(), 9)).capitalize() + f" {n}. "


def _text(piece, length, start=0):
    pieces, size = [], 0
    while size < length:
        pieces.append(piece(start + len(pieces)))
        size += len(pieces[-1])
    return "".join(pieces)[: length - 1] + "z"


def _entry(piece, share):
    """Save it, save a look-alike that must be compared with it, and find both."""
    text = _text(piece, ENTRY_CHARS // share)
    return lambda memory: (
        memory.learn(text),
        memory.learn(text[:-6] + " not 7"),
        memory.recall(text[:60]),
    )


def _query(piece, share):
    first, *rest = (_text(piece, QUERY_CHARS // share, n * 1000) for n in range(PHRASINGS))
    return lambda memory: memory.recall(first, queries=rest, limit=50 // share)


def _checkpoint(piece, share):
    memories = [_text(piece, 300, n * 10) for n in range(CHECKPOINT_MEMORIES // share)]
    return lambda memory: memory.checkpoint("Done.", memories=memories)


def _cost(job, piece, share, settings):
    with TemporaryDirectory() as home, Memory(home, folder=home, **settings) as memory:
        for n in range(5):
            memory.learn(_text(piece, 200, n))
        memory.recall(_text(piece, 60))
        work = job(piece, share)
        with cost_to() as cost:
            work(memory)
    return cost
