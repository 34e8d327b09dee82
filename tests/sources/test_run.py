"""Energy, node events and their time series through ergon run, and the sources through libpapi."""
import os
import shutil
import subprocess

import pytest

from nodes import without_privileges
from support import ERGON, SANITIZED, ergon, program, report, run

ZONES = "sys/class/powercap"
PACKAGE = f"{ZONES}/intel-rapl:0/energy_uj"
COUNTERS = "sys/class/infiniband/mlx5_0/ports/1/counters"


def measure(node, script, *options):
    ergon("run", "-o", "result", *options, "--", "sh", "-c", script, env=node.env)
    return report("result")


def reason(result, name):
    [text] = [gap["reason"] for gap in result["unavailable"] if gap["name"] == name]
    return text


def series(result):
    return {item["name"]: item for item in result["nodes"][0]["series"]}


def words(text):
    return " ".join(text.split())


def test_wraps_twins_and_parts(node):
    zones = {"intel-rapl:0": ("package-0", 600), "intel-rapl-mmio:0": ("package-0", 600),
             "intel-rapl:0:0": ("core", 500), "intel-rapl:0:1": ("dram", 70),
             "intel-rapl:0:2": ("uncore", 0)}
    for folder, (name, _) in zones.items():
        node.zone(folder, name, range_uj=10**9, energy_uj=0)
    steps = [node.script({f"{ZONES}/{folder}/energy_uj": step * joules % 1000 * 10**6
                          for folder, (_, joules) in zones.items()}) for step in range(1, 7)]
    result = measure(node, "; sleep 0.4; ".join(steps), "-e", "powercap:::ENERGY_UJ:ZONE0")
    [figures] = result["nodes"]
    assert figures["energy_j"] == pytest.approx(6 * 670) and not figures["energy_estimated"]
    assert figures["events"] == {"powercap:::ENERGY_UJ:ZONE0": 3600 * 10**6}
    assert figures["sysroot"] and result["unavailable"] == []
    assert series(result)["energy"]["values"][-1] == pytest.approx(6 * 670)
    assert "energy:package-0/uncore" not in series(result)
    text = words(ergon("report", "result").stdout)
    assert "(package-0 + package-0/dram)" in text
    assert "uncore unavailable not added to the total its counter never advanced" in text


@pytest.mark.parametrize("launcher", ["mpirun.openmpi", "mpirun.mpich"])
def test_two_ranks_do_not_double_it(node, launcher):
    if not shutil.which(launcher):
        pytest.skip(f"{launcher} is not installed")
    node.zone("intel-rapl:0", "package-0", energy_uj=0)
    script = f"touch $$.here; until [ $(ls *.here | wc -l) = 2 ]; do sleep 0.01; done; " \
             f"{node.script({PACKAGE: 42 * 10**6})}"
    run(launcher, "-n", "2", ERGON, "run", "-o", "result", "--", "sh", "-c", script, env=node.env)
    assert [figures["energy_j"] for figures in report("result")["nodes"]] == [42]


@pytest.mark.parametrize("change, cause", [
    ({PACKAGE: 5}, "implausible jump"), ({PACKAGE: 2 * 10**11}, "implausible jump"),
    ({PACKAGE: "N/A"}, "holds 'N/A'"), ({f"{ZONES}/unrelated": 1}, "advanced")],
    ids=["falls", "leaps", "garbled", "stuck"])
def test_a_bad_counter_is_flagged_and_never_zero(node, change, cause):
    node.zone("intel-rapl:0", "package-0", energy_uj=10**11)
    events = ["rapl:::PACKAGE_ENERGY:PACKAGE0", "energy:::total"]
    result = measure(node, node.script(change), "-e", ",".join(events))
    [figures] = result["nodes"]
    assert figures["energy_j"] is None and figures["energy_domains"][0]["energy_j"] is None
    assert figures["events"] == {} and figures["series"] == []
    for name in ["energy", *events]:
        assert cause in reason(result, name)
    assert " 0 J" not in ergon("report", "result").stdout


def test_parts_and_sensors_are_held_to_the_same_doubts(node):
    chip = "sys/class/hwmon/hwmon0"
    node.zone("intel-rapl:0", "package-0")
    node.zone("intel-rapl:0:0", "core")
    node.write({"energy1_input": 7, "energy2_input": 7, "energy3_input": 7}, chip)
    causes = {"rapl:::PP0_ENERGY:PACKAGE0": "advanced", "hwmon:::hwmon0:energy1_input": "advanced",
              "powercap:::ENERGY_UJ:ZONE0_SUBZONE0": "advanced",
              "hwmon:::hwmon0:energy2_input": "implausible jump"}
    good = "hwmon:::hwmon0:energy3_input"
    change = node.script({f"{chip}/energy2_input": 10**15, f"{chip}/energy3_input": 57})
    result = measure(node, change, "-e", ",".join([good, *causes]))
    assert result["nodes"][0]["events"] == {good: 50}
    for name, cause in causes.items():
        assert cause in reason(result, name)


