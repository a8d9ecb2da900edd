from tests.support.inspector import Inspector


def test_the_official_inspector_accepts_every_tool_and_can_call_it(program, project, home):
    variables = {"CARRYOVER_HOME": home, "CARRYOVER_MODELS": "off"}
    inspector = Inspector([program, "serve"], project, variables)
    called = set()

    def call(tool, **arguments):
        called.add(tool)
        result = inspector.call(tool, **arguments)
        return result.get("structuredContent") or result["content"][0]["text"]

    listed = {tool["name"] for tool in inspector.list_tools()}
    entry = call("learn", content="Deploys are on Fridays.", topic="deploy")["entry_id"]
    assert call("recall", query="deploys")["results"][0]["entry_id"] == entry
    memories = [{"content": "Invoices go out on Mondays.", "topic": "billing"}]
    assert call("checkpoint", summary="Planned the week.", memories=memories)["saved"] == 1
    assert call("link", topics=["deploy", "billing"])
    assert call("revise", action="pin", entries=[entry])
    assert "Deploys are on Fridays." in call("wake")
    assert call("consolidate", action="begin")["lease"]
    assert call("forget", entries=[entry])["removed"]
    assert "Fridays" not in str(call("inspect", view="entries"))
    assert called == listed
