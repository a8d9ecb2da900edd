"""What each file was like before `setup` first changed it, so that `--remove` can be exact."""

import json
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from carryover.clients.document import Keys
from carryover.clients.files import TextFile


class Receipt(NamedTuple):
    changed_at: datetime
    # The places that the user had already.
    theirs: list[Keys]
    # The folders that had to be made for the file, innermost first.
    folders: list[Path]


class Receipts:
    """Losing these costs little: removal then also takes away containers that it has emptied."""

    def __init__(self, home: Path) -> None:
        self._path = home / "clients.json"

    def get(self, path: Path) -> Receipt | None:
        return self._read().get(path)

    def folders(self) -> set[Path]:
        return {folder for receipt in self._read().values() for folder in receipt.folders}

    def put(self, path: Path, receipt: Receipt | None) -> None:
        receipts = {**self._read(), path: receipt}
        stored = {str(file): list(receipt) for file, receipt in receipts.items() if receipt}
        TextFile(self._path).replace_with(json.dumps(stored, default=str) + "\n")

    def _read(self) -> dict[Path, Receipt]:
        try:
            return {
                Path(file): Receipt(
                    datetime.fromisoformat(at), list(map(tuple, theirs)), list(map(Path, folders))
                )
                for file, (at, theirs, folders) in json.loads(self._path.read_bytes()).items()
            }
        except (OSError, ValueError, TypeError, AttributeError):
            return {}
