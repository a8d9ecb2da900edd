"""Every regular expression in the package, timed on awkward text as long as the longest entry."""

import ast
import math
import pkgutil
import re
import signal
import time
from collections import defaultdict, deque
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import carryover
from carryover.model.limits import ENTRY_CHARS
from tests.faults.awkward import recipes, text_of
from tests.faults.ledger import require

_ANCHORED = {"match", "fullmatch"}
_METHODS = _ANCHORED | {"search", "findall", "finditer", "split", "sub", "subn"}
_SCREENED_CHARS = 3000
_FINALISTS = 2
_GIVE_UP_SECONDS = 1
# Four times the text takes four times as long if the work is linear, and 16 if it is quadratic.
_MOST_GROWTH = 9
_TOO_QUICK_TO_TELL = 0.05


def measure():
    slow, slowest, found = [], (0, ""), patterns()
    for (pattern, method), place in found.items():
        seconds, growth, recipe = _worst_case(pattern, method)
        slowest = max(slowest, (seconds, place))
        if seconds == math.inf or (seconds > _TOO_QUICK_TO_TELL and growth > _MOST_GROWTH):
            slow.append(f"\n{place}: {pattern.pattern!r:.80} takes {seconds:.2f} s on {recipe}")
    print(f"patterns: {len(found)} tried, at most {slowest[0] * 1000:.0f} ms ({slowest[1]})")
    require(not slow, f"not linear: {''.join(slow)}")


def patterns():
    """Where each is written, by the pattern and the way in which it is used."""
    names = [found.name for found in pkgutil.walk_packages(carryover.__path__, "carryover.")]
    modules = [import_module(name) for name in names]
    found, methods = {}, defaultdict(set)
    for module in modules:
        for call in _calls(module):
            owner, method = ast.unparse(call.func.value), call.func.attr
            methods[owner.rpartition(".")[2]].add(method)
            if owner == "re" and method in _METHODS:
                # One that depends on a local variable is in a table, and is found below.
                with suppress(NameError):
                    pattern = re.compile(eval(ast.unparse(call.args[0]), vars(module)))
                    found[pattern, _way({method})] = f"{module.__name__}:{call.lineno}"
    for module in modules:
        for name, value in vars(module).items():
            for pattern in _within(value) if name.isupper() else ():
                found.setdefault((pattern, _way(methods[name])), f"{module.__name__}.{name}")
    return found


def _calls(module):
    for node in ast.walk(ast.parse(Path(module.__file__).read_text("utf-8"))):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            yield node


def _within(value, in_table=False):
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, tuple | list | dict):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _within(item, in_table=True)
    elif in_table and isinstance(value, str) and re.search(r"\(\?|\\[bdsSw]|[\])][*+{]", value):
        with suppress(re.error):
            yield re.compile(value)


def _way(methods):
    return min(methods) if methods and methods <= _ANCHORED else "finditer"


def _worst_case(pattern, method):
    def seconds(recipe, length):
        text = text_of(recipe, length)
        return _seconds(pattern, method, text if isinstance(source, str) else text.encode())

    source, screened = pattern.pattern, []
    for recipe in recipes(source):
        screened.append((seconds(recipe, _SCREENED_CHARS), recipe))
        if screened[-1][0] > _TOO_QUICK_TO_TELL:
            break
    long, recipe = max((seconds(r, ENTRY_CHARS), r) for _, r in sorted(screened)[-_FINALISTS:])
    return long, long / max(seconds(recipe, ENTRY_CHARS // 4), 1e-6), recipe


def _seconds(pattern, method, text):
    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, _GIVE_UP_SECONDS)
    started = time.thread_time()
    try:
        result = getattr(pattern, method)(text)
        deque(result if method == "finditer" else (), maxlen=0)
    except TimeoutError:
        return math.inf
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.thread_time() - started
