"""docs/benchmarks.md shows the kept results, and nothing else."""

import re

from benchmarks import report
from benchmarks.parts import PARTS


def test_the_page_and_the_chart_show_the_kept_results():
    for path, text in report.rendered(report.kept_runs()).items():
        assert path.read_text(encoding="utf-8") == text, "Run: make bench ARGS=--page-only"


def test_every_part_has_a_place_on_the_page_even_before_it_is_measured():
    [page] = report.rendered({}).values()

    assert set(re.findall(r"Not measured yet: `make bench ARGS=(.+)`", page)) == set(PARTS)
