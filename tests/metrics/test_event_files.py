"""perf-style JSON event files, in Linux's form and in Intel's. The events here are made up."""
import json
import platform
import random

import pytest

from metrics import machine, probe, write

PMUS = "sys/bus/event_source/devices"


def events(env, path, *name):
    """Each definition as "pmu/terms/", and the messages."""
    rows, messages = probe({**env, "ERGON_EVENT_FILES": path}, "json", *name)
    return sorted(f"{row[2] or 'cpu'}/{row[3]}/" for row in rows), messages


def save(path, *entries):
    return write(path, json.dumps(entries, indent=1))


def event(code, name="E", **fields):
    return {"EventName": name, "EventCode": code, **fields}


@pytest.mark.parametrize("entry, expected", [
    (event("0x3C", UMask="0x00", CounterMask="0", MSRIndex="0", Filter="na"), "cpu/event=0x3c/"),
    (event("0xa3", UMask="0x14", CounterMask="20", Invert="1", EdgeDetect=1),
     "cpu/event=0xa3,umask=0x14,cmask=0x14,inv=0x1,edge=0x1/"),
    (event("0x2A, 0x2B", UMask="0x01", MSRIndex="0x1a6,0x1a7", MSRValue="0x3FBFC00001"),
     "cpu/event=0x2a,umask=0x1,offcore_rsp=0x3fbfc00001/"),
    (event("0xcd", MSRIndex="0x3F6", MSRValue="0x80"), "cpu/event=0xcd,ldlat=0x80/"),
    (event("0x00", "INST_RETIRED.ANY", UMask="0x01"), "cpu/event=0xc0/"),
    ({"EventName": "TOPDOWN.SLOTS", "UMask": "0x4"}, "cpu/event=0x0,umask=0x4/"),
    (event("0x35", UMask="0x01", UMaskExt="0x00C816FE", Unit="CHA"),
     "uncore_cha/event=0x35,umask=0xc816fe01/"),
    (event("0x83", UMask="0x04", UMaskExt="0x70010", PortMask="0x1", FCMask="0x07", Unit="IIO"),
     "uncore_iio/event=0x83,umask=0x4,ch_mask=0x1,fc_mask=0x7/"),
    (event("0x35", Unit="CHA", Filter="Filter1", FILTER_VALUE="0x40433"),
     "uncore_cha/event=0x35,config1=0x4043300000000/"),
    (event("0x2", ExtSel="1", Unit="QPI LL", Filter="match=0x5"),
     "uncore_qpi/event=0x102,match=0x5/"),
    (event("0x0", UMask="0x1", Unit="UBOX", Counter="FIXED"), "uncore_ubox/event=0xff/"),
    (event("0x04", UMask="0xff", Unit="L3PMC"), "amd_l3/event=0x4,umask=0xff/"),
    (event("0x1A0", Unit="cpu_atom"), "cpu_atom/event=0x1a0/"),
    (event("0x24", Umask="0x27"), "cpu/event=0x24,umask=0x27/"),
    (event(60), "cpu/event=0x3c/")])
def test_encodings(entry, expected):
    assert events({}, save("e.json", entry), entry["EventName"].lower()) == ([expected], "")


def test_description_and_scale():
    path = save("e.json", event("1", BriefDescription="Reads", ScaleUnit="6.1e-5MiB"),
                {"MetricName": "ipc", "MetricExpr": "a / b"})
    assert probe({"ERGON_EVENT_FILES": path}, "json") == \
        ([["6.1e-05", "E", "", "event=0x1", "Reads", "MiB"]], "")


@pytest.mark.parametrize("entry, cause", [
    (event("0xZZ"), "EventCode is not"), (event("3C"), "EventCode is not"),
    (event("1", UMask=1.5), "UMask is not"), (event("1,000"), "EventCode is not"),
    (event("-1"), "EventCode is not"), ({"EventName": "E"}, "EventCode is missing"),
    (event("1", MSRIndex="0x3e0"), "unknown register"), ({"ArchStdEvent": "E"}, "mapfile.csv"),
    (event("1", Unit="CBO", Filter="CBoFilter1[28:20]"), "no value"),
    (event("0", Unit="IIO", CounterType="FREERUN"), "runs free")])
def test_an_event_that_would_count_wrongly_is_left_out(entry, cause):
    path = save("e.json", entry, event("7", "GOOD"))
    found, messages = events({}, path, "E")
    assert found == [] and "e.json: E: " in messages and cause in messages
    assert events({}, path, "GOOD") == (["cpu/event=0x7/"], "")


def test_bad_files_are_named_and_the_last_good_one_wins():
    write("broken.json", '[\n{"EventName": "E",\n]')
    save("first.json", event("1"))
    write("last.json", json.dumps([event("2")]).encode("utf-8-sig"))
    found, messages = events({}, "first.json:missing.json:last.json:broken.json", "E")
    assert found == ["cpu/event=0x2/"]
    assert "broken.json:3: " in messages and "missing.json: No such file" in messages


