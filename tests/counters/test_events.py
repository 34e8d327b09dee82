"""ergon events, and the example."""
import json

import pytest

from support import BUILD, ergon, run


def events(*arguments, **options):
    listed = json.loads(ergon("events", "--json", *arguments, **options).stdout)["events"]
    return {event["name"]: event for event in listed}


@pytest.fixture
def perf():
    if not events("page-faults"):
        pytest.skip("perf_event_open is refused here")


def test_all_adds_the_rest_with_causes():
    usual, everything = events(), events("--all")
    assert {name for name, event in everything.items() if event["available"]} == set(usual)
    assert all(event["available"] == (not event["reason"]) for event in everything.values())
    assert {"cycles", "page-faults", "PAPI_TOT_CYC"} <= set(everything)


def test_patterns(perf):
    assert set(events("M*-FAULTS")) == {"minor-faults", "major-faults"}
    assert "major-faults" in events("waited for storage")
    assert "task-clock" in events("perf_event")
    assert list(events("faults:u")) == ["faults:u"]
    assert "task-clock" in ergon("events", "clock").stdout


def test_groups_are_listed_if_a_member_opens(perf, scratch):
    (scratch / "my.metrics").write_text(
        "group paging = nothing/x/, minor-faults\ngroup outer = paging\n"
        "group absent = uncore_none/x/\ngroup ring = ring\n")
    mine = {"env": {"ERGON_METRICS": scratch / "my.metrics"}}

    def groups(*arguments):
        listed = json.loads(ergon("events", "--json", *arguments, **mine).stdout)["groups"]
        return {group["name"]: group for group in listed}

    usual, everything = groups("groups"), groups("--all", "groups")
    assert {"paging", "outer"} <= set(usual) and not {"absent", "ring"} & set(usual)
    assert usual["paging"]["members"] == ["nothing/x/", "minor-faults"]
    assert {"flops", "memory", "cache", "branch", "topdown"} <= set(everything)
    assert "uncore_none" in everything["absent"]["reason"] and everything["ring"]["reason"]
    assert "nothing/x/, minor-faults" in ergon("events", "paging", **mine).stdout


def test_a_misspelt_pattern_gets_a_suggestion():
    assert "did you mean 'task-clock'?" in ergon("events", "task-clokc", status=1).stderr
    assert "one pattern" in ergon("events", "a", "b", status=2).stderr


def test_a_missing_pmu_is_named(scratch):
    if events("cycles").get("cycles"):
        pytest.skip("this machine has a PMU")
    assert "no PMU" in ergon("events", "cycles").stderr
    assert "no PMU" in events("--all", "PAPI_TOT_INS")["PAPI_TOT_INS"]["reason"]


def test_odd_text_stays_text(scratch):
    pmu = scratch / "sys/bus/event_source/devices/odd"
    (pmu / "events").mkdir(parents=True)
    (pmu / "type").write_text("1\n")
    (pmu / 'events/a"\x1b[2J').write_text("config=2\n")
    (pmu / 'events/a"\x1b[2J.unit').write_bytes(b"\xff\n")
    replay = {"env": {"ERGON_SYSROOT": scratch}}
    assert events("--all", "odd/", **replay)['odd/a"\x1b[2J/']["unit"] == "\\xff"
    assert "\\x1b[2J" in ergon("events", "--all", "odd/", **replay).stdout


def test_the_example_sees_first_touch(perf):
    lines = run(BUILD / "examples/example_counters", "page-faults").stdout.splitlines()
    first, second = (float(line.split()[1]) for line in lines if "page-faults" in line)
    assert first >= 16 and second < first / 2
