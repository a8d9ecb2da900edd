"""Where the benchmarks keep things."""

from pathlib import Path

from platformdirs import user_cache_path

ROOT = Path(__file__).parent.parent
# The peers' environments, their rankings, and the large stores. All of it may be deleted.
CACHE = user_cache_path("carryover", appauthor=False) / "bench"
RESULTS = ROOT / "benchmarks" / "results"
