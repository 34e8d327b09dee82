import collections
import random
import sqlite3
from pathlib import Path

import pytest

from support import SOURCE, ergon, program, report, run
from support.runs import RESULT, built, calls, measure, regions, run_folders

REGIONS = program("regions")
NESTED = {"main": 1, "main/solve": 3, "main/output": 1, "main/output/solve": 1}


@pytest.mark.parametrize("clock", ["auto", "portable"])
def test_nested_regions_with_times_work_and_values(clock):
    result = measure(REGIONS, "nested", env={"ERGON_CLOCK": clock})
    process, = result["processes"]
    main, solve, output = (regions(process)[path] for path in ("main", "main/solve", "main/output"))
    assert result["complete"] and process["rank"] is None
    assert calls(process) == NESTED
    assert 0.06 <= solve["time_s"] <= main["time_s"] <= process["wall_s"]
    assert 0.01 <= solve["min_s"] <= solve["time_s"] / 3 and 0.03 <= solve["max_s"]
    assert main["exclusive_s"] == pytest.approx(main["time_s"] - solve["time_s"] - output["time_s"])
    assert solve["work"] == [{"unit": "cells", "amount": 300}]
    assert solve["values"] == [{"name": "residual", "count": 3, "min": 1e9 + 2, "mean": 1e9 + 4,
                                "max": 1e9 + 6, "deviation": pytest.approx((8 / 3) ** 0.5)}]
    assert [(value["count"], value["mean"]) for value in process["values"]] == [(1, 4)]
    assert ["NaN" in warning for warning in result["warnings"]] == [True]
    assert "solve" in result["summary"]
    assert "300 done" in ergon("report", RESULT).stdout


def test_splits_and_phases():
    result = measure(REGIONS, "splits")
    assert result["warnings"] == []
    assert calls(result["processes"][0]) == {
        "phase=warm": 1, "phase=warm/step": 1, "phase=run": 1, "phase=run/step": 6,
        "phase=run/step/level=0": 3, "phase=run/step/level=0/colour=7": 3,
        "phase=run/step/level=1": 3, "phase=run/step/level=1/colour=7": 3,
        "phase=run/step/level=9": 1, "after": 1}


def test_a_crossed_end_gives_one_warning():
    result = measure(REGIONS, "crossed")
    assert calls(result["processes"][0]) == {"first": 5, "first/second": 5, "later": 5}
    assert len(result["warnings"]) == 1 and result["summary"].count("'second'") == 1
    assert result["complete"]


def test_missing_and_stray_ends_give_one_warning_each():
    result = measure(REGIONS, "unbalanced")
    assert calls(result["processes"][0]) == {"step": 5, "step/forgotten": 5, "later": 5,
                                             "left open": 1}
    assert [warning.split("'")[1] for warning in result["warnings"]] == \
        ["forgotten", "never begun", "left open"]


def test_any_name_leaves_every_output_valid():
    result = measure(REGIONS, "odd-names", 100000)
    assert calls(result["processes"][0]) == {
        "x" * 100000: 1, 'say "hi"\\': 1, "two\nlines\x1b[31m": 1, r"bad \xff\xfe": 1,
        r"bad \xfe\xff": 1, "grün": 1, "'); DROP TABLE regions; -- %s%n": 1, "(unnamed)": 3}
    text = ergon("report", RESULT).stdout
    assert r"two\nlines\x1b[31m" in text and "grün" in text
    assert "\x1b" not in text + result["summary"]


def test_many_regions():
    counted = calls(measure(REGIONS, "many", 20000)["processes"][0])
    assert counted.pop("all") == 1
    assert len(counted) == 40000 and set(counted.values()) == {2}


def test_deep_regions():
    ergon("run", "-o", RESULT, "--", REGIONS, "deep", 10000)
    database = sqlite3.connect(next(Path(RESULT).glob("*.sqlite")))
    assert database.execute("SELECT name, count(*), count(parent) FROM regions GROUP BY name") \
        .fetchall() == [("after", 1, 0), ("r", 10000, 9999)]
    assert "[2000] r" in ergon("report", RESULT).stdout


def test_past_the_depth_limit_entries_fold():
    result = measure(REGIONS, "deep", 50, env={"ERGON_DEPTH_LIMIT": 2})
    assert calls(result["processes"][0]) == {"r": 1, "r/r": 1, "r/r/(other)": 48, "after": 1}
    assert "ERGON_DEPTH_LIMIT" in result["warnings"][0]


