"""Captured machines, against figures taken from their files and against other tools."""
import os
import re
import shutil

import pytest

from nodes import Refused
from support import run


def since_boot(node, names, files):
    """What the counters reached in the capture: they start on a copy whose numbers are all 0."""
    paths = [path for pattern in files for path in node.root.glob(pattern) if path.is_file()]
    captured = {path: path.read_text() for path in paths}
    for path, text in captured.items():
        path.write_text(re.sub(r"(?<![\w.-])\d+(?![\w.])", "0", text))
    node.start(*names)
    for path, text in captured.items():
        path.write_text(text)
    return node.values()


def over_tree(node, tool, *arguments):
    """Run a tool with the tree's sys as /sys."""
    script = 'mount --bind "$0" /sys && exec "$@"'
    prefix = ["unshare", "-Urm", "sh", "-c", script, node.root / "sys"]
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    if run(*prefix, "true", status=None).returncode != 0:
        pytest.skip("cannot mount in a user namespace")
    return run(*prefix, tool, *arguments).stdout


def test_powercap(node):
    node.capture("procfs-powercap")
    figures = {"MAX_ENERGY_RANGE_UJ:ZONE0": 262143328850, "MAX_POWER_A_UW:ZONE0": 95000000,
               "POWER_LIMIT_A_UW:ZONE10": 4090000000, "TIME_WINDOW_A_US:ZONE0": 999424,
               "TIME_WINDOW_B:ZONE0": 2440, "ENABLED:ZONE0": 1, "NAME:ZONE10": 10,
               "TIME_WINDOW_A_US:ZONE0_SUBZONE0": 976, "ENABLED:ZONE0_SUBZONE0": 0}
    assert node.levels(*(f"powercap:::{name}" for name in figures)) == list(figures.values())
    with pytest.raises(Refused, match="is empty"):
        node.start("powercap:::MAX_POWER_A_UW:ZONE0_SUBZONE0")
    node.open_meter()
    for folder, joules in (("intel-rapl:0", 3), ("intel-rapl:0:0", 2), ("intel-rapl:a", 4)):
        node.use(folder, joules)
    assert node.total() == (7, ["package-0", "package-10"])


def test_powercap_agrees_with_powercap_info(node):
    node.capture("procfs-powercap")
    zones = node.root / "sys/class/powercap"
    (zones / "intel-rapl:0:0").rename(zones / "intel-rapl:0/intel-rapl:0:0")
    (zones / "intel-rapl:0").rename(zones / "intel-rapl/intel-rapl:0")
    shutil.rmtree(zones / "intel-rapl:a")
    (node.root / "sys/devices/virtual").mkdir(parents=True)
    (node.root / "sys/devices/virtual/powercap").symlink_to("../../class/powercap")

    def theirs(options):
        return int(over_tree(node, "powercap-info", "intel-rapl", "-z", *options.split()))

    for name, options in {"MAX_ENERGY_RANGE_UJ:ZONE0": "0 -J", "ENABLED:ZONE0_SUBZONE0": "0:0 -e",
                          "POWER_LIMIT_A_UW:ZONE0": "0 -c 0 -l", "TIME_WINDOW_B:ZONE0": "0 -c 1 -s",
                          "MAX_POWER_A_UW:ZONE0": "0 -c 0 -U"}.items():
        assert node.levels(f"powercap:::{name}") == [theirs(options)]
    before = theirs("0:0 -j")
    node.start("powercap:::ENERGY_UJ:ZONE0_SUBZONE0")
    node.use("intel-rapl/intel-rapl:0/intel-rapl:0:0", 12.345678)
    assert node.values() == [theirs("0:0 -j") - before]


def test_hwmon(node):
    node.capture("node-exporter-hwmon")
    figures = {"coretemp:::hwmon0:temp3_input": 52000, "coretemp:::hwmon3:in0_input": 792,
               "hwmon:::hwmon2:fan2_input": 1998, "hwmon:::hwmon4:freq1_input": 214000000,
               "hwmon:::coretemp.1:Core_3": 50000, "hwmon:::applesmc:Right_side": 1998,
               "hwmon:::nct6779:fan2_input": 1098, "hwmon:::mt7996_phy0_2:temp1_input": 57000}
    assert node.levels(*figures) == list(figures.values())
    assert node.events("hwmon")["coretemp:::hwmon1:temp2_input"].description == \
        "Temperature of Core 0 on coretemp at coretemp.1"
    for name in ("coretemp:Core_0", "hwmon4:foosensor"):
        with pytest.raises(Refused, match="could mean 2 events"):
            node.start(f"hwmon:::{name}")


def test_hwmon_agrees_with_sensors(node):
    node.capture("node-exporter-hwmon")
    preload = {"UMOCKDEV_DIR": node.root, "LD_PRELOAD": "libumockdev-preload.so.0"}
    if not shutil.which("sensors") or run("true", env=preload).stderr:
        pytest.skip("needs lm-sensors and umockdev")
    theirs = []
    for chip in run("sensors", "-u", "-c", os.devnull, env=preload).stdout.split("\n\n"):
        theirs += [(chip.split("-")[0], file, round(float(value) * (1 if "fan" in file else 1000)))
                   for file, value in re.findall(r"(\w+_input): (\S+)", chip)]
    # sensors passes over a chip that has no name.
    events = {name: event for name, event in node.events("hwmon").items() if "hwmon4" not in name}
    ours = [(re.search(r" on (\S+)", event.description)[1], name.split(":")[-1], value)
            for (name, event), value in zip(events.items(), node.levels(*events))]
    assert len(theirs) == 18 and sorted(ours) == sorted(theirs)


