"""Every form of perf name, on made-up machines. Expected codes follow the vendors' manuals."""
import json
import platform
import random

import pytest

from support import ergon, program, run

OK, INVALID, NOT_FOUND, UNAVAILABLE, DENIED = range(5)
INTEL = {"format/event": "config:0-7", "format/umask": "config:8-15", "format/inv": "config:23",
         "format/cmask": "config:24-31", "format/offcore_rsp": "config1:0-63"}
IMC = {"cpumask": "0", "format/event": "config:0-7", "format/umask": "config:8-15",
       "events/cas_count_read": "event=0x04,umask=0x03", "events/cas_count_read.unit": "MiB",
       "events/cas_count_read.scale": "6.103515625e-5", "events/clockticks": "event=0xff"}
SERVER = {
    "cpu": {"type": 4, **INTEL, "events/mem-stores": "event=0xd0,umask=0x82"},
    "uncore_imc_0": {"type": 20, **IMC},
    "uncore_imc_1": {"type": 21, **IMC},
    "uncore_imc_free_running_0": {"type": 22, "cpumask": "0", "format/event": "config:0-7",
                                  "events/clockticks": "event=0xff"},
    "power": {"type": 23, "cpumask": "0", "format/event": "config:0-7",
              "events/energy-pkg": "event=0x02", "events/energy-pkg.unit": "Joules",
              "events/energy-pkg.scale": "2.3283064365386962890625e-10"},
    "amd_df": {"type": 24, "cpumask": "0", "format/event": "config:0-7,32-35,59-60"},
    "hv": {"type": 25, "cpumask": "0", "format/offset": "config:32-63",
           "format/core": "config:16-31", "events/busy": "offset=0x20,core=?"},
}
HYBRID = {
    "cpu_core": {"type": 4, "cpus": "0-7", **INTEL, "events/mem-stores": "event=0xcd,umask=0x2",
                 "events/slots": "event=0x00,umask=0x4"},
    "cpu_atom": {"type": 10, "cpus": "8-15", **INTEL, "events/mem-stores": "event=0xd0,umask=0x6"},
}
x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="libpfm4 has only this CPU family")


@pytest.fixture
def machine(scratch, monkeypatch):
    def build(pmus):
        for pmu, files in pmus.items():
            for name, text in files.items():
                path = scratch / "root/sys/bus/event_source/devices" / pmu / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(f"{text}\n")
        monkeypatch.setenv("ERGON_SYSROOT", str(scratch / "root"))
    return build


def answers(*arguments, **options):
    lines = run(program("counters_encode"), *arguments, **options).stdout.split("\n")[:-1]
    return [(int(line.split("\t")[0]), line.split("\t")[1:]) for line in lines]


def check_codes(expected, **options):
    assert dict(zip(expected, answers(*expected, **options))) == \
        {name: (OK, codes) for name, codes in expected.items()}


def check_refusals(expected, **options):
    for (name, (status, part)), answer in zip(expected.items(), answers(*expected, **options)):
        assert answer[0] == status and part in answer[1][0], (name, answer)


def test_generic_names(machine):
    machine(SERVER)
    check_codes({
        "cycles": ["0:0 u"], "CPU-CYCLES:k": ["0:0 k"], "instructions:uk": ["0:0x1 uk"],
        "perf::PERF_COUNT_HW_BRANCH_MISSES:u=1:k=1": ["0:0x5 uk"], "cycles:pp": ["0:0 u"],
        "perf_event:::ref-cycles:cpu=3": ["0:0x9 u cpu3"], "cs": ["1:0x3 uk"],
        "L1-dcache-load-misses": ["3:0x10000 u"], "llc-stores": ["3:0x102 u"],
        "perf::PERF_COUNT_HW_CACHE_DTLB:WRITE:MISS": ["3:0x10103 u"],
        "r01c2": ["4:0x1c2 u"], "r0x1c2:k": ["4:0x1c2 k"],
        "mem:0x1000": ["5:0:0x1000:0x4 bp3 u"], "mem:0x1000/8:w:k": ["5:0:0x1000:0x8 bp2 k"],
    })
    check_refusals({
        "instrucions": (NOT_FOUND, "did you mean 'instructions'?"),
        "cylces:u": (NOT_FOUND, "did you mean 'cycles'?"),
        "perf:::page_faults": (NOT_FOUND, "did you mean 'page-faults'?"),
        "perf::cylces": (NOT_FOUND, "did you mean 'cycles'?"),
        "pref_event:::cycles": (NOT_FOUND, "did you mean 'perf_event'?"),
        "cycles:z": (INVALID, "not a modifier"), "cycles:u=0": (INVALID, "always read 0"),
        "mem:here": (INVALID, "mem:0xADDRESS"), "": (INVALID, "empty"),
        "x" * 256: (INVALID, "longer than 255"), "r12345678901234567": (NOT_FOUND, "no event"),
    })


