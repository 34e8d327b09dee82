"""Presets and groups on the emulated Cortex-A57, where an instruction takes two cycles."""
import json
import shutil

import pytest

from metrics import defined, machine
from support import BUILD, SANITIZED, SOURCE, run

TARGETS = "ergon_front ergon-tool ergon-collect ergon_preload"
SCRIPT = """
export ERGON_TMPDIR=/tmp
bin/ergon run -o /tmp/r -e flops,cache,branch,memory -- sh -c 'for i in $(seq 50000); do :; done'
bin/ergon report --format json /tmp/r
echo ====
bin/ergon events --json PAPI_
"""


def test_presets_open_and_multiplexed_figures_are_estimates(tmp_path):
    for tool in ("aarch64-linux-gnu-gcc", "qemu-system-aarch64", "cpio", "apt-get"):
        if SANITIZED or not shutil.which(tool):
            pytest.skip(f"needs {tool} and a build without sanitizers")
    cross, job = BUILD / "arm64", tmp_path / "job"
    built = run(SOURCE / "scripts/cross-install", job, timeout=1500, status=None,
                env={"CROSS_BUILD": cross, "CROSS_TARGETS": TARGETS})
    if built.returncode == 125:
        pytest.skip(f"no arm64 sysroot: {built.stderr}")
    assert built.returncode == 0, built.stdout + built.stderr
    for folder in ("bin", "lib", "libexec", "share"):
        shutil.copytree(cross / folder, job / folder, ignore=shutil.ignore_patterns("papi"))
    output = run(SOURCE / "scripts/pmu-guest", "run", job, "sh", "-c", SCRIPT, timeout=600,
                 env={"PMU_GUEST_PACKAGES": "libsqlite3-dev libjansson-dev"}).stdout
    result, listing = map(json.loads, output.split("===="))

    figures = {figure["name"]: figure for figure in result["nodes"][0]["figures"]}
    assert figures["ipc"]["value"] == pytest.approx(0.5, rel=0.05)
    assert figures["ipc"]["quality"] == "estimated"
    assert "gflops" in {gap["name"] for gap in result["unavailable"]}
    presets = {name for name in defined(machine("arm_ac57")) if name.startswith("PAPI_")}
    assert {event["name"] for event in listing["events"]} == presets - {"PAPI_REF_CYC"}
