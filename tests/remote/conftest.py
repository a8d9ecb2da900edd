import os
from contextlib import ExitStack
from uuid import uuid4

import pytest

from carryover import Memory
from tests.support.http_server import HttpServer
from tests.support.machines import Machine, Wire


@pytest.fixture
def serve_http():
    with ExitStack() as started:
        yield lambda *arguments: started.enter_context(HttpServer(*arguments))


@pytest.fixture
def new_key(cli):
    def create(name, *options):
        [key] = cli("key", "create", name, *options).stdout.splitlines()
        return key

    return create


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    """One for all of a file's tests, which each have a workspace of their own."""
    home = tmp_path_factory.mktemp("server")
    variables = {name: v for name, v in os.environ.items() if not name.startswith("CARRYOVER_")}
    variables |= {"CARRYOVER_HOME": str(home), "CARRYOVER_MODELS": "off"}
    with HttpServer(env=variables) as server, Memory(home, models="off", database_url="") as memory:
        yield server, memory.keys, home


@pytest.fixture
def wire(shared_server):
    with Wire(shared_server[0].port) as wire:
        yield wire


@pytest.fixture
def key_of(shared_server):
    keys, workspace = shared_server[1], uuid4().hex
    return lambda person, **options: keys.create(
        uuid4().hex, workspace=workspace, person=person, **options
    )


@pytest.fixture
def machine(wire, key_of, tmp_path):
    """Connects one more person's machine."""
    return lambda person, **options: Machine(tmp_path / person).connect(
        wire.url, key_of(person, **options)
    )


@pytest.fixture
def ana(machine):
    return machine("ana")


@pytest.fixture
def hers(ana):
    with ana.memory() as memory:
        yield memory
