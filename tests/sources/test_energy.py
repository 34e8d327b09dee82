"""The node's energy meter: its routes, its rule and its doubts."""
import os
import random
import threading
import time

import pytest

from nodes import DENIED, RANGE_UJ, Refused, without_privileges

POWERCAP = "sys/class/powercap"
PM_COUNTERS = "sys/cray/pm_counters"


def two_sockets(node, inner="intel-rapl:{0}:{1}", outer="intel-rapl:{0}"):
    """Returns the folders, and the joules that each is to use."""
    zones = {}
    for index, package in enumerate((1, 0)):
        for folder, name, joules in ((outer.format(index), f"package-{package}", 100),
                                     (inner.format(index, 0), "core", 60),
                                     (inner.format(index, 1), "dram", 7)):
            node.zone(folder, name)
            zones[folder] = joules + package
    return zones


def use_all(node, zones):
    for folder, joules in zones.items():
        node.use(folder, joules)


@pytest.mark.parametrize("outer, inner", [
    ("intel-rapl:{0}", "intel-rapl:{0}:{1}"),
    ("intel-rapl:{0}", "intel-rapl:{0}/intel-rapl:{0}:{1}"),
    ("intel-rapl/intel-rapl:{0}", "intel-rapl/intel-rapl:{0}/intel-rapl:{0}:{1}")])
def test_packages_and_dram_add_up(node, outer, inner):
    zones = two_sockets(node, inner, outer)
    node.open_meter()
    use_all(node, zones)
    assert node.total() == (216, ["package-1", "package-1/dram", "package-0", "package-0/dram"])
    assert node.poll()["package-1/core"][:5] == ("powercap", "part", 1, False, 61)


def test_links_as_the_kernel_has_them_count_once(node):
    zones = two_sockets(node, "intel-rapl/intel-rapl:{0}/intel-rapl:{0}:{1}",
                        "intel-rapl/intel-rapl:{0}")
    for folder in zones:
        (node.root / POWERCAP / folder.split("/")[-1]).symlink_to(folder)
    node.open_meter()
    use_all(node, zones)
    assert node.total()[0] == 216
    assert len(node.poll()) == 7


@pytest.mark.parametrize("zones, total, counted", [
    ({"intel-rapl:0": ("package-0", 10), "intel-rapl:0:0": ("dram", 2),
      "intel-rapl-mmio:0": ("package-0", 10), "intel-rapl-mmio:0:0": ("dram", 2)},
     12, ["package-0", "package-0/dram"]),
    ({"intel-rapl-mmio:0": ("package-0", 10)}, 10, ["package-0-mmio"]),
    ({"intel-rapl:0": ("package-0-die-0", 10), "intel-rapl:1": ("package-0-die-1", 11),
      "intel-rapl:0:0": ("dram", 1), "intel-rapl:1:0": ("dram", 2)},
     24, ["package-0-die-0", "package-0-die-0/dram", "package-0-die-1", "package-0-die-1/dram"]),
    ({"intel-rapl:0": ("package-0-die-0", 10), "intel-rapl:1": ("package-0", 25)},
     25, ["package-0"]),
    ({"intel-rapl:0": ("psys", 30), "intel-rapl:1": ("package-0", 10),
      "intel-rapl:1:0": ("dram", 2), "intel-rapl:2": ("psys-1", 30)}, 30, ["psys"]),
    ({"intel-rapl:0": ("package-0", 10), "intel-rapl:1": ("psys", 0)}, 10, ["package-0"]),
    ({"intel-rapl:0": ("package-0", 100), "intel-rapl:1": ("psys", 3)}, 100, ["package-0"]),
    ({"intel-rapl:0": ("package-0", 10), "intel-rapl:0:0": ("uncore", 0),
      "intel-rapl:1": ("novel", 5)}, 10, ["package-0"]),
], ids=["mmio twin", "only mmio", "dies", "die in package", "psys", "stuck psys", "false psys",
        "idle and unknown parts"])
def test_nothing_counts_twice(node, zones, total, counted):
    for folder, (name, _) in zones.items():
        node.zone(folder, name)
    node.open_meter()
    use_all(node, {folder: joules for folder, (_, joules) in zones.items()})
    assert node.total() == (total, counted)


