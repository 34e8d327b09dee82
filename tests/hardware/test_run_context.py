"""A result records the hardware, each process's binding and the allowed variables."""
import json
import os
import shutil
import signal
import sqlite3
from pathlib import Path

import pytest

from hardware.topologies import captured
from support import ERGON, ergon, program, report, run

CPUS = sorted(os.sched_getaffinity(0))
FIRST, LAST = CPUS[0], CPUS[-1]
STATIC = ["/sbin/ldconfig", "--version"]
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in [name for name in os.environ if name != "PATH" and not name.startswith(
            ("ERGON_", "OMPI_ALLOW", "OMPI_MCA_rmaps", "ASAN_", "LSAN_", "LD_", "HOME"))]:
        monkeypatch.delenv(name)


def measure(*command, launcher=(), **options):
    run(*launcher, ERGON, "run", "--force", "-o", "r.ergon", "--", *command, **options)
    return report("r.ergon")


def this_machine():
    machine = json.loads(ergon("hardware", "--json", status=None).stdout)
    if machine["problem"]:
        pytest.skip(machine["problem"])
    return machine


def test_even_the_shortest_run_has_the_cpus():
    machine, recorded = this_machine(), measure("true")["nodes"][0]["hardware"]
    if recorded["problem"]:
        machine.update(gpus=None, nics=None, problem=recorded["problem"])
    assert recorded == machine


def test_a_longer_run_has_the_devices_too():
    assert measure("sleep", "1")["nodes"][0]["hardware"] == this_machine()


def test_captured_machine_in_the_text_report():
    this_machine()
    result = measure("true", env={"ERGON_TOPOLOGY": captured("coral-lassen")})
    assert len(result["nodes"][0]["hardware"]["gpus"]) == 4
    assert "POWER9, 2 sockets, 40 cores, 160 threads, 255 GiB, 4 x Tesla V100-SXM2-16GB, " \
        "replayed from" in " ".join(ergon("report", "r.ergon").stdout.split())


def test_without_hwloc_the_run_goes_on():
    Path("libhwloc.so.15").touch()
    result = measure("true", env={"LD_LIBRARY_PATH": Path.cwd()})
    assert result["complete"] and result["nodes"][0]["hardware"]["sockets"] is None
    assert "hwloc" in ergon("report", "r.ergon").stdout.split("Hardware")[1]


def test_a_crash_in_hwloc_costs_only_the_description():
    this_machine()
    shutil.copy(program("libcrashes.so"), "libhwloc.so.15")
    result = measure("true", env={"LD_LIBRARY_PATH": Path.cwd()})
    assert result["complete"] and result["nodes"][0]["hardware"] is None
    assert "hardware" in [gap["name"] for gap in result["unavailable"]]


@pytest.mark.parametrize("stored", ["", "{", "[1]", '{"model": 5, "gpus": [3], "cores": "x"}'])
def test_damaged_description_is_survived(stored):
    measure("true")
    for path in Path("r.ergon").iterdir():
        if path.read_bytes().startswith(b"SQLite"):
            with sqlite3.connect(path) as database:
                database.execute("UPDATE node SET hardware = ?", [stored])
    ergon("report", "r.ergon")
    assert report("r.ergon")["nodes"][0]["hardware"] == (json.loads(stored) if ":" in stored
                                                         else None)


@needs_two_cpus
@pytest.mark.parametrize("launcher, command", [
    (["taskset", "-c", LAST], ["true"]),
    (["taskset", "-c", LAST], STATIC),
    ([], ["taskset", "-c", LAST, "true"]),
    ([], ["taskset", "-c", LAST, *STATIC]),
    ([], [program("binds"), LAST, -1]),
])
def test_binding_however_it_is_set(launcher, command):
    if STATIC[0] in command and not Path(STATIC[0]).exists():
        pytest.skip("needs ldconfig")
    assert [it["cpus"] for it in measure(*command, launcher=launcher)["processes"]] == [str(LAST)]


@needs_two_cpus
@pytest.mark.parametrize("ending, status", [([], 0), (["killed"], -signal.SIGKILL)])
def test_binding_covers_a_team(ending, status):
    cpus = measure(program("binds"), FIRST, LAST, *ending, status=status)["processes"][0]["cpus"]
    assert cpus == f"{FIRST}{'-' if LAST == FIRST + 1 else ','}{LAST}"


def test_only_allowed_variables_are_kept():
    kept = {"OMP_PLACES": "{0,1}=\"", "UCX_TLS": "", "CUDA_VISIBLE_DEVICES": "2",
            "OMPI_MCA_pml": "ob1"}
    private = ["MY_VARIABLE", "XOMP_A", "CUDA_VISIBLE_DEVICES2", "FI_CXI_AUTH_KEY", "UCX_passwd",
               "OMPI_MCA_orte_precondition_transports", "OMP_" + "X" * 200 + "_KEY"]
    env = {**kept, "KMP_X": "a\nOMP_Y=b", **dict.fromkeys(private, "not-for-results")}
    for command in ["true"], STATIC if Path(STATIC[0]).exists() else ["true"]:
        assert measure(*command, env=env)["processes"][0]["settings"] == \
            {**kept, "KMP_X": "a\\nOMP_Y=b"}
        assert not any(b"not-for-results" in path.read_bytes()
                       for path in Path("r.ergon").iterdir())


def test_variables_are_the_programs_own():
    def threads(*command):
        processes = measure(*command, env={"OMP_NUM_THREADS": 1})["processes"]
        return sorted(it["settings"].get("OMP_NUM_THREADS", "-") for it in processes)

    assert threads("env", "OMP_NUM_THREADS=7", "true") == ["7"]
    assert threads("env", "-u", "LD_PRELOAD", "OMP_NUM_THREADS=7", "true") == ["-"]
    assert threads("sh", "-c", f"/bin/true; OMP_NUM_THREADS=7 {program('binds')} -1 -1; :") == \
        ["-", "1", "7"]


def test_too_many_variables_are_marked():
    settings = measure("true", env={f"UCX_{i}": "v" * 900 for i in range(50)})[
        "processes"][0]["settings"]
    assert settings.pop("more variables") and 4 < len(settings) < 50
    assert all(value.endswith("v...") for value in settings.values())


def test_ranks_that_share_a_node_and_its_switch():
    if not shutil.which("mpirun.openmpi"):
        pytest.skip("needs Open MPI")
    result = measure("true", launcher=["mpirun.openmpi", "-n", "3"],
                     env={"SLURM_TOPOLOGY_ADDR": "top.leaf.n1",
                          "SLURM_TOPOLOGY_ADDR_PATTERN": "switch.switch.node"})
    assert result["nodes"][0]["ranks"] == [0, 1, 2]
    assert "ranks 0-2, switch top.leaf" in ergon("report", "r.ergon").stdout