@pytest.mark.parametrize("machine, figures", [
    ("procfs-cpufreq", {"cpu0:current": 1219917, "cpu1:current": 1200195, "cpu1:max": 3300000}),
    ("node-exporter-cpufreq", {"cpu1:current": 1699981, "cpu0:min": 800000}),
    ("hwloc-cpufreq-intel-hybrid", {"cpu0:hardware_max": 5000000, "cpu19:hardware_max": 3900000}),
    ("hwloc-cpufreq-arm-gb10", {"cpu0:current": 2808000, "cpu19:hardware_min": 1378000})])
def test_cpufreq(node, machine, figures):
    node.capture(machine)
    assert node.levels(*(f"cpufreq:::{name}" for name in figures)) == list(figures.values())


@pytest.mark.parametrize("machine", ["hwloc-cpufreq-intel-hybrid", "hwloc-cpufreq-arm-gb10"])
def test_cpufreq_agrees_with_cpupower(node, machine):
    node.capture(machine)

    def theirs(option, pattern):
        text = over_tree(node, "cpupower", "-c", "0-19", "frequency-info", option)
        return [int(number) for number in re.findall(pattern, text)]

    def ours(*readings):
        return node.levels(*(f"cpufreq:::cpu{cpu}:{name}"
                             for cpu in range(20) for name in readings))

    assert ours("current") == theirs("-f", r"frequency: (\d+)")
    assert ours("hardware_min", "hardware_max") == theirs("-l", r"\d{6,}")


@pytest.mark.parametrize("machine, figures", [
    ("procfs-infiniband", {"mlx5_0_1:tx:bytes": 11523046035392, "hfi1_0_1:rx:bytes": 1380366808104,
                           "mlx4_0_2:port_rcv_data": 2460436784,
                           "mlx5_0_1_ext:rx_read_requests": 175528982}),
    ("node-exporter-infiniband", {"mlx4_0_2:rx:bytes": 18527668, "mlx4_0_2:port_rcv_data": 0,
                                  "mlx4_0_1_ext:port_unicast_xmit_packets": 61239})])
def test_infiniband(node, machine, figures):
    node.capture(machine)
    assert since_boot(node, [f"infiniband:::{name}" for name in figures],
                      ["sys/class/infiniband/*/ports/*/*counters*/*"]) == list(figures.values())
    if "i40iw0" in os.listdir(node.root / "sys/class/infiniband"):
        with pytest.raises(Refused, match=r"N/A \(no PMA\)"):
            node.start("infiniband:::i40iw0_1:tx:bytes")


def test_net(node):
    node.capture("procfs-net-io")
    assert len(node.events("net")) == 4 * 16
    names = ["eth0:rx:bytes", "eth0:tx:bytes", "eth0:tx:packets", "vethf345468:rx:packets"]
    assert since_boot(node, [f"net:::{name}" for name in names], ["proc/net/dev"]) == \
        [874354587, 563352563, 732147, 8]


def test_io_of_another_process(node):
    node.capture("procfs-net-io")
    path = node.root / "proc/26231/io"
    captured = path.read_text()
    path.write_text(re.sub(r"-?\d+", "0", captured))
    node.start(*node.events("io"), pid=26231)
    path.write_text(captured)
    *counts, negative = node.read()
    assert [count.value for count in counts] == [750339, 818609, 7405, 5245, 1024, 2048]
    assert "holds '-1024'" in negative.cause


def test_lustre_2_10(node):
    node.capture("lustre-exporter")
    figures = {"lustrefs:read_bytes": 4194304, "lustrefs:write_bytes": 93813797294080,
               "lustrefs:writes": 89467810, "lustrefs:getxattr": 85, "lustrefs:mkdir": 0,
               "lustrefs-ffff88105db50000:open": 136, "lustrefs:wasted_readahead": 0,
               "lustrefs-ffff88105db50000/stats_llread": 4194304}
    assert since_boot(node, [f"lustre:::{name}" for name in figures],
                      ["proc/fs/lustre/llite/*/stats"]) == list(figures.values())


def test_lustre_2_14_from_rows_that_were_absent(node):
    node.capture("lustrefs-exporter")
    mount, stats = re.search(r"llite\.(\S+)\.stats=\n(.*)",
                             (node.root / "llite_client.txt").read_text(), re.S).groups()
    path = f"sys/kernel/debug/lustre/llite/{mount}/stats"
    node.write({path: stats.splitlines()[0]})
    node.start("lustre:::ai400x2:open", "lustre:::ai400x2:mkdir", "lustre:::ai400x2:read_bytes")
    node.write({path: stats})
    assert node.values() == [35955554, 17987059, 0]
    node.write({path: stats.splitlines()[0]})
    assert "was reset" in node.read()[0].cause
