"""Zed's own agent, which has no hooks."""

import sys

from carryover.clients.client import Client, application_settings, home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from carryover.clients.targets import Target


class Zed(Client):
    # It has no `program`, as the ZFS daemon is called zed too.
    name, title = "zed", "Zed"

    @property
    def folder(self) -> "Path":
        if sys.platform == "darwin":
            return home() / ".config" / "zed"
        return application_settings() / ("Zed" if sys.platform == "win32" else "zed")

    def targets(self) -> "list[Target]":
        from carryover.clients.parts import Server
        from carryover.clients.targets import COMMENTED_JSON, Settings

        server = Server("context_servers")
        return [Settings(self.folder / "settings.json", (server,), COMMENTED_JSON)]


CLIENT = Zed()