def test_many_wraps_in_large_steps(node):
    node.zone("intel-rapl:0", "package-0", range_uj=9_000_000_001)
    assert 10 <= node.open_meter() <= 100
    steps = [random.Random(step).randrange(8000) + 1 for step in range(60)]
    for step in steps:
        node.use("intel-rapl:0", step)
        node.poll()
    assert sum(steps) > 20 * 9000
    assert node.total()[0] == sum(steps)


def test_a_file_caught_half_written_is_read_again(node):
    node.zone("intel-rapl:0", "package-0", energy_uj=10**11)
    node.open_meter()

    def rewrite():
        for step in range(1, 101):
            text = f"{10**11 + step * 10**6}\n".encode()
            with open(node.root / POWERCAP / "intel-rapl:0/energy_uj", "wb", buffering=0) as file:
                time.sleep(0.001)
                file.write(text[:5])
                time.sleep(0.001)
                file.write(text[5:])
            time.sleep(0.002)

    writer = threading.Thread(target=rewrite)
    writer.start()
    while writer.is_alive():
        node.poll()
    assert node.total()[0] == 100


@pytest.mark.parametrize("reading", [0, 10**11 - 5, 2 * 10**11, RANGE_UJ + 5])
def test_an_implausible_jump_spoils_the_total_for_good(node, reading):
    zones = two_sockets(node)
    node.write({"intel-rapl:1/energy_uj": 10**11}, POWERCAP)
    node.open_meter()
    node.write({"intel-rapl:1/energy_uj": reading}, POWERCAP)
    node.poll()
    use_all(node, zones)
    assert "package-0: " in node.why_no_total() and "implausible jump" in node.why_no_total()
    assert node.poll()["package-1"][4:6] == (101, "measured")


@pytest.mark.parametrize("stuck", ["intel-rapl:0", "intel-rapl:1:1"])
def test_a_stuck_domain_is_not_zero_joules(node, stuck):
    zones = two_sockets(node)
    node.open_meter()
    assert "never advanced" in node.why_no_total()
    use_all(node, {**zones, stuck: 0})
    assert "never advanced" in node.why_no_total()


def test_a_passing_failure_loses_nothing(node):
    node.zone("intel-rapl:0", "package-0", energy_uj=0)
    node.open_meter()
    (node.root / POWERCAP / "intel-rapl:0/energy_uj").unlink()
    assert "is gone" in node.why_no_total()
    node.write({"intel-rapl:0/energy_uj": 9 * 10**6}, POWERCAP)
    assert node.total()[0] == 9


@pytest.mark.parametrize("file, cause", [("energy_uj", "there is no"), ("name", None)])
def test_a_damaged_zone_is_not_left_out(node, file, cause):
    zones = two_sockets(node)
    (node.root / POWERCAP / "intel-rapl:0" / file).unlink()
    node.open_meter()
    if cause:
        del zones["intel-rapl:0"]
    use_all(node, zones)
    assert cause in node.why_no_total() if cause else node.total()[0] == 216


def intel(node, model, driver="msr", packages=(0, 0, 1, 1)):
    node.write({"proc/cpuinfo": "processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\n"
                                f"model\t\t: {model}\nmodel name\t: Xeon"})
    for cpu, package in enumerate(packages):
        node.write({f"sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id": package})
        node.registers(f"{cpu}/{driver}",
                       {0x606: 0xa0e03, 0x611: 2**32 - 2**14, 0x619: 1, 0x64d: 0})


def test_root_only_files_give_the_remedy_or_the_next_route(node):
    node.command = without_privileges() + node.command
    for folder in two_sockets(node):
        (node.root / POWERCAP / folder / "energy_uj").chmod(0)
    node.open_meter()
    assert "no permission" in node.why_no_total() and "sudo chmod a+r" in node.why_no_total()
    for source in ("rapl", "powercap", "energy"):
        with pytest.raises(Refused, match="sudo chmod a.r"):
            node.do(f"probe {source}")
    power_meter(node, 0, "Some vendor", 0)
    node.open_meter()
    assert "above 0 W" in node.why_no_total() and "sudo chmod a+r" in node.why_no_total()
    intel(node, 0x8f, "msr_safe")
    node.open_meter()
    assert node.poll()["package-1"].source == "msr"
    assert "rapl:::PACKAGE_ENERGY_CNT:PACKAGE1" in node.events("rapl")