def test_a_root_only_counter_gets_the_remedy(node):
    node.zone("intel-rapl:0", "package-0")
    (node.root / PACKAGE).chmod(0)
    done = run(*without_privileges(), ERGON, "run", "-o", "result", "--", "true", env=node.env)
    assert "sudo chmod a+r" in words(done.stderr)
    assert "no permission" in reason(report("result"), "energy")


def test_series_follow_the_interval_and_survive_a_lost_file(node):
    sent, received = "infiniband:::mlx5_0_1:tx:bytes", "infiniband:::mlx5_0_1:rx:bytes"
    heat = "hwmon:::hwmon0:temp1_input"
    node.write({f"{COUNTERS}/port_xmit_data": 0, f"{COUNTERS}/port_rcv_data": 0,
                "sys/class/hwmon/hwmon0/temp1_input": 40000})
    change = node.script({f"{COUNTERS}/port_xmit_data": 25, f"{COUNTERS}/port_rcv_data": 5,
                          "sys/class/hwmon/hwmon0/temp1_input": 55000})
    result = measure(node, f"sleep 0.3; {change}; sleep 0.3; "
                           f"rm {node.root / COUNTERS}/port_rcv_data; sleep 0.3",
                     "--interval", "0.01", "-e", f"{sent},{received},{heat}")
    assert result["complete"] and result["nodes"][0]["events"] == {sent: 100, heat: 55000}
    assert "is gone" in reason(result, received)
    courses = {name: list(dict.fromkeys(item["values"])) for name, item in series(result).items()}
    assert courses == {sent: [0, 100], received: [0, 20, None], heat: [40000, 55000]}
    times = series(result)[sent]["time_s"]
    assert times == sorted(times) and 20 < len(times) <= 3 + (times[-1] - times[0]) / 0.01


def energies(process):
    return {"/".join(region["path"]): region["energy_j"] for region in process["regions"]}


def test_energy_goes_to_the_top_level_region_that_used_it(node):
    node.zone("intel-rapl:0", "package-0", energy_uj=0)
    done = ergon("run", "-o", "result", "--interval", "0.01", "--", program("energy_user"),
                 node.root / PACKAGE, "hot:400:300", "-:400:200", "cool:400:100", env=node.env)
    hot, outside, cool = map(float, done.stdout.split())
    result = report("result")
    assert result["nodes"][0]["energy_j"] == pytest.approx(hot + outside + cool)
    assert energies(result["processes"][0]) == {
        "hot": pytest.approx(hot, rel=0.25), "hot/inner": None,
        "cool": pytest.approx(cool, rel=0.25), "cool/inner": None}


def test_regions_get_nothing_twice_when_a_wider_meter_takes_over(node):
    node.zone("intel-rapl:0", "package-0", energy_uj=0)
    node.zone("intel-rapl:1", "psys", energy_uj=0)
    steps = [node.script({PACKAGE: 100 * 10**6}),
             node.script({f"{ZONES}/intel-rapl:1/energy_uj": 150 * 10**6})]
    script = f"{program('energy_user')} - work:1200:0 & sleep 0.4; {'; sleep 0.3; '.join(steps)}"
    result = measure(node, f"{script}; wait", "--interval", "0.01")
    [process] = [process for process in result["processes"] if process["regions"]]
    assert result["nodes"][0]["energy_j"] == 150
    assert energies(process)["work"] == pytest.approx(150, rel=0.1)


@pytest.mark.parametrize("places, shared", [("0 1", False), ("0 0", True), ("0+1", False)],
                         ids=["a package each", "one package", "threads on both"])
def test_ranks_get_the_energy_of_their_packages(node, places, shared):
    cpus = sorted(os.sched_getaffinity(0))[:2]
    if len(cpus) < 2:
        pytest.skip("needs two CPUs")
    for package, cpu in enumerate(cpus):
        node.zone(f"intel-rapl:{package}", f"package-{package}", energy_uj=0)
        node.write({f"sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id": package})
    # The load of the machine that runs the test must not pass for other jobs on the made-up one.
    node.write({"proc/stat": "cpu  0 0 0 0 0 0 0 0"})
    ranks = [f"{f'THREAD_CPU={cpus[1]}' if '+' in place else ''} taskset -c {cpus[int(place[0])]} "
             f"{program('energy_user')} - work:1000:0 &" for place in places.split()]
    use = node.script({PACKAGE: 100 * 10**6, f"{ZONES}/intel-rapl:1/energy_uj": 30 * 10**6})
    result = measure(node, f"{' '.join(ranks)} sleep 0.5; {use}; wait", "--interval", "0.01")
    regions = [process["regions"][0] for process in result["processes"] if process["regions"]]
    assert sorted(region["energy_j"] for region in regions) == pytest.approx(
        {"0 1": [30, 100], "0 0": [50, 50], "0+1": [130]}[places], rel=0.1)
    assert {region["energy_shared"] for region in regions} == {shared}


def test_part_of_a_node_is_marked_as_shared(node):
    if os.cpu_count() < 2:
        pytest.skip("needs two CPUs")
    node.zone("intel-rapl:0", "package-0", energy_uj=0)
    node.env["SLURM_CPUS_ON_NODE"] = "1"
    assert measure(node, node.script({PACKAGE: 10**6}))["nodes"][0]["energy_shared"]
    assert "shared with other jobs" in words(ergon("report", "result").stdout)