def test_sysfs_terms(machine):
    machine(SERVER)
    both = ["20:0x304 ukh", "21:0x304 ukh"]
    check_codes({
        "cpu/event=0x3c/": ["4:0x3c u"],
        "cpu/event=0xa3, umask=4,cmask=4,inv,name=x/uk": ["4:0x48004a3 uk"],
        "cpu/event=0xb7,umask=1,offcore_rsp=0x10003c0091/": ["4:0x1b7:0x10003c0091:0 u"],
        "cpu/config=0x1234/": ["4:0x1234 u"], "cpu/r1c2/": ["4:0x1c2 u"], "cpu/cycles/": ["0:0 u"],
        "cpu/mem-stores,umask=1/": ["4:0x1d0 u"], "MEM-STORES:k": ["4:0x82d0 k"],
        "uncore_imc/cas_count_read/": both, "imc/event=4,umask=3/": both, "cas_count_read": both,
        "uncore_imc_1/cas_count_read/": both[1:],
        "uncore_imc_*0/event=1/": ["20:0x1 ukh", "22:0x1 ukh"],
        "amd_df/event=0x1fc7/": ["24:0x800000f000000c7 ukh"],
        "hv/busy,core=3/": ["25:0x2000030000 ukh"],
    })
    check_refusals({
        "cpu/event=0x100/": (INVALID, "does not fit its 8 bits"),
        "cpu/event=ten/": (INVALID, "not a number"), "cpu/event=-1/": (INVALID, "not a number"),
        "cpu/unask=1/": (NOT_FOUND, "did you mean 'umask'?"), "cpu/event=1": (INVALID, "form"),
        "pwoer/energy-pkg/": (NOT_FOUND, "did you mean 'power'?"),
        "uncore_cha/event=1/": (UNAVAILABLE, "no PMU 'uncore_cha'"),
        "clockticks": (INVALID, "several PMUs"), "hv/busy/": (INVALID, "term 'core'"),
    })


def test_hybrid_cpu_opens_on_each_kind(machine):
    machine(HYBRID)
    check_codes({
        "instructions": ["0:0x400000001 u", "0:0xa00000001 u"],
        "LLC-loads": ["3:0x400000002 u", "3:0xa00000002 u"], "r3c": ["4:0x3c u", "10:0x3c u"],
        "cpu/event=0xc0/": ["4:0xc0 u", "10:0xc0 u"], "cpu_atom/cycles/": ["0:0xa00000000 u"],
        "mem-stores": ["4:0x2cd u", "10:0x6d0 u"], "slots": ["4:0x400 u"], "faults": ["1:0x2 u"],
    })


def test_arm_kinds_of_core_get_architectural_codes(machine):
    machine({"armv8_cortex_a53": {"type": 8, "cpus": "0-3"},
             "armv8_cortex_a72": {"type": 9, "cpus": "4-5"}})
    check_codes({"cycles": ["8:0x11 u", "9:0x11 u"], "instructions": ["8:0x8 u", "9:0x8 u"],
                 "armv8_cortex_a72/branch-misses/": ["9:0x10 u"]})


@x86
def test_libpfm_names(machine):
    machine(SERVER)
    skylake = {"env": {"LIBPFM_FORCE_PMU": "skx"}}
    check_codes({
        "L1D:REPLACEMENT": ["4:0x151 u"], "skx::l1d.replacement:k": ["4:0x151 kh"],
        "L1D:REPLACEMENT:u=1:k=1": ["4:0x151 ukh"], "UOPS_ISSUED:ANY:c=1:i=1": ["4:0x180010e u"],
        "L1D:REPLACEMENT:cpu=1": ["4:0x151 u cpu1"],
    }, **skylake)
    check_refusals({
        "L1D:REPLACEMNT": (INVALID, "did you mean 'REPLACEMENT'?"),
        "UOPS_ISUED:ANY": (NOT_FOUND, "did you mean 'UOPS_ISSUED'?"),
        "CYCLE_ACTIVITY": (INVALID, "needs a unit mask"),
        "L1D:REPLACEMENT:c=999": (INVALID, "range"),
        "hsw::L1D": (UNAVAILABLE, "does not have"),
    }, **skylake)