@pytest.mark.parametrize("driver, remedy", [("msr", "modprobe"), ("msr_safe", "msr_allowlist")])
def test_denied_registers_give_the_remedy(node, driver, remedy):
    node.command = without_privileges() + node.command
    intel(node, 0x55, driver)
    (node.root / "dev/cpu/0" / driver).chmod(0)
    node.open_meter()
    assert remedy in node.why_no_total()
    with pytest.raises(Refused) as refusal:
        node.start("rapl:::PACKAGE_ENERGY:PACKAGE0")
    assert refusal.value.args[1] == DENIED


@pytest.mark.parametrize("model, dram_joules", [(0x55, 1), (0x6a, 1), (0x8f, 4), (0x9e, 4)])
def test_intel_registers_wrap_and_scale(node, model, dram_joules):
    intel(node, model)
    node.open_meter()
    node.start("rapl:::PACKAGE_ENERGY:PACKAGE1", "rapl:::PACKAGE_ENERGY_CNT:PACKAGE1",
               "rapl:::DRAM_ENERGY:PACKAGE0")
    node.registers("0/msr", {0x611: 2 * 2**14, 0x619: 1 + 2**16})
    node.registers("2/msr", {0x611: 4 * 2**14, 0x619: 1 + 2**16})
    assert node.total() == (8 + 2 * dram_joules,
                            ["package-0", "package-0/dram", "package-1", "package-1/dram"])
    assert node.values() == [5 * 10**9, 5 * 2**14, dram_joules * 10**9]


def test_sapphire_rapids_counts_psys_in_joules(node):
    intel(node, 0x8f)
    node.registers("0/msr", {0x64d: 7})
    node.open_meter()
    node.registers("0/msr", {0x64d: 507})
    assert node.total() == (500, ["psys"])


def test_the_packages_power_range(node):
    intel(node, 0x55, packages=[0])
    node.registers("0/msr", {0x614: 1200 | 520 << 16, 0x618: 2552 | 15 << 16})
    assert node.levels(*(f"rapl:::{name}:PACKAGE0" for name in (
        "THERMAL_SPEC", "THERMAL_SPEC_CNT", "MINIMUM_POWER", "MAXIMUM_POWER",
        "MAXIMUM_TIME_WINDOW"))) == [150, 1200, 65, 319, 15 / 1024]


def test_amds_dies_share_their_packages_register(node):
    node.write({"proc/cpuinfo": "processor\t: 0\nvendor_id\t: AuthenticAMD\ncpu family\t: 25"})
    for cpu in (0, 1):
        node.write({"physical_package_id": 0, "die_id": cpu},
                   f"sys/devices/system/cpu/cpu{cpu}/topology")
        node.registers(f"{cpu}/msr", {0xc0010299: 0x1003, 0xc001029b: 10})
    node.open_meter()
    for cpu in (0, 1):
        node.registers(f"{cpu}/msr", {0xc001029b: 10 + 3 * 2**16})
    assert node.total() == (3, ["package-0"])


def test_the_power_pmu_with_the_kernels_clock_standing_in(node):
    """cpu-clock counts nanoseconds, so a scale of 1e-7 J makes it a package that draws 100 W."""
    cpu = min(os.sched_getaffinity(0))
    node.write({"type": 1, "cpumask": cpu, "events/energy-pkg": "event=0x00",
                "events/energy-pkg.scale": "1.0e-7"}, "sys/bus/event_source/devices/power")
    try:
        node.do("probe rapl")
    except Refused as refusal:
        pytest.skip(refusal.args[0])
    before = time.monotonic()
    node.open_meter()
    node.start("rapl:::PACKAGE_ENERGY:PACKAGE0")
    time.sleep(0.1)
    domains, [nanojoules] = node.poll(), node.values()
    most = 101 * (time.monotonic() - before)
    assert domains["package-0"].source == "perf"
    assert 9.9 < domains["total"].joules < most and 9.9 < nanojoules / 1e9 < most


def cray(node, startup=77, **joules):
    node.write({"freshness": sum(joules.values()), "startup": startup, "power": "640 W 17 us",
                **{name: f"{value} J 1700000000 us" for name, value in joules.items()}},
               PM_COUNTERS)


def test_crays_node_meter_covers_all_else(node):
    two_sockets(node)
    cray(node, energy=5000, cpu_energy=10, memory_energy=10, accel0_energy=10, accel1_energy=10)
    node.open_meter()
    cray(node, cpu_energy=110, memory_energy=30, accel0_energy=310, accel1_energy=210)
    assert node.total() == (620, ["accel0", "accel1", "cpu", "memory"])
    cray(node, energy=5700)
    assert node.total() == (700, ["node"])
    cray(node, startup=78, energy=5800)
    assert "restarted" in node.why_no_total()


