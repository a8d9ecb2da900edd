from contextlib import ExitStack

import pytest

from tests.support.http_server import HttpServer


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
