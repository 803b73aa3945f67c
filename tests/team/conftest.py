import pytest
from clones import Hub


@pytest.fixture
def team(guarded):
    """The remote of clones `here` and `there`."""
    hub = Hub(guarded)
    hub.here, hub.there = guarded, hub.clone("there")
    return hub
