"""Whatever an agent sends, a tool answers or refuses with a reason."""

import pytest

from carryover import CarryoverError
from carryover.arguments.schema import schema_of
from carryover.server.tool_sets import load_tool_sets

ODD = {
    "string": [" ", "general", "%_'\"\\ \ud83d"],
    "array": [[], [" "], ["general"]],
    "object": [{}],
    "boolean": [True],
    "integer": [0, 2**31],
    "number": [0, 1],
}
USUAL = {"string": "Shop", "array": []}
NEEDED = {"topic": "Shop", "neuron": "Shop", "query": "hats"}


@pytest.mark.parametrize("tool_set", ["crbro", "exovault", "crystal"])
def test_each_argument_takes_odd_values(memory, tool_set):
    memory.learn("Sells hats.", topic="Shop")
    memory.learn("Count the hats.", kind="goal")
    for tool in load_tool_sets(tool_set)[0].tools:
        schema = schema_of(tool.arguments)
        fields = schema["properties"]
        usual = {name: value for name, value in NEEDED.items() if name in fields}
        for name in schema.get("required", ()):
            usual[name] = fields[name].get("enum", [USUAL[fields[name]["type"]]])[0]
        for name, field in fields.items():
            for value in field.get("enum") or ODD[field["type"]]:
                try:
                    outcome = tool.run(memory, usual | {name: value})
                except CarryoverError as refusal:
                    outcome = str(refusal).endswith((".", "?"))
                assert outcome, (tool.name, name, value)
