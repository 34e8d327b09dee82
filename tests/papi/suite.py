"""Running PAPI's own tests, through scripts/papi-suite."""
import shutil
from pathlib import Path

import pytest

from support import BUILD, SANITIZED, SOURCE, run

PREFIX = BUILD / "lib/ergon/papi"
LINKINGS = pytest.mark.parametrize("linking", [[], ["--binary"]], ids=["recompiled", "binary"])


def need(*tools):
    if SANITIZED:
        pytest.skip("plain programs cannot load sanitized libraries")
    if not Path("/usr/share/doc/papi-examples/examples").is_dir():
        pytest.skip("papi-examples is not installed")
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")


def need_perf():
    if run(PREFIX / "bin/papi_command_line", "page-faults", status=None).returncode != 0:
        pytest.skip("this user may not use perf_event")


def run_suite(*arguments, prefix=PREFIX):
    """The number of tests that passed, which must be all."""
    done = run(SOURCE / "scripts/papi-suite", *arguments, prefix, timeout=3400, status=None,
               env={"PAPI_SUITE_TIMEOUT": 180})
    assert done.returncode == 0, done.stdout + done.stderr
    return int(done.stdout.splitlines()[-1].split()[0])


def baseline_size(mode):
    lines = (SOURCE / f"scripts/papi-baseline/{mode}.txt").read_text().splitlines()
    return sum(not line.startswith("#") for line in lines)
