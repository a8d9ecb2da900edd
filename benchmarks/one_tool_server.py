"""The least that a server on the MCP SDK can be, as a yardstick for starting up."""

from mcp.server import MCPServer

server = MCPServer("one tool")


@server.tool()
def echo(text: str) -> str:
    return text


if __name__ == "__main__":
    server.run()
