"""PAPI_CSV_EVENT_FILE and PAPI_USER_EVENTS_FILE."""
import random
from pathlib import Path

import pytest

from metrics import (INVALID, NOT_FOUND, OK, UNAVAILABLE, defined, machine, names, probe, show,
                     value, write)

SAMPLE = """\
# A comment, with a comma
CPU,hsw
CPU,skx
EVENT,mine,DERIVED_INFIX,N0+N1*3,a,b,SDESC,'Short',LDESC,"Long, with a comma",NOTE,<Note>
preset , twice , derived_add , mine , mine
CPU,spr
EVENT,elsewhere,NOT_DERIVED,a
"""
COUNTS = {"a": 1000, "b": 30, "c": 4}


def user(text, cpu="skx"):
    return {**machine(cpu), "PAPI_USER_EVENTS_FILE": write("user.csv", text)}


@pytest.mark.parametrize("saved", [
    SAMPLE, SAMPLE.rstrip(), SAMPLE.replace("\n", "\r\n"), SAMPLE.encode("utf-8-sig"),
    SAMPLE.partition("\n")[2].encode("utf-8-sig"), SAMPLE.encode("utf-16"),
    SAMPLE.replace("\n", ",,,\n,,\n"), SAMPLE.replace(",", ";").replace("; w", ", w"),
    SAMPLE.replace(",", "\t").replace("\t w", ", w"), SAMPLE.replace("CPU,", "CPU,\t"),
    SAMPLE.replace("CPU,skx", '"CPU","skx"')], ids=lambda _: "")
def test_sample(saved):
    env = user(saved)
    mine = show(env, "mine")
    assert (mine.label, mine.description, mine.note) == ("Short", "Long, with a comma", "Note")
    assert (mine.derived, mine.postfix, mine.messages) == ("DERIVED_POSTFIX", "N0|N1|3|*|+|", "")
    assert show(env, "twice").weights == {"a": 2, "b": 6}
    assert names(env, "user") == ["mine", "twice"]
    assert show(env, "elsewhere").status == NOT_FOUND


@pytest.mark.parametrize("body, expected", [
    ("NOT_DERIVED,a", 1000), ("DERIVED_ADD,a,b,c", 1034), ("DERIVED_SUB,a,b,c", 966),
    ("DERIVED_CMPD,a,b", 1000), ("DERIVED_PS,a,b", 30 * 2e9 / 1000),
    ("DERIVED_ADD_PS,a,b,c", 34 * 2e9 / 1000), ("DERIVED_POSTFIX,N0|N1|N2|-|-|,a,b,c", 974),
    ("DERIVED_POSTFIX,N0|#|*|N1|/|,a,b", 1000 * 2e9 / 30), ("DERIVED_POSTFIX,N0|N1|+,a,b", 1030)])
def test_each_kind(body, expected):
    env = user(f"CPU,perf\nEVENT,e,{body}\n", cpu="unknown")
    metric = show(env, "e")
    assert value(env, "e", COUNTS) == expected
    assert metric.derived == body.split(",")[0]
    assert list(metric.weights) == [term for term in body.split(",") if term in COUNTS]


def test_random_formulas_mean_the_same_in_both_notations():
    rng = random.Random(3)

    def tree(depth):
        if depth == 0:
            leaf = rng.choice(["N0", "N1", "N2", "7"])
            return leaf, leaf + "|"
        sign, left, right = rng.choice("+-*/"), tree(depth - 1), tree(rng.randrange(depth))
        return f"({left[0]}{sign}{right[0]})", f"{left[1]}{right[1]}{sign}|"

    trees = [tree(4) for _ in range(200)]
    env = user("CPU,perf\n" + "".join(
        f"EVENT,i{n},DERIVED_INFIX,N0-N1-N2+{infix},a,b,c\n"
        f"EVENT,p{n},DERIVED_POSTFIX,N0|N1|-|N2|-|{postfix}+|,a,b,c\n"
        for n, (infix, postfix) in enumerate(trees)))
    metrics = defined(env)
    for n, (_, postfix) in enumerate(trees):
        assert metrics[f"i{n}"].postfix == metrics[f"p{n}"].postfix == f"N0|N1|-|N2|-|{postfix}+|"


