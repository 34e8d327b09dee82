"""The whole tool on arm64, with a real PMU driver."""
import json
import shutil

import pytest

from support import SANITIZED, SOURCE, run

PROGRAM = r"""
#include <ergon.h>

int main(void)
{
    for (int i = 0; i < 200; i++) {
        long left = 500000;

        ergon_begin("loop");
        __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(left) : : "cc");
        ergon_end("loop");
    }
    return 0;
}
"""
INSTRUCTIONS = 200 * 500000 * 2
TOO_MANY = "instructions,r08,r11,cycles,INST_RETIRED,CPU_CYCLES,instructions:u,r08:u"


def test_instructions_in_a_region_are_exact_or_well_estimated(scratch):
    if SANITIZED or not all(map(shutil.which, ["aarch64-linux-gnu-gcc", "qemu-system-aarch64"])):
        pytest.skip("needs the arm64 cross compiler and QEMU, and a build without sanitizers")
    run(SOURCE / "scripts/cross-install", "job/install", timeout=1800)
    run("aarch64-linux-gnu-gcc", "-O1", "-x", "c", "-", "-Ijob/install/include", "-o", "job/loop",
        "-Ljob/install/lib", "-lergon", "-Wl,-rpath,/job/install/lib", input=PROGRAM)
    for events, is_estimated in (("instructions", False), (TOO_MANY, True)):
        script = f"cd /tmp; /job/install/bin/ergon run -o r -e {events} /job/loop && " \
                 "/job/install/bin/ergon report --format json r"
        done = run(SOURCE / "scripts/pmu-guest", "run", scratch / "job", "su", "user", "-c", script,
                   env={"PMU_GUEST_TIMEOUT": 600}, timeout=700)
        [process] = json.loads(done.stdout)["processes"]
        [loop] = process["regions"]
        for counted in (process, loop):
            assert ("instructions" in counted["estimated_events"]) == is_estimated
            assert counted["events"]["instructions"] == \
                pytest.approx(INSTRUCTIONS, rel=0.05 if is_estimated else 0.01)
