"""The installed definitions. test_long_foreign_presets.py encodes those of other architectures."""
import platform
import random
import re
from pathlib import Path

import pytest

from metrics import (AMD, ARM, INTEL, POWER, UNAVAILABLE, coded, defined, encode, machine, names,
                     probe, show, value)
from support import SOURCE, program

x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="libpfm4 here has no x86 tables")
EVENT_BITS = 0xF_FF84_FFFF  # event, mask, edge, invert and threshold
TOPDOWN = ["retiring", "bad_speculation", "frontend_bound", "backend_bound"]


def forced(cpu):
    metrics = defined({**machine(None), "LIBPFM_FORCE_PMU": cpu})
    return metrics, encode(metrics, cpu, program("pfm_encode"))


def test_presets_have_papis_names_in_papis_order():
    headers = list(Path("/usr/include").glob("**/papiStdEventDefs.h"))
    if not headers:
        pytest.skip("libpapi-dev is not installed")
    theirs = re.findall(r"^\s*(PAPI_\w+)_idx\b", headers[0].read_text(), re.M)
    assert names(machine(), "all")[:108] == theirs[:108]


def test_every_cpu_in_the_files_is_tested():
    text = "".join(path.read_text() for path in (SOURCE / "data/metrics").glob("*.metrics"))
    cpus = set(" ".join(re.findall(r"^\[(.*)\]", text, re.M)).split())
    assert cpus == {"any", "other", "amd64_fam17h", *INTEL, *AMD, *ARM, *POWER}


@pytest.mark.parametrize("cpu", INTEL + AMD + ARM + POWER + ["unknown"])
def test_definitions_compile_and_groups_have_figures(cpu):
    env = machine(cpu)
    metrics, every = defined(env), names(env, "all")
    presets = [metric for name, metric in metrics.items() if name.startswith("PAPI_")]
    assert len(presets) >= (15 if cpu == "unknown" else 28)
    assert all(any(preset.weights.values()) and len(preset.weights) <= 5 for preset in presets)
    assert not [name for name in every[110:] if name.startswith("PAPI_")]
    assert all(metric.description for metric in metrics.values())
    assert sorted(names(env, "groups")) == ["branch", "cache", "flops", "memory", "topdown"]
    for group in names(env, "groups"):
        members = probe(env, "group", group)[0][0][0].split(", ")
        assert set(members) <= set(every)
        assert set(members) & set(metrics)
        if group not in ("flops", "topdown"):
            assert set(members) <= set(metrics)


@x86
@pytest.mark.parametrize("cpu", INTEL)
def test_intel_encodings(cpu):
    metrics, codes = forced(cpu)
    assert [term for term, code in codes.items() if not code & 0xFF] == []
    skylake_or_older = INTEL.index(cpu) <= INTEL.index("clx")
    expected = {"PAPI_L1_DCM": {0x0151: 1}, "PAPI_L2_TCM": {0x2724: 1}, "PAPI_LD_INS": {0x81D0: 1},
                "PAPI_TLB_IM": {0x0E11 if cpu == "spr" else 0x0E85: 1},
                "PAPI_BR_CN": {0x01C4 if skylake_or_older else 0x11C4: 1},
                "PAPI_STL_ICY": {0x018001AE if cpu == "spr" else 0x0180010E: 1}}
    assert {name: coded(metrics[name], codes, EVENT_BITS) for name in expected} == expected


@x86
@pytest.mark.parametrize("cpu", INTEL[2:])
def test_intel_flops_weigh_each_width_by_its_elements(cpu):
    metrics, codes = forced(cpu)
    kinds = 6 if cpu in ("bdw", "bdw_ep", "skl") else 8
    expected = {"PAPI_FP_OPS": [1, 1, 2, 4, 4, 8, 8, 16], "PAPI_DP_OPS": [1, 0, 2, 0, 4, 0, 8, 0],
                "PAPI_SP_OPS": [0, 1, 0, 4, 0, 8, 0, 16], "PAPI_FP_INS": [1] * 8,
                "PAPI_VEC_DP": [0, 0, 1, 0, 1, 0, 1, 0], "PAPI_VEC_SP": [0, 0, 0, 1, 0, 1, 0, 1],
                "PAPI_VEC_INS": [0, 0] + [1] * 6}
    for name, elements in expected.items():
        weights = coded(metrics[name], codes, EVENT_BITS)
        assert {code & 0xFF for code in weights} == {0xC7}
        assert [sum(weight for code, weight in weights.items() if code >> 8 + bit & 1)
                for bit in range(8)] == elements[:kinds] + [0] * (8 - kinds), name


