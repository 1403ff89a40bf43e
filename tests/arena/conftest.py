import pytest

from benchmarks.made_up import fill


@pytest.fixture
def ids(operator):
    """One of everything, by the names that the table of routes uses."""
    return fill(operator, episodes=20)