def test_past_the_memory_limit_detail_folds_and_totals_stay_exact():
    result = measure(REGIONS, "many", 20000, env={"ERGON_MEMORY_LIMIT": 0.5})
    counted = calls(result["processes"][0])
    assert 100 < len(counted) < 4000 and counted["all/(other)"] > 70000
    assert sum(counted.values()) == 1 + 4 * 20000
    assert ["ERGON_MEMORY_LIMIT" in warning for warning in result["warnings"]] == [True]


def test_two_thousand_short_threads():
    process, = measure(REGIONS, "threads", 2000)["processes"]
    assert calls(process) == {"main": 1, "worker": 2000} and process["threads"] == 2001
    assert regions(process)["worker"]["values"][0]["count"] == 2000
    assert next(Path(RESULT).glob("*.sqlite")).stat().st_size < 200000


def test_threads_that_exit_inside_a_region():
    result = measure(REGIONS, "threads-left-open", 200)
    process, = result["processes"]
    assert calls(process) == {"worker": 200} and process["open"] == []
    assert len(result["warnings"]) == 1 and "'worker'" in result["warnings"][0]


@pytest.mark.parametrize("seed", range(6))
def test_random_programs_agree_with_a_plain_stack(seed):
    choose = random.Random(seed)
    stack, expected, script = [], collections.Counter(), []
    for _ in range(3000):
        name = choose.choice("abcde"[:2 + seed % 4])
        if len(stack) < 5 and choose.random() < 0.5:
            stack.append(name)
            expected["/".join(stack)] += 1
            script.append(f"{choose.choice('bB')} {name}")
            continue
        if stack and choose.random() < 0.9:
            name = stack[-1]
        script.append(f"{choose.choice('eE')} {name}")
        if name in stack:
            del stack[len(stack) - 1 - stack[::-1].index(name):]
    process, = measure(program("random_regions"), input="\n".join(script))["processes"]
    assert calls(process) == expected
    for region in process["regions"]:
        inside = sum(other["time_s"] for other in process["regions"]
                     if other["path"][:-1] == region["path"])
        assert inside <= region["time_s"] * (1 + 1e-9)


def test_a_linked_program_records_only_when_asked():
    assert run(REGIONS, "crossed").stderr == "" and list(Path().iterdir()) == []
    done = run(REGIONS, "crossed", env={"ERGON_OUTPUT": RESULT})
    assert done.stdout == "" and done.stderr.count("'second'") == 1
    assert run_folders() == []
    result = report(RESULT)
    assert result["complete"] and calls(result["processes"][0])["later"] == 5


def test_a_linked_program_runs_on_when_it_cannot_record():
    run(REGIONS, "nested", env={"ERGON_OUTPUT": RESULT})
    assert "another run" in run(REGIONS, "splits", env={"ERGON_OUTPUT": RESULT}).stderr
    assert calls(report(RESULT)["processes"][0]) == NESTED
    assert "not recording" in run(REGIONS, "nested", env={"ERGON_OUTPUT": "/no/such/r"}).stderr


@pytest.mark.parametrize("name", ["regions_disabled", "scope_disabled"])
def test_the_switch_leaves_no_call(name):
    assert " ergon_" not in run("nm", built(name)).stdout
    assert measure(built(name), "nested")["processes"][0]["regions"] == []


def test_the_scope_guard():
    result = measure(built("scope"))
    assert calls(result["processes"][0]) == {"main": 1, "main/thrown": 3, "main/caught": 3}
    assert result["warnings"] == []


def test_fortran():
    process, = measure(built("regions_fortran"))["processes"]
    assert calls(process) == {"main": 1, "main/solve": 4, "main/solve/parity=1": 2,
                              "main/solve/parity=0": 2, "main/phase=late": 1,
                              "main/" + "x" * 1000: 1}
    assert regions(process)["main/solve"]["work"] == [{"unit": "cells", "amount": 10}]
    assert regions(process)["main/solve"]["values"][0]["mean"] == 2.5


def test_fortran_with_the_switch_needs_no_library():
    built("regions_fortran")
    run("gfortran", "-DERGON_DISABLE", SOURCE / "include/ergon.F90",
        SOURCE / "tests/run/regions.f90", "-o", "disabled")
    assert measure("./disabled")["processes"][0]["regions"] == []
