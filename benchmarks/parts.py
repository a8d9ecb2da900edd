"""The parts of `make bench`, in the order in which they run."""

from benchmarks import (
    agreement,
    beside_peers,
    capture,
    changes,
    consolidation,
    git_history,
    hooks,
    languages,
    quality,
    scale,
    servers,
    tables,
    truth,
    web_page,
)
from benchmarks.part import Part

PARTS = {
    "quality": Part(lambda given: quality.measure(given.locomo), quality.tables),
    "languages": Part(lambda _: languages.measure(), languages.tables),
    "peers": Part(beside_peers.measure_quality, tables.peer_quality),
    "costs": Part(beside_peers.measure_costs, tables.costs),
    "keywords": Part(scale.measure_keywords, tables.keywords),
    "growth": Part(scale.measure_growth, tables.growth),
    "agreement": Part(agreement.measure, agreement.tables),
    "start": Part(scale.measure_start, tables.start),
    "import": Part(scale.measure_import, tables.importing),
    "git": Part(git_history.measure, git_history.tables),
    "hooks": Part(hooks.measure, hooks.tables),
    "capture": Part(capture.measure, capture.tables),
    "truth": Part(truth.measure, truth.tables),
    "changes": Part(changes.measure, changes.tables),
    "consolidation": Part(consolidation.measure, consolidation.tables),
    "web": Part(web_page.measure, web_page.tables),
    "servers": Part(servers.measure, servers.tables),
}
