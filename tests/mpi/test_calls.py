"""Each MPI call has exactly the calls and bytes that the program says, in the right region."""
import re
from pathlib import Path

import pytest

from launch import PRELOAD, counts, reasons
from support import run

RANKS = {"point_to_point": 2, "completions": 1, "collectives": 3, "communicators": 2,
         "one_sided": 2, "files": 2, "version_4": 2}

# The functions that neither communicate, synchronise nor touch a file.
LOCAL = re.compile(r"""MPI_(
    (T|Type|Group|Info|Op|Status|Errhandler|Keyval|Attr|Add_error|Error|Aint|Session_get)_.*
    | .*_(c2f|f2c|attr|keyval|errhandler|name|neighbors|neighbors_count|map)
    | (Pack|Unpack|Reduce_local|Register_datarep|Get_count|Get_elements).*
    | Get_(address|version|library_version) | (Cart|Cartdim|Graph|Graphdims)_get
    | Cart_(coords|rank|shift) | Win_(get_group|get_info|shared_query(_c)?) | Session_set_info
    | Comm_(compare|get_info|get_parent|group|rank|remote_group|remote_size|size|test_inter)
    | Address | Alloc_mem | Free_mem | Dims_create | Finalized | Initialized | Is_thread_main
    | Pcontrol | Query_thread | Test_cancelled | Topo_test | Wtick | Wtime)$""", re.VERBOSE)


def check(mpi, group, *arguments, **options):
    processes = mpi.profile(RANKS[group], mpi.program("calls"), group, *arguments, **options)
    assert len(processes) == RANKS[group]
    for process in processes:
        lines = [line.split() for line in
                 Path(f"expected.{process['rank']}").read_text().splitlines()]
        expected = {region: {re.sub("_c$", "", name): tuple(map(int, numbers))}
                    for region, name, *numbers in lines}
        assert len(expected) > 10
        assert {region["path"][0]: counts(region) for region in process["regions"]} == expected
    assert mpi.result["complete"]
    assert [name for name in reasons(mpi.result) if "MPI" in name] == \
        ["MPI bytes received by MPI_Isendrecv"] * (group == "version_4")


@pytest.mark.parametrize("group", RANKS)
def test_calls_and_bytes(mpi, group):
    if group == "version_4" and mpi.abi == "openmpi":
        pytest.skip("these checks are written for MPICH 4")
    check(mpi, group)


def test_completions_with_thread_multiple(mpi):
    check(mpi, "completions", "threaded")


def test_files_with_romio_inside_open_mpi(open_mpi):
    if "romio" not in run("ompi_info").stdout:
        pytest.skip("this Open MPI has no ROMIO")
    check(open_mpi, "files", env={"OMPI_MCA_io": "^ompio"})


def exports(library):
    return set(re.findall(r" [TW] (P?MPI_[A-Z][a-z_]\w*)", run("nm", "-D", library).stdout))


def test_table_has_every_function_that_is_not_local(mpi):
    libraries = run("ldd", mpi.program("behaviour")).stdout
    functions = exports(re.search(r"libmpi(?:ch)?\.so\S* => (\S+)", libraries)[1])
    wanted = {name for name in functions if name[0] == "M" and not LOCAL.match(name)}
    assert len(wanted) > 190
    assert (wanted | {"P" + name for name in wanted}) - exports(PRELOAD) == set()
    assert "libmpi" not in run("ldd", PRELOAD).stdout
