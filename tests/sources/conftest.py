import pytest

from nodes import Node


@pytest.fixture
def node(scratch):
    made_up = Node(scratch / "root")
    yield made_up
    made_up.close()