@x86
@pytest.mark.parametrize("cpu, expected", [
    ("icx", {"TOPDOWN:BACKEND_BOUND_SLOTS": "0x2a4 u", "topdown.br_mispredict_slots": "0x8a4 u",
             "MEM_LOAD_MISC_RETIRED:UC": "0x4d4 u", "INST_RETIRED:ANY": "0xc0 u"}),
    ("spr", {"TOPDOWN:BACKEND_BOUND_SLOTS:c=2:k": "0x20002a4 kh", "TOPDOWN:SLOTS": "0x400 u",
             "TOPDOWN:BAD_SPEC_SLOTS": "0x4a4 u", "spr::TOPDOWN:MEMORY_BOUND_SLOTS": "0x10a4 u",
             "CPU_CLK_UNHALTED:THREAD": "0x3c u", "CPU_CLK_UNHALTED:REF_TSC": "0x300 u",
             "ARITH:IDIV_ACTIVE": "0x10008b0 u", "UOPS_RETIRED:MS": "0x4c2:0x8:0 u",
             "INT_MISC:UNKNOWN_BRANCH_CYCLES": "0x40ad:0x7:0 u"}),
    ("glm", {"CPU_CLK_UNHALTED": "0x3c u", "CPU_CLK_UNHALTED:REF": "0x13c u"}),
])
def test_events_that_libpfm_encodes_wrongly(machine, cpu, expected):
    machine(SERVER)
    check_codes({name: [f"4:{code}"] for name, code in expected.items()},
                env={"LIBPFM_FORCE_PMU": cpu})


@x86
def test_the_cpus_own_events_are_listed_without_a_prefix(machine):
    machine(SERVER)
    done = ergon("events", "--all", "--json", "*L1D:REPL*", env={"LIBPFM_FORCE_PMU": "skx"})
    assert [event["name"] for event in json.loads(done.stdout)["events"]] == ["L1D:REPLACEMENT"]


def test_tracepoints(machine, scratch):
    machine(SERVER)
    check_refusals({"sched:sched_switch": (UNAVAILABLE, "mount -t tracefs")})
    folder = scratch / "root/sys/kernel/tracing/events/sched/sched_switch"
    folder.mkdir(parents=True)
    (folder / "id").write_text("316\n")
    check_codes({"sched:sched_switch": ["2:0x13c uk"]})
    check_refusals({"sched:sched_swich": (NOT_FOUND, "did you mean 'sched:sched_switch'?")})
    listed = json.loads(ergon("events", "--all", "--json", "sched:*").stdout)["events"]
    assert [event["name"] for event in listed] == ["sched:sched_switch"]


def test_no_name_crashes(machine):
    machine({**SERVER, "odd": {"type": 30, "format/a": "config9:0", "format/b": "config:70-99",
                               "format/c": "", "events/loop": "loop", "events/empty": ""}})
    pieces = ["cpu", "odd", "imc", "/", "/", ":", "::", ":::", ",", "=", "0x", "f", "9" * 20, "*",
              "a", "b", "c", "loop", "empty", "mem:", "r", "u", "perf", "cycles", "..",
              "%s", "?", " "]
    generator = random.Random(3)
    names = ["".join(generator.choices(pieces, k=generator.randint(1, 7))) for _ in range(150)]
    names += [f"odd/{term}/" for term in ("a=1", "b=1", "c=1", "loop", "empty")]
    results = answers(*names)
    assert len(results) == len(names) and all(details for _, details in results)
    assert OK not in [status for status, _ in results[-5:]]


# These PMUs have the software type, so that they really open: event 2 is page faults.
FAULTS = {"type": 1, "format/event": "config:0-7", "events/touch": "event=2"}


def counted(name):
    (status, details), = answers("--count", name)
    if status == DENIED:
        pytest.skip(details[0])
    assert status == OK, details
    return int(details[0]), float(details[1])


def test_kinds_of_core_are_summed(machine):
    machine({"big": {**FAULTS, "cpus": "0"}, "little": {**FAULTS, "cpus": "1"}})
    assert counted("big/touch/") == (0, pytest.approx(1000, abs=5))
    assert counted("touch") == (0, pytest.approx(2000, abs=10))


def test_uncore_boxes_are_summed_and_scaled(machine):
    box = {**FAULTS, "cpumask": open("/sys/devices/system/cpu/online").read().strip(),
           "events/touch.scale": "1e3", "events/touch.unit": "Joules"}
    machine({"uncore_box_0": box, "uncore_box_1": box})
    quality, value = counted("box/touch/")
    assert quality == 0 and value >= 2e6 and value % 1000 == 0
    event, = json.loads(ergon("events", "--json", "touch/").stdout)["events"]
    assert (event["name"], event["source"], event["scope"], event["unit"], event["type"]) == \
        ("uncore_box/touch/", "perf_event_uncore", "node", "J", "real")
