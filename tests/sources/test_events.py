"""Each source's events on made-up trees, and what happens when their files go wrong."""
import os
import re
import shutil
import time

import pytest

from nodes import Refused, without_privileges
from support import BUILD, SANITIZED, program, run

PORT = "sys/class/infiniband/mlx5_0/ports/1"
SOURCES = ("energy rapl powercap cray_pm coretemp cpufreq net infiniband cxi aries io lustre "
           "memory stealtime micpower").split()


@pytest.mark.parametrize("source", SOURCES)
def test_a_source_that_is_off_says_why(node, source):
    with pytest.raises(Refused, match=r"\b(no|not)\b.{10}"):
        node.start(f"{source}:::anything")
    assert node.events(source) == {}


@pytest.mark.parametrize("damage, cause, heals", [
    (lambda path: path.unlink(), "is gone", True),
    (lambda path: (path.rename(path.with_name("moved")), time.sleep(0.12)), "is gone", True),
    (lambda path: (path.write_text(""), os.utime(path, (0, 0))), "is empty", True),
    (lambda path: path.write_text("N/A (no PMA)\n"), "holds 'N/A (no PMA)'", True),
    (lambda path: path.write_bytes(b"\x1b[2J\xff\n"), r"holds '\x1b[2J\xff'", True),
    (lambda path: path.write_text("-4\n"), "holds '-4'", True),
    (lambda path: path.write_text("9" * 30 + "\n"), "holds '999", True),
    (lambda path: path.write_text("9" * 5000), "too large", True),
    (lambda path: path.write_text("3\n"), "was reset", False),
], ids="vanishes moves empty N/A binary negative overflows huge resets".split())
def test_a_bad_file_marks_its_value_and_no_other(node, damage, cause, heals):
    node.write({"port_rcv_packets": 100, "port_xmit_packets": 100}, f"{PORT}/counters")
    node.start("infiniband:::mlx5_0_1:port_rcv_packets", "infiniband:::mlx5_0_1:port_xmit_packets")
    damage(node.root / PORT / "counters/port_rcv_packets")
    node.write({"port_xmit_packets": 107}, f"{PORT}/counters")
    bad, good = node.read()
    assert bad.quality == "unavailable" and cause in bad.cause and "port_rcv_packets" in bad.cause
    assert good == (7, "measured", "")
    node.write({"port_rcv_packets": 105}, f"{PORT}/counters")
    assert node.read()[0][:2] == ((5, "measured") if heals else (0, "unavailable"))
    node.do("stop")
    node.do("start")
    node.write({"port_rcv_packets": 106}, f"{PORT}/counters")
    assert node.values() == [1, 0]


def test_reads_neither_open_nor_allocate(node):
    if SANITIZED or not shutil.which("strace") or run("strace", "true", status=None).returncode:
        pytest.skip("needs a working strace, and no sanitizer")
    script = "new 0\nadd net:::lo:rx:bytes\nadd net:::lo:tx:bytes\nadd memory:::free\nstart\n"
    run("strace", "-o", "calls", program("source_driver"), input=script + "read\n" * 50)
    with open("calls") as file:
        calls = re.findall(r"^\w+", file.read(), re.M)
    last_answers = [index for index, call in enumerate(calls) if call == "write"][-50:]
    reads = [call for call in calls[last_answers[0]:last_answers[-1]] if call != "write"]
    assert set(reads) == {"pread64"}
    if os.path.exists("/proc/net/dev") and len(open("/proc/net/dev").read()) < 2048:
        assert len(reads) in (49 * 2, 49 * 3)  # /proc/meminfo may be long enough to take two


def test_infiniband_words_saturation_and_names(node):
    files = {"counters/port_xmit_data": 2**32 - 11, "counters/link_downed": 254,
             "hw_counters/out_of_buffer": 250, "hw_counters/lifespan": 10}
    node.write(files, PORT)
    events = node.events("infiniband")
    assert {name.split(":::")[1]: event.unit for name, event in events.items()} == {
        "mlx5_0_1:tx:bytes": "bytes", "mlx5_0_1:port_xmit_data": "4-byte words",
        "mlx5_0_1:link_downed": "", "mlx5_0_1_ext:out_of_buffer": ""}
    node.start(*events, "mlx5_0_1_ext:port_xmit_data")
    node.write({"counters/port_xmit_data": 2**32 + 9, "hw_counters/out_of_buffer": 255}, PORT)
    assert node.values() == [80, 0, 20, 5, 20]
    node.write({"counters/link_downed": 255}, PORT)
    assert "8-bit" in node.read()[1].cause and "saturated" in node.read()[1].cause