@x86
@pytest.mark.parametrize("cpu", AMD)
def test_amd_encodings(cpu):
    metrics, codes = forced(cpu)
    flops = {"1": {0x0F03: 1, 0xF003: 1}, "4": {0x1F03: 1}}.get(cpu[-1], {0x0F03: 1})
    expected = {"PAPI_FP_OPS": flops, "PAPI_L1_DCM": {0xE860: 1}, "PAPI_L2_TCM": {0x0964: 1},
                "PAPI_TLB_DM": {0xF045: 1}, "PAPI_BR_TKN": {0xD1: 1, 0xC2: -1, 0xC4: 1},
                "PAPI_BR_MSP": {0xC3 if cpu[-1] == "1" else 0x1_0000_00C7: 1}}
    assert {name: coded(metrics[name], codes, EVENT_BITS) for name in expected} == expected


@x86
@pytest.mark.parametrize("cpu", INTEL + AMD + ["snb"])
def test_the_engine_knows_every_term(cpu):
    pmus = "sys/bus/event_source/devices"
    env = {"LIBPFM_FORCE_PMU": cpu, **machine(None, files={
        f"{pmus}/cpu/type": "4\n", f"{pmus}/uncore_imc_0/type": "12\n",
        f"{pmus}/uncore_imc_0/cpumask": "0\n", f"{pmus}/uncore_imc_0/format/event": "config:0-7\n",
        f"{pmus}/uncore_imc_0/events/cas_count_read": "event=4\n",
        f"{pmus}/uncore_imc_0/events/cas_count_write": "event=5\n"})}
    metrics = list(defined(env))
    assert probe(env, "resolve", *metrics)[0] == [["", name] for name in metrics]


@pytest.mark.parametrize("smt, slots", [(0, 4000), (1, 3000)])
def test_skylake_shares_its_slots_with_a_running_sibling(smt, slots):
    env = machine("skx", files={"sys/devices/system/cpu/smt/active": f"{smt}\n"})
    counts = {"cycles": 1000, "UOPS_RETIRED:RETIRE_SLOTS": 1200, "UOPS_ISSUED:ANY": 1500,
              "IDQ_UOPS_NOT_DELIVERED:CORE": 600, "INT_MISC:RECOVERY_CYCLES": 50,
              "CPU_CLK_THREAD_UNHALTED:ONE_THREAD_ACTIVE": 5,
              "CPU_CLK_THREAD_UNHALTED:REF_XCLK": 10}
    shares = [100 * 1200 / slots, 100 * 300 / slots + 5, 100 * 600 / slots]
    assert [value(env, name, counts) for name in TOPDOWN] == \
        pytest.approx(shares + [100 - sum(shares)])


@pytest.mark.parametrize("cpu", ["arm_v1", "arm_v2"])
def test_neoverse_shares_add_up(cpu):
    rng = random.Random(1)
    front, back = rng.randint(1000, 3000), rng.randint(1000, 3000)
    counts = {"cycles": 1000, "STALL_SLOT": front + back, "STALL_SLOT_FRONTEND": front,
              "STALL_SLOT_BACKEND": back, "OP_SPEC": 2000, "OP_RETIRED": 1700, "BR_MIS_PRED": 9}
    assert sum(value(machine(cpu), name, counts) for name in TOPDOWN) == pytest.approx(100)


def test_sve_operations_scale_with_the_vector_length():
    counts = {"FP_FIXED_OPS_SPEC": 10**9, "FP_SCALE_OPS_SPEC": 10**9}
    assert value(machine("arm_a64fx"), "gflops", counts) == 2.5
    shorter = machine("arm_v1", files={"proc/sys/abi/sve_default_vector_length": "32\n"})
    assert value(shorter, "PAPI_FP_OPS", counts) == 3 * 10**9


def test_what_a_cpu_cannot_count_says_why():
    metric = show(machine("hsw"), "gflops")
    assert metric.status == UNAVAILABLE and "Haswell has no events" in metric.error
    metric = show(machine("skx"), "papi_tlb_sd")
    assert metric.status == UNAVAILABLE and "ERGON_METRICS" in metric.error


def test_other_cpus_use_the_kernels_events():
    assert show(machine("snb"), "PAPI_BR_INS").formula == "branches"
    assert show(machine("skx"), "PAPI_BR_INS").formula == "BR_INST_RETIRED:ALL_BRANCHES"


def test_a_hybrid_cpu_uses_no_table_of_one_kind_of_core():
    pmus = "sys/bus/event_source/devices"
    env = machine("arm_ac53", files={f"{pmus}/armv8_cortex_a53/cpus": "0-3\n"})
    assert show(env, "PAPI_LD_INS").formula == "LD_RETIRED"
    env = machine("arm_ac53", files={f"{pmus}/armv8_cortex_a57/cpus": "4-5\n"})
    assert show(env, "PAPI_BR_INS").formula == "branches"
    assert "this hybrid CPU" in show(env, "PAPI_LD_INS").error
