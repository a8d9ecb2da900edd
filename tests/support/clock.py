from datetime import UTC, datetime, timedelta


class Clock:
    """Runs from the real time, a millisecond a reading, and jumps when told to."""

    def __init__(self):
        self.now = datetime.now(UTC)

    def __call__(self):
        self.now += timedelta(milliseconds=1)
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)
