"""`carryover serve`."""

import click

from carryover.memory import Memory, context_of


@click.command("serve")
@click.option("--tools", default="native", show_default=True, help="Tool sets, comma-separated.")
def command(tools: str) -> None:
    """Run the MCP server on standard input and output. Clients start this themselves."""
    from carryover.server.stdio import serve
    from carryover.server.tool_sets import load_tool_sets

    tool_sets = load_tool_sets(tools)
    with Memory() as memory:
        serve(context_of(memory), tool_sets)
