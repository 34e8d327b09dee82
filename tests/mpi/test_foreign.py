"""Programs whose MPI is not the usual one: stubs, plug-ins, other tools, or none at all."""
import shutil

import pytest

from launch import ENVIRONMENT, PRELOAD, RESULT, counts, profiled, ranked, reasons
from support import BUILD, program, report, run

HOST = program("mpi_host")
SERIAL_USER = program("libmpi_serial_user.so")
WORKED = {"MPI_Init": (1, 0, 0), "MPI_Allreduce": (1, 4, 4), "MPI_Finalize": (1, 0, 0)}


def test_a_program_that_probes_finds_no_mpi():
    assert run(*profiled(HOST)).stdout == run(HOST).stdout == \
        "weak MPI_Init: absent\nMPI by dlsym: does not work\n"
    assert report(RESULT)["complete"]


@pytest.mark.parametrize("scope", ["", "+"])
def test_a_serial_stub_runs_and_is_reported_once(scope):
    done = run(*profiled(HOST, f"{scope}{SERIAL_USER}"))
    result = report(RESULT)
    assert done.stdout.count("the stand-in was loaded") == 1
    assert done.stderr.count("libmpi_serial.so") == 1
    assert "neither Open MPI's nor MPICH's ABI" in reasons(result)["MPI"]
    assert result["complete"] and counts(result["processes"][0]) == {}


def test_a_stub_in_front_of_a_real_library(mpi):
    run(*profiled(HOST, f"+{program('libmpi_serial.so')}", f"+{mpi.library('tool')}", SERIAL_USER))
    result = report(RESULT)
    assert "stand-in" in reasons(result)["MPI"] and result["complete"]


def test_plug_ins_keep_their_own_mpi(mpi):
    process, = mpi.profile(1, HOST, SERIAL_USER, mpi.library("user"), SERIAL_USER)
    assert counts(process) == WORKED


def test_a_tool_in_a_library_still_sees_its_calls(mpi):
    processes = mpi.profile(2, mpi.program("behaviour_and_tool"), "plain")
    assert mpi.done.stdout == 2 * "the tool saw 2 barriers\n"
    assert counts(processes[0])["MPI_Barrier"] == (1, 0, 0)
    assert "MPI_Allreduce" not in counts(processes[0])


def test_a_tool_in_the_program_still_sees_its_calls(mpi):
    processes = mpi.profile(2, mpi.program("with_tool"), "plain")
    assert mpi.done.stdout == 2 * "the tool saw 2 barriers\n"
    assert counts(processes[0])["MPI_Barrier"] == (1, 0, 0) and mpi.result["complete"]


def test_an_install_without_the_module_says_so(mpi, scratch):
    for folder in ("bin", "lib", "libexec"):
        shutil.copytree(BUILD / folder, scratch / "moved" / folder, symlinks=True,
                        ignore=shutil.ignore_patterns("mpi-*.so", "papi"))
    run(scratch / "moved/bin/ergon", *profiled(mpi.program("behaviour"), "plain")[1:],
        env={**ENVIRONMENT, "LD_LIBRARY_PATH": scratch / "moved/lib"})
    assert "ERGON_MPI_COMPILERS" in reasons(report(RESULT))["MPI"]


def test_a_linked_program_is_told_that_it_needs_the_preload(mpi):
    done = run(mpi.program("calls"), "nothing", env={**ENVIRONMENT, "ERGON_OUTPUT": RESULT})
    assert "MPI is not measured" in done.stderr and str(PRELOAD) in done.stderr
    assert "ergon run" in reasons(report(RESULT))["MPI"]


def test_calls_that_pass_the_preload_by_are_reported(mpi):
    run(*profiled(HOST, f"-{mpi.library('user')}"), env=ENVIRONMENT)
    assert "dlsym" in reasons(report(RESULT))["MPI"]


def test_the_preload_works_without_ergon_run(mpi):
    environment = {**ENVIRONMENT, "LD_PRELOAD": PRELOAD}
    assert run(HOST, mpi.library("user"), env=environment).stderr == ""
    run(HOST, mpi.library("user"), env={**environment, "ERGON_OUTPUT": RESULT})
    assert [counts(process) for process in ranked(report(RESULT))] == [WORKED]