def test_a_killed_program_keeps_its_energy(node):
    node.zone("intel-rapl:0", "package-0", energy_uj=0)
    subprocess.run([ERGON, "run", "-o", "result", "--", "sh", "-c",
                    node.script({PACKAGE: 7 * 10**6}) + "; kill -9 $$"],
                   env={**os.environ, **node.env})
    result = report("result")
    assert not result["complete"] and result["nodes"][0]["energy_j"] == 7


needs_io = pytest.mark.skipif(not os.path.exists("/proc/self/io"), reason="no I/O accounting")


@needs_io
def test_a_childs_io_is_not_its_parents_too():
    write = "dd if=/dev/zero of=written bs=1000 status=none count="
    script = f"{write}50; ({write}7; {write}3; true) | cat; printf 12345 > written"
    ergon("run", "-o", "result", "-e", "io:::wchar", "--", "sh", "-c", script)
    assert sorted(process["events"]["io:::wchar"] for process in report("result")["processes"]) == \
        [0, 0, 5, 3000, 7000, 50000]


@needs_io
def test_reading_events_in_regions_is_not_the_programs_io():
    totals = []
    for regions in (1, 300):
        ergon("run", "-o", "result", "--force", "-e", "io:::rchar,io:::syscr,page-faults", "--",
              program("energy_user"), "-", *["work:0:0"] * regions)
        [process] = report("result")["processes"]
        assert process["regions"][0]["events"]["io:::rchar"] == 0
        totals.append(process["events"])
    # The loader reads the same each time, but a sanitizer reads the memory map.
    assert totals[1]["io:::rchar"] == pytest.approx(totals[0]["io:::rchar"], abs=20000 * SANITIZED)
    assert totals[1]["io:::syscr"] == pytest.approx(totals[0]["io:::syscr"], abs=100 * SANITIZED)


@pytest.mark.parametrize("pattern", ["hwmon:::*", "HWMON:::*temp*", "hwmon"])
def test_events_are_listed_by_a_sources_other_name(node, pattern):
    node.write({"sys/class/hwmon/hwmon0/temp1_input": 40000})
    assert "coretemp:::hwmon0:temp1_input" in ergon("events", pattern, env=node.env).stdout


def test_papis_components_and_names(node):
    node.zone("intel-rapl:0", "package-0", energy_uj=0)
    lustre = "proc/fs/lustre/llite/fs-ffff1/stats"

    def files(n):
        return {PACKAGE: n * 10**6, f"{COUNTERS}/port_xmit_data": 2 * n,
                "proc/net/dev": f"eth0: {3 * n}" + " 0" * 15, "proc/self/io": f"wchar: {4 * n}",
                lustre: f"read_bytes 1 samples [bytes] 1 1 {5 * n}",
                "proc/stat": f"cpu 0 0 0 0 0 0 0 {n * os.sysconf('SC_CLK_TCK')}",
                "sys/class/hwmon/hwmon0/temp1_input": 6 * n, "sys/class/micras/power": 7 * n,
                f"{COUNTERS}/link_downed": 5 - n}

    node.write(files(1))
    answers = {
        "rapl:::PACKAGE_ENERGY:PACKAGE0": "rapl|nJ|1000000000",
        "PACKAGE_ENERGY:PACKAGE0": "rapl|nJ|1000000000",
        "powercap:::ENERGY_UJ:ZONE0": "powercap|uJ|1000000",
        "infiniband:::mlx5_0_1_ext:port_xmit_data": "infiniband|4-byte words|2",
        "net:::eth0:rx:bytes": "net|bytes|3", "io:::wchar": "io|bytes|4",
        "lustre:::fs-ffff1/stats_llread": "lustre|bytes|5",
        "stealtime:::TOTAL": "stealtime|us|1000000",
        "coretemp:::hwmon0:temp1_input": "coretemp|millidegrees C|12",
        "micpower:::tot0": "micpower|uW|14"}
    *lines, reset = run(program("source_papi"), node.script(files(2)), *answers,
                        "infiniband:::mlx5_0_1:link_downed", env=node.env).stdout.splitlines()
    assert dict(zip(answers, lines)) == answers
    assert reset.startswith("error -")


def test_the_wait_for_a_late_rank_is_not_metered(node):
    node.zone("intel-rapl:0", "package-0", energy_uj=0)
    lone_rank = {"OMPI_COMM_WORLD_RANK": 0, "OMPI_COMM_WORLD_SIZE": 2,
                 "OMPI_COMM_WORLD_LOCAL_SIZE": 2}
    ergon("run", "-o", "result", "--", "sh", "-c", node.script({PACKAGE: 42 * 10**6}),
          env={**node.env, **lone_rank})
    [figures] = report("result")["nodes"]
    assert figures["energy_j"] == pytest.approx(42)
    assert 0 < figures["metered_s"] < figures["wall_s"] + 0.9
