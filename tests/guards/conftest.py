from datetime import UTC, datetime

import pytest


@pytest.fixture
def memory(open_memory):
    """Hooks go by the real time."""
    return open_memory(clock=lambda: datetime.now(UTC))
