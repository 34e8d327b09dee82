"""libpapi on a real PMU driver, in the emulated arm64 guest."""
import json

import pytest

from papi.suite import LINKINGS, baseline_size, need, run_suite
from support import BUILD, SOURCE, run


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    need("aarch64-linux-gnu-gcc", "qemu-system-aarch64", "cpio")
    folder = tmp_path_factory.mktemp("arm64")
    run(SOURCE / "scripts/cross-install", folder, "-DERGON_TOOLS=OFF", timeout=1500,
        env={"CROSS_BUILD": BUILD / "arm64-papi"})
    folder.chmod(0o755)
    return folder


def in_guest(install, script):
    return run(SOURCE / "scripts/pmu-guest", "run", install, "sh", "-c",
               f"export LD_LIBRARY_PATH=/job/lib/ergon/papi/lib; {script}", status=None)


@LINKINGS
def test_baseline(install, linking):
    assert run_suite(*linking, "--guest", prefix=install / "lib/ergon/papi") == \
        baseline_size("guest")


def test_at_paranoid_level_3_root_counts_and_others_learn_why_not(install):
    count = "lib/ergon/papi/bin/papi_command_line PAPI_TOT_INS"
    done = in_guest(install, f"sysctl -qw kernel.perf_event_paranoid=3; {count} >/dev/null;"
                             f"echo root $?; su user -c '{count}' 2>&1; echo user $?")
    assert "root 0" in done.stdout and "user 1" in done.stdout
    assert "perf_event_paranoid is 3" in done.stdout


@pytest.mark.parametrize("multiplex", [0, 1])
def test_regions_count_more_events_than_counters_only_by_turns(install, multiplex):
    events = ["PAPI_TOT_INS"] + [f"r{code:02x}" for code in range(1, 8)] + ["r10", "r12"]
    (install / "loop.c").write_text("""#include <papi.h>
        int main(void) {
            long rounds = 100000000;
            PAPI_hl_region_begin("loop");
            __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(rounds) : : "cc");
            return PAPI_hl_region_end("loop");
        }""")
    prefix = install / "lib/ergon/papi"
    run("aarch64-linux-gnu-gcc", "-O2", install / "loop.c", f"-I{prefix}/include",
        f"-L{prefix}/lib", f"-Wl,-z,now,-rpath-link,{prefix}/lib", "-lpapi",
        "-o", install / "loop")
    done = in_guest(install, f"PAPI_REPORT=1 PAPI_MULTIPLEX={multiplex} "
                             f"PAPI_EVENTS={','.join(events)} ./loop")
    data = json.loads(done.stdout)
    counted = int(data["threads"]["0"]["regions"]["0"]["PAPI_TOT_INS"])
    if multiplex:
        assert counted == pytest.approx(200_000_000, rel=0.02)
        assert list(data["event_definitions"]) == events
        assert data["event_definitions"]["PAPI_TOT_INS"]["estimated"] == "true"
    else:
        assert 200_000_000 < counted < 200_000_500
        assert list(data["unavailable"]) == events[6:] and "PAPI_MULTIPLEX=1" in done.stderr
