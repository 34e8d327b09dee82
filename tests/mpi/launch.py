"""Running test programs under each MPI that this build has."""
import os
import shutil

import pytest

from support import BUILD, ERGON, program, report, run

RESULT = "result.ergon"
PRELOAD = BUILD / "lib/ergon/libergon-preload.so"
ENVIRONMENT = {
    # Shared memory only, which also spares Open MPI the search for a network.
    "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_osc": "sm,pt2pt",
    "OMPI_MCA_mtl": "^ofi,psm,psm2", "OMPI_MCA_odls_base_sigkill_timeout": 0,
    "OMPI_MCA_ess_singleton_isolated": 1, "UCX_TLS": "self,sm",
    # The MPI libraries leak, and some tests preload a library of their own.
    "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0:verify_asan_link_order=0",
}


class Mpi:
    def __init__(self, abi):
        self.abi = abi
        self.program("behaviour")
        compiler = next(line.split("=")[1] for line in
                        (BUILD / "CMakeCache.txt").read_text().splitlines()
                        if line.startswith(f"ERGON_MPI_{abi}_COMPILER:"))
        self.launcher = shutil.which("mpiexec".join(compiler.rsplit("mpicc", 1)))
        if not self.launcher:
            pytest.skip(f"there is no mpiexec beside {compiler}")

    def program(self, name, pattern="mpi_{}_{}"):
        path = program(pattern.format(name, self.abi))
        if not path.exists():
            pytest.skip(f"this build has no {path.name}: it needs that MPI and language")
        return path

    def library(self, name):
        return self.program(name, "libmpi_{}_{}.so")

    def run(self, ranks, *command, env=None, **options):
        return run(self.launcher, "-n", ranks, *command, env={**ENVIRONMENT, **(env or {})},
                   **options)

    def profile(self, ranks, *command, **options):
        """The ranks' processes, in order. The run and the whole result are kept in self."""
        self.done = self.run(ranks, *profiled(*command), **options)
        self.result = report(RESULT)
        return ranked(self.result)


def profiled(*command, events=None):
    return [ERGON, "run", "-o", RESULT, *(["-e", events] if events else []), "--", *command]


def ranked(result):
    return sorted((process for process in result["processes"] if process["rank"] is not None),
                  key=lambda process: process["rank"])


def counts(owner):
    """A process's or region's MPI calls, as name: (calls, bytes out, bytes in)."""
    return {row["name"]: (row["calls"], row["bytes_out"], row["bytes_in"])
            for row in owner["activities"]}


def reasons(result):
    return {row["name"]: row["reason"] for row in result["unavailable"]}
