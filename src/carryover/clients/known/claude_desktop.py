"""Claude Desktop, which has no hooks."""

from carryover.clients.client import Client, application_settings, folder_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from carryover.clients.targets import Target


class ClaudeDesktop(Client):
    name, title = "claude-desktop", "Claude Desktop"
    next_step = "Quit it and open it again."
    instructions = ()

    @property
    def folder(self) -> "Path":
        usual, local = application_settings() / "Claude", folder_in("LOCALAPPDATA")
        # The Microsoft Store's build has a private copy of the roaming folder.
        private = local.glob("Packages/Claude_*/LocalCache/Roaming/Claude") if local else ()
        return next(iter(private), usual)

    def targets(self) -> "list[Target]":
        from carryover.clients.parts import Server
        from carryover.clients.targets import Settings

        return [Settings(self.folder / "claude_desktop_config.json", (Server("mcpServers"),))]


CLIENT = ClaudeDesktop()
