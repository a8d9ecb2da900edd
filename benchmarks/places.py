"""Where the benchmarks keep things."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
# The peers' environments, their rankings, and the large stores. All of it may be deleted.
CACHE = ROOT / ".tools" / "bench"
RESULTS = ROOT / "benchmarks" / "results"
