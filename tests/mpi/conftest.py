import pytest

from launch import Mpi


@pytest.fixture(params=["openmpi", "mpich"])
def mpi(request):
    return Mpi(request.param)


@pytest.fixture
def open_mpi():
    return Mpi("openmpi")
