"""The server's log: a JSON object a line on stderr, with no memory text and no keys."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from carryover.model.replies import instant

_events = logging.getLogger("carryover.http")


def log_event(event: str, **fields: Any) -> None:
    _events.info(event, extra={"fields": fields})


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    _events.setLevel(logging.INFO)


class _JsonFormatter(logging.Formatter):
    """Other libraries' messages and exceptions may quote a request, so only their place is kept."""

    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.startswith("carryover")
        line = {
            "time": instant(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname.lower(),
            "event": record.getMessage() if ours else f"{record.name}:{record.lineno}",
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            frames = traceback.extract_tb(record.exc_info[2])
            line["error"] = record.exc_info[0].__name__
            line["trace"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
        return json.dumps(line)
