"""The search behind `crbro_recall`: Carryover's own, with crbro's scopes, grouped by neuron."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from carryover.arguments import recall as native
from carryover.compat.crbro import binding
from carryover.compat.crbro.entries import LESSONS, PREFERENCES, kind_of
from carryover.compat.crbro.neurons import Brain, Neuron
from carryover.compat.crbro.recall_arguments import RecallArguments
from carryover.compat.looking import shared_terms
from carryover.entries.context import Work
from carryover.model.records import KNOWLEDGE, Kind
from carryover.model.retrieved import Retrieved
from carryover.verbs.finding import find

# One neuron's many entries must not crowd the others out, so the search goes deeper if they do.
_DEPTHS = (100, 1_000)
_EPISODES = 50
# A model finds a nearest entry for any question. Below this, one with no word of it is noise.
_PLAUSIBLE = 0.1


class Matches(NamedTuple):
    hits: list[Retrieved]
    undated: int = 0
    # The neurons that the search was kept to, or that it put first.
    scope: Sequence[Neuron] = ()


class Search:
    def __init__(self, work: Work, brain: Brain, given: RecallArguments) -> None:
        self._work, self._brain, self._given = work, brain, given
        self._kinds = [k for k in KNOWLEDGE if not given.kind or kind_of(k) in given.kind]

    def entries(self) -> Matches:
        given, brain = self._given, self._brain
        if given.neurons:
            allowed = list(filter(None, map(brain.get, given.neurons)))
            return self._within(allowed, self._kinds, "all")._replace(scope=allowed)
        bound = [] if given.scope == "all" else binding.bound(self._work, brain)
        if not bound:
            found = self._within(None, self._kinds, given.scope)
            is_kept = self._is_in_project if given.scope == "project" else None
            hits = list(filter(is_kept, found.hits))
            if given.scope == "auto":
                hits.sort(key=lambda hit: (not hit.strong, self._is_foreign(hit)))
            return found._replace(hits=hits)
        if given.scope == "auto":
            found = self._within(None, self._kinds, "all")
        else:
            found = self._with_common(bound)
        ours = {topic for neuron in bound for topic in neuron.topic_ids}
        all_weak = not any(hit.strong for hit in found.hits)
        hits = sorted(
            found.hits, key=lambda h: not (h.entry.topic in ours and (h.strong or all_weak))
        )
        return Matches(hits, found.undated, bound)

    def episodes(self) -> list[Retrieved]:
        given = self._given
        if given.kind or given.neurons or given.scope == "project":
            return []
        asked = self._asked(kind=["episode"], limit=_EPISODES, effort="fast", scope=given.scope)
        hits = (group.best for group in find(self._work, asked).groups)
        return [hit for hit in hits if hit.strong or self._shares_words(hit)]

    def _is_foreign(self, hit: Retrieved) -> bool:
        return hit.entry.scope == "project" and hit.entry.project != self._work.project_id

    def _is_in_project(self, hit: Retrieved) -> bool:
        """Of what is global, crbro's project scope takes in only preferences and lessons."""
        entry, neuron = hit.entry, self._brain.of(hit.entry.topic)
        if entry.scope == "project" or entry.kind in PREFERENCES:
            return True
        return entry.kind in LESSONS and (binding.is_common(neuron) or not neuron.field("id"))

    def _with_common(self, bound: list[Neuron]) -> Matches:
        """The bound neurons, everyone's preferences, and the lessons that no project owns."""
        ours = {topic for neuron in bound for topic in neuron.topic_ids}
        rest = (
            neuron._replace(topics=tuple(t for t in neuron.topics if t.id not in ours))
            for neuron in self._brain.live
        )
        others = [neuron for neuron in rest if neuron.topics]
        common = list(filter(binding.is_common, others))
        parts = [
            self._within(bound, self._kinds, "all"),
            self._within(others, [kind for kind in self._kinds if kind in PREFERENCES], "project"),
            self._within(common, [kind for kind in self._kinds if kind in LESSONS], "project"),
        ]
        hits = sorted((hit for part in parts for hit in part.hits), key=lambda hit: not hit.strong)
        return Matches(hits, sum(part.undated for part in parts))

    def _within(self, neurons: list[Neuron] | None, kinds: list[Kind], scope: str) -> Matches:
        if self._given.domain:
            candidates = self._brain.live if neurons is None else neurons
            neurons = [neuron for neuron in candidates if neuron.domain == self._given.domain]
        if not kinds or neurons == []:
            return Matches([])
        topics = [topic for neuron in neurons or () for topic in neuron.topic_ids]
        for depth in _DEPTHS:
            asked = self._asked(kind=kinds, topics=topics, scope=scope, limit=depth)
            found = find(self._work, asked)
            hits = [group.best for group in found.groups if self._counts(group.best)]
            is_dry = not (
                found.has_more and found.groups and self._shares_words(found.groups[-1][0])
            )
            if is_dry or len(self._brain.holding(h.entry.topic for h in hits)) > self._given.limit:
                break
        return Matches(hits, found.undated_skipped)

    def _asked(self, **options: Any) -> native.RecallArguments:
        if options["scope"] == "auto":
            options["scope"] = "all"
        question = self._given.model_dump(include={"query", "queries", "since"})
        # Not validated: these depths are past what a caller may ask for.
        return native.RecallArguments.read(question).model_copy(update=options)

    def _counts(self, hit: Retrieved) -> bool:
        if self._brain.of(hit.entry.topic).field("archived"):
            return False
        return hit.confidence >= _PLAUSIBLE or self._shares_words(hit)

    def _shares_words(self, hit: Retrieved) -> bool:
        words = " ".join([self._given.query, *self._given.queries])
        return shared_terms(words, hit.entry, self._brain.of(hit.entry.topic).name) > 0