@pytest.mark.parametrize("cpu, expected", [
    (dict(model=0x55, stepping=4), 1), (dict(model=0x55, stepping=11), 2), (dict(model=0xAE), 3),
    (dict(vendor="AuthenticAMD", family=25, model=0x21), 4),
    (dict(vendor="AuthenticAMD", family=25, model=0x11), 5), (dict(model=0x5), None)])
def test_linux_mapfile(cpu, expected):
    write("x86/mapfile.csv", """\
Family-model,Version,Filename,EventType
GenuineIntel-6-55-[01234],v1,1,core
GenuineIntel-6-55-[56789ABCDEF],v1,2,core
GenuineIntel-6-(AD|AE),v1,3,core
AuthenticAMD-25-([245][[:xdigit:]]|[[:xdigit:]]),v1,4,core
AuthenticAMD-25-[[:xdigit:]]+,v1,5,core
""".replace("\n", "\r\n"))
    for number in range(1, 6):
        save(f"x86/{number}/pipeline.json", event(number))
        write(f"x86/{number}/metricgroups.json", '{"E": "not events"}')
    for path in ["x86", "x86/mapfile.csv"] + ["."] * (platform.machine() == "x86_64"):
        found, messages = events(machine(**cpu), path)
        assert found == ([f"cpu/event={expected:#x}/"] if expected else [])
        assert not messages if expected else "no row for this CPU, 'GenuineIntel-6-5-1'" in messages


def test_intel_mapfile_of_a_hybrid_cpu():
    write("perfmon/mapfile.csv", """\
Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name
GenuineIntel-6-97,V1,/X/small.json,hybridcore,0x20,0x1,Atom
GenuineIntel-6-97,V1,/X/big.json,hybridcore,0x40,0x1,Core
GenuineIntel-6-97,V1,/X/absent.json,metrics,0x40,0x1,Core
GenuineIntel-6-9A,V1,/X/absent.json,core,,,
""")
    for name, code in (("small", "0x1"), ("big", "0x2")):
        write(f"perfmon/X/{name}.json", json.dumps({"Header": {}, "Events": [event(code)]}))
    assert events(machine(model=0x97), "perfmon", "e") == \
        (["cpu_atom/event=0x1/", "cpu_core/event=0x2/"], "")


def test_arm_standard_events_for_each_kind_of_core():
    write("arm64/mapfile.csv", "# MIDR\n0x00000000410fd030,v1,arm/small,core\n"
                               "0x00000000410fd070,v1,arm/big,core\n")
    save("arm64/common.json", event("0x11", "CPU_CYCLES"), event("0x12", "UNUSED"))
    for core in ("small", "big"):
        save(f"arm64/arm/{core}/a.json", {"ArchStdEvent": "cpu_cycles"})
    midr = "sys/devices/system/cpu/cpu{}/regs/identification/midr_el1"
    env = machine(files={midr.format(0): "0x00000000410fd034\n", f"{PMUS}/a53/cpus": "0-3\n"})
    assert events(env, "arm64") == events(env, "arm64/arm/big") == (["cpu/event=0x11/"], "")
    env = machine(files={midr.format(4): "0x00000000411fd071\n", f"{PMUS}/a57/cpus": "4-5\n"})
    assert events(env, "arm64", "CPU_CYCLES") == (["a53/event=0x11/", "a57/event=0x11/"], "")


@pytest.mark.parametrize("pattern", ["0x004e[[:xdigit:]]{4}", "004e1202"])
def test_power_mapfile(pattern):
    write("powerpc/mapfile.csv", f"(,1,x,core\n{pattern},1,power9,core\n")
    save("powerpc/power9/a.json", event("0x300F4"))
    env = machine(files={"proc/cpuinfo": "cpu\t\t: POWER9\nrevision\t: 2.2 (pvr 004e 1202)\n"})
    found, messages = events(env, "powerpc")
    assert found == ["cpu/event=0x300f4/"] and "mapfile.csv:1: expected" in messages


def test_fields_of_any_type_never_crash():
    rng = random.Random(11)
    keys = "EventCode UMask UMaskExt Unit Filter MSRIndex ScaleUnit Counter ArchStdEvent".split()
    values = [None, True, 1, -1, 2.5, "", "0x", "0x1", "9" * 30, "a=" * 200, [], {}, "é\n"]
    entries = [{"EventName": f"E{n}", **{key: rng.choice(values) for key in rng.sample(keys, 2)}}
               for n in range(2000)]
    found, messages = events({}, save("e.json", 1, None, [], *entries))
    assert len(found) > 100 and messages.count("\n") > 100
