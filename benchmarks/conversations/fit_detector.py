"""Fits the prompt hook's detector to the labelled sessions in FOLDER, and writes its weights."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.conversations.sessions import Repository, repositories
from benchmarks.corpora import DATA, coding, unanswerable
from benchmarks.places import ROOT
from carryover.injection.detector import WEIGHTS_FILE, Detector, features_of
from carryover.injection.requests import question_in
from carryover.search.models import Models
from carryover.system.config import Config

# What a prompt should score: one that is not lasting, a borderline one, and a sure one.
_TARGETS = {None: 0.0, False: 0.7, True: 1.0}
# Real lasting prompts are nearly all long. Invented ones teach it the short rule and task.
_INVENTED_WEIGHT = 0.3
_PENALTY = 2_000
# The length is one feature beside hundreds, and is held back less.
_LENGTH_SCALE = 5
# The shares of real prompts that score as likely, and as possible.
_LIKELY, _POSSIBLE = 0.24, 0.45


class Example(NamedTuple):
    # Empty for an invented prompt.
    repository: str
    features: np.ndarray
    target: float


def examples(chosen: Iterable[Repository]) -> list[Example]:
    models = Models(Config(ROOT, {"model_cache": ".tools/models"}))
    models.fetch()
    rows = [
        (repository.name, prompt.text, _TARGETS[prompt.label and prompt.label.sure])
        for repository in chosen
        for prompt in repository.prompts.values()
    ]
    invented = json.loads((DATA / "prompts_said.json").read_bytes())
    for group in (group for name, group in invented.items() if name != "about"):
        rows += [("", text, float(kind == "lasting")) for kind in group for text in group[kind]]
    tasks = [*unanswerable()["unrelated"], *(question.text for question in coding().questions)]
    rows += [("", text, 0.0) for text in tasks]
    embedder = models.embedder()
    return [Example(name, features_of(embedder, question_in(t)), to) for name, t, to in rows]


def fit(given: list[Example]) -> Detector:
    """Ridge regression. The thresholds come from scores of repositories that were left out."""
    unseen = []
    for name in {example.repository for example in given} - {""}:
        weights, offset = _regression([each for each in given if each.repository != name])
        unseen += [each.features @ weights + offset for each in given if each.repository == name]
    weights, offset = _regression(given)
    likely, possible = np.quantile(unseen, [1 - _LIKELY, 1 - _POSSIBLE]) - offset
    return Detector(weights.round(5).tolist(), round(float(likely), 4), round(float(possible), 4))


def _regression(given: list[Example]) -> tuple[np.ndarray, float]:
    names, features, targets = map(np.array, zip(*given, strict=True))
    worth = np.where(names == "", _INVENTED_WEIGHT, 1)
    mean, scale = np.average(features, 0, worth), features.std(0)
    scale[-1] /= _LENGTH_SCALE
    rows = (features - mean) / scale
    weighted = rows.T * worth
    weights = np.linalg.solve(weighted @ rows + _PENALTY * np.eye(len(mean)), weighted @ targets)
    return weights / scale, np.average(targets, weights=worth) - mean @ (weights / scale)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    given = examples(repositories(folder))
    WEIGHTS_FILE.write_text(json.dumps(fit(given)._asdict()) + "\n")
    click.echo(f"Fitted to {len(given):,} prompts, and written to {WEIGHTS_FILE}.")


if __name__ == "__main__":
    main()
