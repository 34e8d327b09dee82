"""Hardware counters: in the emulated arm64 guest, and on this machine if it has a PMU."""
import os
import shutil

import pytest

from support import BUILD, SANITIZED, SOURCE, program, run

MEASURED, ESTIMATED = 0, 1
CONFLICT, BAD_STATE = 5, 6
PROGRAMS = ("counters_pmu", "counters_encode")
SCRIPT = """
./counters_pmu
su user -c './counters_pmu --exact' | sed -n 's/^one_loop/unprivileged_loop/p'
./counters_pmu arm_ac57::CPU_CYCLES INST_RETIRED r08
su user -c './counters_pmu cycles:k'
echo unimplemented $(./counters_encode --count L1D_CACHE_REFILL)
echo implemented $(./counters_encode --count r08)
mount -t tracefs tracefs /sys/kernel/tracing
echo tracepoint $(./counters_encode --count syscalls:sys_enter_munmap)
sysctl -qw kernel.perf_user_access=0
./counters_pmu --exact | sed 's/^/by_call_/'
sysctl -qw kernel.perf_event_paranoid=3
./counters_pmu instructions
su user -c './counters_pmu cycles'
"""


class Facts(dict):
    """The program's NAME VALUE lines."""

    def __init__(self, text):
        super().__init__(line.split(" ", 1) for line in text.splitlines())
        self.update({name: int(value) for name, value in self.items() if value.isdigit()})


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    if SANITIZED:
        pytest.skip("the guest runs a build of its own, without sanitizers")
    for tool in ("aarch64-linux-gnu-gcc", "qemu-system-aarch64", "cpio", "apt-get"):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
    job, cross = tmp_path_factory.mktemp("job"), BUILD / "arm64"
    built = run(SOURCE / "scripts/cross-install", job, "-DERGON_WERROR=ON", "-DERGON_TESTS=ON",
                timeout=550, status=None,
                env={"CROSS_BUILD": cross, "CROSS_TARGETS": " ".join(PROGRAMS)})
    if built.returncode == 125:
        pytest.skip(f"no arm64 sysroot: {built.stderr}")
    assert built.returncode == 0, built.stdout + built.stderr
    for name in PROGRAMS:
        shutil.copy(cross / "tests" / name, job)
    os.chmod(job, 0o755)
    return Facts(run(SOURCE / "scripts/pmu-guest", "run", job, "sh", "-c", SCRIPT, timeout=400,
                     env={"PMU_GUEST_TIMEOUT": 300}).stdout)


@pytest.fixture(scope="module")
def host():
    facts = Facts(run(program("counters_pmu")).stdout)
    if facts["counters"] == 0:
        pytest.skip("this machine has no PMU, or may not use it")
    return facts


@pytest.fixture(params=["guest", "host"])
def facts(request):
    return request.getfixturevalue(request.param)


def test_a_loop_counts_exactly(facts):
    for case in ("one", "two", "mixed"):
        assert facts[f"{case}_loop"] == pytest.approx(2_000_000, abs=20)
        assert facts[f"{case}_quality"] == MEASURED


def test_reads_stay_in_user_space(facts):
    if not facts["user_reads"]:
        pytest.skip("the kernel forbids reads in user space")
    assert facts["two_lean_calls"] < 50
    assert facts["enabled_ns"] == pytest.approx(facts["cpu_ns"], rel=0.2)


def test_only_the_owner_reads_in_user_space(facts):
    assert facts["seen_by_another_thread"] >= 2_000_000
    assert facts["status_in_child"] == BAD_STATE


def test_a_full_group_is_refused_and_multiplexing_scales(facts):
    assert 2 <= facts["fit"] <= facts["counters"] and facts["status_when_full"] == CONFLICT
    for i in range(24):
        assert facts[f"multiplexed_{i}"] == pytest.approx(200_000_000, rel=0.3)
        assert facts[f"quality_{i}"] == ESTIMATED
    assert facts["crowded_error"] < 40_000_000


def test_overflow_interrupts_the_loop(facts):
    calls = facts["overflows_in_loop"] + facts["overflows_elsewhere"]
    assert calls == pytest.approx(facts["overflow_cycles"] // 1_000_000, abs=1)
    assert facts["overflows_in_loop"] >= calls - 2 > 5


def test_the_guest_is_exact(guest):
    assert (guest["counters"], guest["fit"], guest["user_reads"]) == (7, 6, 1)
    assert guest["one_loop"] == guest["two_loop"] == guest["unprivileged_loop"] == 2_000_000
    assert guest["two_general_calls"] < 50 and guest["mixed_general_calls"] >= 1000
    assert guest["multiplexed_0"] == pytest.approx(200_000_000, rel=0.01)


def test_the_system_call_is_the_fallback(guest):
    assert guest["by_call_two_loop"] == 2_000_000 and guest["by_call_two_lean_calls"] >= 1000


def test_native_names_open(guest):
    assert guest["arm_ac57::CPU_CYCLES"] == guest["INST_RETIRED"] == guest["r08"] == "0 "


def test_a_zero_from_an_unimplemented_event_is_marked(guest):
    assert guest["unimplemented"] == f"0 {ESTIMATED} 0"
    assert guest["implemented"].startswith(f"0 {MEASURED} ")


def test_a_tracepoint_counts(guest):
    assert guest["tracepoint"] == f"0 {MEASURED} 1"


def test_refusals_name_the_paranoid_level(guest):
    assert guest["cycles:k"].startswith("4 kernel.perf_event_paranoid is 2")
    assert guest["cycles"].startswith("4 kernel.perf_event_paranoid is 3")
    assert guest["instructions"] == "0 ", "root may count at any level"
