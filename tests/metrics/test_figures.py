"""Groups and figures, from `ergon run` to `ergon report`, over software events."""
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from metrics import machine, write
from support import ergon, program, report

METRICS = """\
twice = 2 * page-faults
fault_rate = twice / 2 / seconds
    unit: 1/s
per_ms = page-faults / (task-clock / 1e6)
never = page-faults / emulation-faults
unavailable absent = this is a test
group inner = fault_rate, per_ms
group mine = inner, never, absent, fault_rate
group loop = loop
typo = 1 / page-fault
broken = (
"""


def measure(events, *command, env=None):
    env = {"ERGON_METRICS": write("my.metrics", METRICS), **(env or {})}
    done = ergon("run", "-o", "r", "-e", events, "--", *command, env=env)
    Path("my.metrics").unlink()  # a result needs no definitions to be read
    result = report("r")
    if "mine" in events and "page-faults" not in result["processes"][0]["events"]:
        pytest.skip(f"software events cannot be counted: {result['unavailable']}")
    return result, done.stderr


def figures(owner):
    return {figure["name"]: figure for figure in owner["figures"]}


def edit(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


def node_file():
    return next(Path("r").glob("*.sqlite"))


def test_figures_of_each_process_and_region():
    result, summary = measure("mine", program("faulting"))
    (process,), (node,) = result["processes"], result["nodes"]
    regions = {region["path"][0]: region for region in process["regions"]}
    assert list(process["events"]) == ["twice", "page-faults", "task-clock", "emulation-faults"]
    for owner, seconds, faults in [(process, process["wall_s"], 4500),
                                   (regions["few"], regions["few"]["time_s"], 500),
                                   (regions["many"], regions["many"]["time_s"], 4000)]:
        events, found = owner["events"], figures(owner)
        assert events["twice"] == 2 * events["page-faults"] >= 2 * faults
        assert list(found) == ["fault_rate", "per_ms", "never"]
        assert found["fault_rate"] == {"name": "fault_rate", "unit": "1/s", "quality": "measured",
                                       "value": pytest.approx(events["page-faults"] / seconds)}
        assert found["per_ms"]["value"] == \
            pytest.approx(1e6 * events["page-faults"] / events["task-clock"])
        assert found["never"]["value"] is None and "by zero" in found["never"]["reason"]
    assert figures(node)["per_ms"] == figures(process)["per_ms"]
    gaps = {gap["name"]: gap["reason"] for gap in result["unavailable"]}
    assert "this is a test" in gaps["absent"]

    text = ergon("report", "r").stdout
    rates = [float(rate.replace(",", "")) for rate in re.findall(r"fault_rate +(\S+) 1/s", text)]
    assert rates == pytest.approx([figures(owner)["fault_rate"]["value"] for owner in
                                   (process, regions["few"], regions["many"])], rel=1e-3)
    assert text.count("1/s per thread") == 2
    assert re.search(r"never +unavailable \(its formula divides by zero\)", summary)
    assert summary.count("my.metrics:11: broken") == 1


def test_the_text_has_a_line_for_each_process():
    result, _ = measure("mine", "sh", "-c", f"{program('faulting')}; true")
    assert len(re.findall(r"fault_rate \S+ 1/s, per_ms \S+\n", ergon("report", "r").stdout)) == \
        len(result["processes"]) == 2


@pytest.mark.parametrize("change, quality", [
    ("UPDATE events SET quality = 'estimated' WHERE name = 'task-clock'", "estimated"),
    ("UPDATE events SET quality = 'unavailable' WHERE name = 'task-clock'", "unavailable"),
    ("DELETE FROM events WHERE name = 'task-clock'", "unavailable"),
    ("UPDATE figures SET formula = 'log(a)' WHERE name = 'per_ms'", "unavailable")])
def test_a_figure_is_as_good_as_its_worst_term(change, quality):
    measure("mine", program("faulting"))
    edit(node_file(), change)
    process = report("r")["processes"][0]
    for owner in [process, *process["regions"]]:
        found = figures(owner)
        assert (found["per_ms"]["quality"], found["fault_rate"]["quality"]) == (quality, "measured")
        assert (found["per_ms"]["value"] is None) == (quality == "unavailable")
    assert len(re.findall(rf"per_ms .*{quality}", ergon("report", "r").stdout)) == 3


def test_a_term_that_some_processes_lack_makes_the_total_an_estimate():
    measure("mine", "sh", "-c", f"{program('faulting')}; true")
    edit(node_file(), "DELETE FROM events WHERE name = 'task-clock' AND process = 0")
    assert figures(report("r")["nodes"][0])["per_ms"]["quality"] == "estimated"


def test_nodes_with_different_formulas_have_no_common_figure():
    measure("mine", program("faulting"))
    shutil.copy(node_file(), "r/other.sqlite")
    edit("r/other.sqlite", "UPDATE node SET host = 'other'")
    edit("r/other.sqlite", "UPDATE figures SET formula = 'twice / twice' WHERE name = 'per_ms'")
    by_host = {process["host"]: figures(process) for process in report("r")["processes"]}
    assert by_host.pop("other")["per_ms"]["value"] == 1 != by_host.popitem()[1]["per_ms"]["value"]
    assert re.search(r"per_ms +unavailable \(its formula differs", ergon("report", "r").stdout)


def test_a_figure_with_a_node_wide_term_belongs_to_the_node():
    counter = "sys/class/infiniband/mlx5_0/ports/1/counters/port_rcv_packets"
    env = machine(None, files={counter: "1000\n"})
    write("node.metrics", "mixed = page-faults / infiniband:::mlx5_0_1_ext:port_rcv_packets")
    env["ERGON_METRICS"] = f"{Path('node.metrics').resolve()}:{Path('my.metrics').resolve()}"
    result, _ = measure("mine,mixed", "sh", "-c", f"echo 1004 1<> machine/{counter}", env=env)
    process = result["processes"][0]
    assert "mixed" not in figures(process)
    assert figures(result["nodes"][0])["mixed"]["value"] == process["events"]["page-faults"] / 4


@pytest.mark.parametrize("group", ["flops", "memory", "cache", "branch", "topdown"])
def test_an_installed_group_is_measured_or_says_why(group):
    result, _ = measure(group, "true")
    gaps = {gap["name"] for gap in result["unavailable"]} - {"energy"}
    found = result["nodes"][0]["figures"]
    assert found or gaps
    for figure in found:
        assert figure["value"] is not None or "by zero" in figure["reason"] or \
            figure["reason"].split()[0] in gaps


@pytest.mark.parametrize("name, cause", [
    ("loop", "contains itself"), ("broken", "my.metrics:11: broken"),
    ("typo", "my.metrics:10: typo: there is no event 'page-fault'; did you mean 'page-faults'")])
def test_a_bad_definition_stops_the_run_before_it_starts(name, cause):
    done = ergon("run", "-o", "r", "-e", name, "--", "touch", "ran", status=2,
                 env={"ERGON_METRICS": write("my.metrics", METRICS)})
    assert cause in done.stderr.splitlines()[-1] and not Path("ran").exists()