def test_interfaces_come_and_go_in_a_long_table(node):
    def table(interfaces, count):
        rows = (f"{name:>6}:{count} " + " ".join(str(count * i) for i in range(2, 17))
                for name in interfaces)
        node.write({"proc/net/dev": "Inter-| Receive\n face |bytes\n" + "\n".join(rows)})

    many = [f"veth{number}" for number in range(2000)]
    table([*many, "eth0", "eth0.7"], 10**9)
    node.start("net:::eth0:rx:bytes", "net:::eth0:tx:compressed", "net:::veth3:tx:bytes")
    table(["new", "eth0.7", *many[4:], "eth0"], 10**9 + 2)
    received, compressed, gone = node.read()
    assert (received.value, compressed.value) == (2, 32)
    assert "no value for 'veth3:'" in gone.cause


def test_a_misspelt_name_gets_a_suggestion(node):
    node.write({"proc/net/dev": "a\nb\n lo: " + "0 " * 16})
    with pytest.raises(Refused, match="did you mean 'net:::lo:rx:bytes'"):
        node.start("net:::lo:rx:byte")


def test_slingshot(node):
    telemetry = "sys/class/cxi/cxi0/device/telemetry"
    node.write({"hni_sts_rx_ok_octets": "1000@1700000000.5", "hni_sts_tx_ok_octets": "0@1.0",
                "cq_sts_credits_in_use_lpe_cmd_credits": "9@1.0"}, telemetry)
    node.start("cxi:::cxi0:rx:bytes", "slingshot:::cxi0:hni_sts_rx_ok_octets",
               "cxi:::cxi0:cq_sts_credits_in_use_lpe_cmd_credits")
    node.write({"hni_sts_rx_ok_octets": "5096@1700000001.5",
                "cq_sts_credits_in_use_lpe_cmd_credits": "4@2.0"}, telemetry)
    assert node.values() == [4096, 4096, 4]


def test_gemini_and_aries(node):
    def sets(time, traffic):
        node.write({"links/metrics": f"timestamp {time} ms\ntraffic:1{time} 1 bytes\n"
                                     f"traffic:1 {traffic} bytes\nsendlinkstatus:X+ 24 lanes",
                    "nic/metrics": f"timestamp {time} ms\ntotalinput {2 * traffic} bytes"},
                   "sys/devices/virtual/gni/gpcdr0/metricsets")

    sets(0, 100)
    assert len(node.events("aries")) == 4
    assert node.events("aries")["aries:::nic:totalinput"][:3] == ("bytes", "node", False)
    node.start("aries:::links:traffic:1", "gemini:::links:sendlinkstatus:X+",
               "aries:::nic:totalinput")
    sets(1, 164)
    assert node.values() == [64, 24, 128]


def test_cray_levels(node):
    node.write({"power": "640 W 1700000000 us", "accel0_power_cap": "0 W", "cpu0_temp": "41 C",
                "energy": "9 J", "freshness": 1, "raw_scan_hz": 10}, "sys/cray/pm_counters")
    assert {name: event.unit for name, event in node.events("cray_pm").items()} == {
        "cray_pm:::power": "W", "cray_pm:::accel0_power_cap": "W",
        "cray_pm:::cpu0_temp": "degrees C", "cray_pm:::energy": "J"}
    assert node.levels("cray_pm:::power", "pm_counters:::cpu0_temp") == [640, 41]


def test_powercap_constraints_go_by_name(node):
    node.zone("intel-rapl:0", "psys")
    node.zone("intel-rapl:1", "package-0")
    node.write({"constraint_0_name": "short_term", "constraint_0_power_limit_uw": 2,
                "constraint_1_name": "long_term", "constraint_1_power_limit_uw": 1},
               "sys/class/powercap/intel-rapl:1")
    assert node.levels("powercap:::POWER_LIMIT_A_UW:ZONE0", "POWER_LIMIT_B_UW:ZONE0") == [1, 2]
    assert "powercap:::ENERGY_UJ:PSYS" in node.events("powercap")


def test_steal_time_and_memory(node):
    def stat(steal):
        node.write({"proc/stat": f"cpu  1 2 3 4 5 6 7 {3 * steal} 9 9\n"
                                 f"cpu0 1 2 3 4 5 6 7 {steal} 9 9\n"
                                 f"cpu2 1 2 3 4 5 6 7 {2 * steal} 9 9\nintr " + "0 " * 3000})

    stat(5)
    node.write({"proc/meminfo": "MemTotal:  1000 kB\nMemFree:  100 kB\nMemAvailable:  700 kB"})
    assert list(node.events("stealtime")) == [f"stealtime:::{n}" for n in ("TOTAL", "CPU1", "CPU3")]
    node.start(*node.events("stealtime"), "memory:::used", "memory:::free")
    stat(6)
    tick = 10**6 // os.sysconf("SC_CLK_TCK")
    assert node.values() == [3 * tick, tick, 2 * tick, 300 * 1024, 100 * 1024]


