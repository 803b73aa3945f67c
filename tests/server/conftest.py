import pytest


@pytest.fixture
def served(plain):
    """A clone with no hooks, whose origin has the server's hook, a task file for api and a protected folder."""
    plain.write(".scopehooks/tasks/api.yaml", "writeSet: [api/]\n")
    plain.write(".scopehooks/config.yaml", "protected: [api/billing/]\n")
    plain.person(
        "git add .; git commit -qm plan; git init -q --bare '../the hub'; git remote add origin '../the hub';"
        "git push -qu origin main; cd '../the hub'; scopehooks install --server"
    )
    plain.hub = plain.person.at("../the hub")
    return plain
