import pytest

from tests.support.spaces import Device, new_remote


@pytest.fixture
def remote(tmp_path):
    return new_remote(tmp_path / "remote.git")


@pytest.fixture
def device(tmp_path, request, engine):
    """Makes a machine with a store of its own, and a clone of the shop's code."""
    made = []

    def make(name, **options):
        if engine == "postgres":
            options["database_url"] = request.getfixturevalue("new_database")()
        made.append(Device(tmp_path / f"{name}-{len(made)}", name, **options))
        return made[-1]

    yield make
    for one in made:
        one.memory.close()


@pytest.fixture
def ana(device, remote):
    """Has started the team's space, and shared the topic `deploy`."""
    ana = device("Ana")
    ana.create(remote)
    ana.first = ana.learn("Staging deploys from the release branch.")
    ana.share()
    return ana


@pytest.fixture
def ben(device, remote, ana):
    ben = device("Ben")
    ben.join(remote)
    return ben
