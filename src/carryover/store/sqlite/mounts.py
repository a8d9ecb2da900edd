"""Whether a folder is on a network drive, where a write-ahead log's shared memory isn't shared."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

_NETWORK_TYPES = frozenset((
    "nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "webdav", "9p", "ceph", "lustre",
    "gpfs", "fuse.sshfs", "fuse.glusterfs", "fuse.rclone",
))  # fmt: skip
_LINUX_MOUNTS = Path("/proc/self/mounts")
_REMOTE_DRIVE = 4


def on_network_drive(folder: Path) -> bool:
    folder = folder.resolve()
    if sys.platform == "win32":
        import ctypes

        return bool(ctypes.windll.kernel32.GetDriveTypeW(folder.anchor) == _REMOTE_DRIVE)
    else:  # noqa: RET505 (type checkers read only one branch for each platform)
        try:
            mounts = dict(_linux_mounts() if _LINUX_MOUNTS.exists() else _bsd_mounts())
        except OSError:
            return False
        kinds = (mounts[str(place)] for place in (folder, *folder.parents) if str(place) in mounts)
        return next(kinds, None) in _NETWORK_TYPES


def _linux_mounts() -> Iterator[tuple[str, str]]:
    for line in os.fsdecode(_LINUX_MOUNTS.read_bytes()).split("\n"):
        if len(fields := line.split(" ")) > 2:
            yield fields[1].replace("\\040", " "), fields[2]


def _bsd_mounts() -> Iterator[tuple[str, str]]:
    """From lines such as `server:/home on /Users/ana (nfs, nodev)`."""
    import subprocess

    listing = subprocess.run(["/sbin/mount"], capture_output=True, stdin=subprocess.DEVNULL).stdout
    for line in os.fsdecode(listing).split("\n"):
        place, _, details = line.partition(" on ")[2].rpartition(" (")
        yield place, details.rstrip(")").partition(",")[0]