def power_meter(node, number, label, watts):
    node.write({"name": "power_meter", "device/power1_oem_info": label,
                "device/power1_average": watts * 10**6}, f"sys/class/hwmon/hwmon{number}")


def watch(node):
    """Returns the domains, and bounds on the time between the first reading and the last."""
    outer = time.monotonic()
    assert node.open_meter() <= 100
    inner = time.monotonic()
    time.sleep(0.05)
    inner = time.monotonic() - inner
    domains = node.poll()
    return domains, inner, time.monotonic() - outer


@pytest.mark.parametrize("sensors, watts", [
    ({"Module Power Socket 0": 500, "Grace Power Socket 0": 90, "CPU Power Socket 0": 60,
      "Module Power Socket 1": 400, "Grace Power Socket 1": 80}, 900),
    ({"Grace Power Socket 0": 90, "SysIO Power Socket 0": 2, "Grace Power Socket 1": 80}, 170),
    ({"Some vendor": 350}, 350)], ids=["Grace Hopper", "Grace", "server"])
def test_power_is_integrated_and_marked(node, sensors, watts):
    for number, (label, power) in enumerate(sensors.items()):
        power_meter(node, number, label, power)
    domains, least, most = watch(node)
    assert {domain.state for domain in domains.values()} == {"estimated"}
    assert watts * least <= domains["total"].joules <= watts * most


def test_a_xeon_phi_card_is_its_own_node(node):
    node.write({"sys/class/micras/power": "120000000\n" + "5 " * 15})
    domains, least, most = watch(node)
    assert domains["total"].state == "estimated"
    assert 120 * least <= domains["total"].joules <= 120 * most


def test_power9_counts_energy_before_power(node):
    chip = "sys/class/hwmon/hwmon0"
    node.write({"name": "ibmpowernv", "power1_label": "System", "power1_input": 10**9,
                "energy1_label": "System", "energy1_input": 5,
                "energy2_label": "Chip 0 Vdd", "energy2_input": 5}, chip)
    node.open_meter()
    node.write({"energy1_input": 5 + 80 * 10**6, "energy2_input": 5 + 10**6}, chip)
    assert node.total() == (80, ["ibmpowernv/System"])


@pytest.mark.parametrize("watts, cause", [(0, "never read above 0 W"), (-5, "implausible")])
def test_a_dead_power_sensor_is_not_zero_joules(node, watts, cause):
    power_meter(node, 0, "Some vendor", watts)
    node.open_meter()
    assert cause in node.why_no_total()


def test_sensors_of_unknown_extent_make_no_total(node):
    node.write({"name": "amdgpu", "power1_average": 30 * 10**6}, "sys/class/hwmon/hwmon0")
    node.open_meter()
    assert "only parts" in node.why_no_total()
    assert node.poll()["amdgpu/power1"].state == "estimated"


def test_a_node_without_meters_says_so(node):
    assert node.open_meter() == 1000
    assert list(node.poll()) == ["total"]
    assert "no RAPL counters" in node.why_no_total()


def test_the_meter_and_rapl_as_events(node):
    zones = two_sockets(node)
    node.start("energy:::total", "energy:::package-1/dram", "rapl:::DRAM_ENERGY:PACKAGE1",
               "PP0_ENERGY:PACKAGE0", "powercap:::ENERGY_UJ:ZONE1_SUBZONE1")
    assert {reading.quality for reading in node.read()} <= {"estimated", "unavailable"}
    use_all(node, zones)
    assert node.values() == pytest.approx([216, 8, 8 * 10**9, 60 * 10**9, 8 * 10**6])


def test_a_stuck_event_is_not_zero_joules(node):
    node.zone("intel-rapl:0", "package-0")
    node.zone("intel-rapl:0:0", "uncore")
    node.start("energy:::total", "rapl:::PACKAGE_ENERGY:PACKAGE0", "powercap:::ENERGY_UJ:ZONE0",
               "rapl:::PP1_ENERGY:PACKAGE0")
    time.sleep(1.05)
    readings = node.read()
    # A built-in GPU may be off, which must not fail a PAPI_read of the whole set.
    assert [reading.quality for reading in readings] == 3 * ["unavailable"] + ["estimated"]
    assert all("never advanced" in reading.cause for reading in readings)