def test_lustre_mounted_twice_and_behind_debugfs(node):
    node.command = without_privileges() + node.command
    for mount in ("home-ffff1", "home-ffff2", "home-old-ffff3"):
        node.write({f"sys/kernel/debug/lustre/llite/{mount}/stats": "snapshot_time 1.5 secs.nsecs",
                    f"sys/fs/lustre/llite/{mount}/uuid": "x"})
    assert node.levels("lustre:::home-ffff2:open", "lustre:::home-old:open") == [0, 0]
    with pytest.raises(Refused, match="could mean 2 events"):
        node.start("lustre:::home:open")
    node.write({"sys/kernel/debug/lustre/llite/home-ffff1/stats": "N/A"})
    with pytest.raises(Refused, match="N/A"):
        node.start("lustre:::home-ffff1:open")
    (node.root / "sys/kernel/debug").chmod(0)
    with pytest.raises(Refused, match="debugfs.*sudo mount"):
        node.do("probe lustre")
    (node.root / "sys/kernel/debug").chmod(0o755)


def test_all_sixteen_readings_of_a_xeon_phi(node):
    node.write({"sys/class/micras/power": "1\n2\n3\n4\n5\n6\n7\n8 9 10\n11 12 13\n14 15 16"})
    names = "tot0 tot1 pcie inst imax c2x3 c2x4".split() + [
        f"{rail}:{what}" for rail in ("vccp", "vddg", "vddq") for what in ("pwr", "cur", "volt")]
    assert node.levels(*(f"micpower:::{name}" for name in names)) == list(range(1, 17))


@pytest.fixture
def retired(node):
    node.command = [program("source_driver_retired")]
    node.env["LD_LIBRARY_PATH"] = str(BUILD / "tests/mpss")
    return node


def test_micaccess(retired, scratch):
    events = list(retired.events("host_micpower"))
    assert [name.split(":")[-1] for name in events[:10]] == \
        "tot0 tot1 pcie inst imax c2x3 c2x4 vccp vddg vddq".split()
    assert retired.levels(*events) == [10**8 * card + i for card in (1, 2) for i in range(10)]
    (scratch / "MicGetPowerUsage").touch()
    assert [reading.cause for reading in retired.read()] == [""] * 10 + ["card lost"] * 10


def test_xeon_phi_cards_join_their_hosts_total(retired):
    retired.zone("intel-rapl:0", "package-0")
    retired.open_meter()
    retired.use("intel-rapl:0", 50)
    domains = retired.poll()
    assert domains["total"].state == "estimated"
    assert domains["total"].joules == pytest.approx(50 + 3 * domains["mic0"].joules, rel=0.2)
    assert [name for name in domains if domains[name].counted] == ["package-0", "mic0", "mic1"]


@pytest.mark.parametrize("fault, cause", [("MicInitAPI", "no driver.*mpss start"),
                                          ("MicInitAdapter", "card 0 does not open: card lost"),
                                          (None, "libscif.so.*LD_LIBRARY_PATH")])
def test_micaccess_faults(retired, scratch, fault, cause):
    if fault:
        (scratch / fault).touch()
    else:
        del retired.env["LD_LIBRARY_PATH"]
    with pytest.raises(Refused, match=cause):
        retired.start("host_micpower:::mic0:tot0")


def test_emon(retired, scratch):
    names = [f"EMON:::DOMAIN{number}" for number in (1, 2, 3, 4, 6, 8, 7)]
    watts = [240, 448, 352, 360, 1216, 1840, 1728]
    assert retired.levels(*names, "EMON:::EMON_DOMAIN_ALL") == [*watts, sum(watts)]
    retired.open_meter()
    assert retired.poll()["board/dram"].state == "estimated"
    assert "only parts" in retired.why_no_total()
    (scratch / "emon-old-fpga").touch()
    assert [reading.quality for reading in retired.read()].index("unavailable") == 6
    (scratch / "emon-fails").touch()
    assert {reading.quality for reading in retired.read()} == {"unavailable"}


def test_emon_admits_one_user(retired, scratch):
    (scratch / "emon-taken").touch()
    with pytest.raises(Refused, match="only one thread"):
        retired.start("EMON:::DOMAIN1")