def test_the_preset_file_replaces_the_installed_presets():
    env = {**machine("skx"), "PAPI_CSV_EVENT_FILE": write("presets.csv", """\
CPU,perf
PRESET,PAPI_TOT_CYC,NOT_DERIVED,perf::TASK-CLOCK
PRESET,PAPI_TOT_INS,NOT_DERIVED,perf::CPU-CLOCK
""")}
    assert show(env, "ipc").formula == "perf::CPU-CLOCK / perf::TASK-CLOCK"
    absent = show(env, "PAPI_L1_DCM")
    assert absent.status == UNAVAILABLE and "PAPI_CSV_EVENT_FILE" in absent.error
    assert names(env, "user") == []


@pytest.mark.parametrize("variable", ["PAPI_CSV_EVENT_FILE", "PAPI_USER_EVENTS_FILE"])
def test_a_missing_file_breaks_nothing(variable):
    metric = show({**machine("skx"), variable: "missing.csv"}, "PAPI_L1_DCM")
    assert metric.status == OK and variable in metric.messages and "missing.csv" in metric.messages


def test_files_are_read_again_after_a_shutdown():
    path = write("user.csv", "CPU,perf\nEVENT,e,NOT_DERIVED,a")
    rows = probe(machine(), "reread", "PAPI_USER_EVENTS_FILE", path, "e")[0]
    assert [int(row[0]) for row in rows] == [NOT_FOUND, OK]


@pytest.mark.parametrize("body, cause", [
    ("", "expected a kind"), ("DERIVED_AD,a,b", "did you mean 'DERIVED_ADD'"),
    ("NOT_DERIVED", "expected an event"), ("DERIVED_POSTFIX,N0|", "expected an event"),
    ("DERIVED_POSTFIX,N0|N2|+|,a,b", "too few events"), ("DERIVED_POSTFIX,N0|+|,a", "lacks"),
    ("DERIVED_POSTFIX,N0|N0|,a", "one value"), ("DERIVED_INFIX,N0^2,a", "'^2'"),
    ("DERIVED_INFIX,(N0,a", "')'"), ("DERIVED_INFIX,N99999999999999999999,a", "too few"),
    ("DERIVED_PS,a", "needs cycles"), ("DERIVED_ADD" + ",a" * 33, "more than 32"),
    ("DERIVED_POSTFIX," + "1|" * 99 + ",a", "too many"), ("NOT_DERIVED,a}+{b", "event's name")])
def test_a_bad_line_is_named_and_spoils_only_itself(body, cause):
    env = user(f"CPU,perf\nEVENT,bad,{body}\nEVENT,good,NOT_DERIVED,a\nCPU,x\nEVENT,quiet,?\n")
    bad = show(env, "bad")
    assert bad.status == INVALID and "user.csv:2: bad" in bad.error and cause in bad.error
    assert bad.messages == f"ergon: {bad.error}\n"
    assert show(env, "good").status == OK


def test_events_without_a_cpu_line_are_reported():
    metric = show(user("EVENT,e,NOT_DERIVED,a\n"), "e")
    assert metric.status == NOT_FOUND and "user.csv:1" in metric.messages


def test_a_field_after_the_texts_is_reported():
    metric = show(user("CPU,perf\nEVENT,e,DERIVED_ADD,a,NOTE,text,b\n"), "e")
    assert metric.formula == "a" and "user.csv:2: 'b' is ignored" in metric.messages


def test_papis_own_table_loads():
    tables = list(Path("/usr/share/papi").glob("**/papi_events.csv"))
    if not tables:
        pytest.skip("PAPI is not installed")
    metrics = defined({**machine("skx"), "PAPI_CSV_EVENT_FILE": tables[0]})
    assert list(metrics["PAPI_DP_OPS"].weights.values()) == [1, 2, 4, 8]
    assert len(metrics) > 55


def test_damaged_lines_never_crash():
    rng = random.Random(5)
    pieces = ["N0", "N1", "|", ",", '"', "+", "/", "(", ")", "#", "a", "NOTE", "'", ";", "\t", "1"]
    kinds = ["NOT_DERIVED", "DERIVED_SUB", "DERIVED_ADD_PS", "DERIVED_POSTFIX", "DERIVED_INFIX"]
    env = user("CPU,perf\n" + "".join(
        f"EVENT,e{n},{rng.choice(kinds)},{''.join(rng.choices(pieces, k=rng.randint(0, 9)))},a\n"
        for n in range(1500)))
    rows = probe(env, "show", *names(env, "user"))[0]
    assert len(rows) == 1500 and {int(row[0]) for row in rows} == {OK, INVALID}
