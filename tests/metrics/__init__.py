"""Runs metrics_probe, and makes up the machines that it looks at."""
import json
from pathlib import Path
from types import SimpleNamespace

from support import program, run

OK, INVALID, NOT_FOUND, UNAVAILABLE = range(4)
INTEL = "hsw hsw_ep bdw bdw_ep skl skx clx icl icx spr".split()
AMD = "amd64_fam17h_zen1 amd64_fam17h_zen2 amd64_fam19h_zen3 amd64_fam19h_zen4".split()
ARM = "arm_ac53 arm_ac57 arm_n1 arm_v1 arm_v2 arm_a64fx".split()
POWER = ["power9", "power10"]
# What the kernel encodes, not libpfm4.
KERNEL_EVENTS = {"cycles", "instructions", "ref-cycles", "cache-references", "cache-misses",
                 "r02a4", "uncore_imc/cas_count_read/", "uncore_imc/cas_count_write/"}
FIELDS = "formula over_counts derived postfix label description note unit origin".split()


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path.resolve()


def machine(cpu="unknown", family=6, model=0xAD, vendor="GenuineIntel", stepping=1, files=None):
    """The environment of a 2 GHz machine whose PMU libpfm4 calls cpu."""
    cpus = "sys/devices/system/cpu"
    tree = {"proc/cpuinfo": f"processor\t: 0\nvendor_id\t: {vendor}\ncpu family\t: {family}\n"
                            f"model\t\t: {model}\nmodel name\t: 9\nstepping\t: {stepping}\n",
            f"{cpus}/cpu0/cpufreq/cpuinfo_max_freq": "2000000\n",
            f"{cpus}/cpu0/cache/index0/coherency_line_size": "64\n",
            "proc/sys/abi/sve_default_vector_length": "64\n", **(files or {})}
    for name, content in tree.items():
        write(f"machine/{name}", content)
    return {"ERGON_SYSROOT": Path("machine").resolve(), **({"TEST_CPU": cpu} if cpu else {})}


def probe(env, *arguments):
    """The rows that the probe prints, and its messages."""
    done = run(program("metrics_probe"), *arguments, env=env, errors="replace")
    return [line.split("\t") for line in done.stdout.split("\n")[:-1]], done.stderr


def parse(row):
    if int(row[0]) != OK:
        return SimpleNamespace(status=int(row[0]), error=row[1])
    weights = dict(zip(row[10::2], map(int, row[11::2])))
    return SimpleNamespace(status=OK, weights=weights, **dict(zip(FIELDS, row[1:])))


def show(env, name):
    rows, messages = probe(env, "show", name)
    metric = parse(rows[0])
    metric.messages = messages
    return metric


def names(env, which):
    return [row[1] for row in probe(env, "list", which)[0]]


def defined(env):
    """Every metric of this CPU. None may be malformed."""
    every = names(env, "all")
    rows, messages = probe(env, "show", *every)
    metrics = dict(zip(every, map(parse, rows)))
    assert not messages, messages
    errors = [m.error for m in metrics.values() if m.status not in (OK, UNAVAILABLE)]
    assert not errors, errors
    return {name: metric for name, metric in metrics.items() if metric.status == OK}


def value(env, name, counts):
    """The metric after two seconds, or why it has no value."""
    return json.loads(probe(env, "value", name, *(f"{k}={v}" for k, v in counts.items()))[0][0][0])


def encode(metrics, cpu, *encoder):
    """libpfm4's code for each native term. Each must have one."""
    terms = sorted({term for metric in metrics.values() for term in metric.weights} - KERNEL_EVENTS)
    codes = dict(zip(terms, run(*encoder, *terms, env={"LIBPFM_FORCE_PMU": cpu}).stdout.split()))
    assert len(codes) == len(terms) > 10
    unknown = [term for term, code in codes.items() if code == "-"]
    assert not unknown, unknown
    return {term: int(code, 16) for term, code in codes.items()}


def coded(metric, codes, mask):
    """The metric's weights by event code."""
    return {codes[term] & mask: weight for term, weight in metric.weights.items()}
