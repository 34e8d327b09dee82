"""Whatever is killed, and whenever, the result holds what happened until then."""
import os
import random
import shutil
import signal
import struct
import time
from pathlib import Path

import pytest

from support import ERGON, ergon, program, report
from support.runs import (RESULT, calls, collectors, in_namespace, is_gone, kill, measure,
                          regions, run_folders, running, started, until)

LIFECYCLE = program("lifecycle")
BUSY = {"main": 1, "main/step": 7, "main/solve": 1, "helper": 1}


def assert_stopped_while_busy(result):
    process, = result["processes"]
    assert not result["complete"] and calls(process) == BUSY
    assert sorted(thread["path"] for thread in process["open"]) == [["helper"], ["main", "solve"]]
    return process


def snapshot():
    """The result as another node would see it."""
    shutil.rmtree("copy", ignore_errors=True)
    os.mkdir("copy")
    for path in Path(RESULT).glob("*.sqlite"):
        shutil.copy(path, "copy")
        return report("copy")


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGABRT, signal.SIGTERM, signal.SIGKILL])
def test_a_fatal_signal(number):
    result = measure(LIFECYCLE, "dies", int(number), status=-number)
    process = assert_stopped_while_busy(result)
    assert process["signal"] == number
    assert 0.1 <= regions(process)["main/solve"]["time_s"] <= process["wall_s"]
    assert "in region main/solve" in result["summary"] and "Incomplete" in result["summary"]
    assert run_folders() == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_ergon_run_ends_the_program(number):
    with running(LIFECYCLE, "waits") as job:
        job.send_signal(number)
        assert job.wait() == -number
        until(lambda: is_gone(job.program))
        assert assert_stopped_while_busy(report(RESULT))["ending"] == "killed"
    assert run_folders() == []


def test_a_killed_child_of_a_script():
    result = measure("sh", "-c", '"$0" dies 9; true', LIFECYCLE)
    result["processes"] = [one for one in result["processes"] if one["regions"]]
    assert assert_stopped_while_busy(result)["ending"] == "killed"


def test_a_killed_program_that_records_by_itself():
    with started(LIFECYCLE, "waits", env={"ERGON_OUTPUT": RESULT}) as job:
        kill(job.pid)
    assert_stopped_while_busy(report(RESULT))


def test_a_running_job_can_be_reported():
    with running(LIFECYCLE, "waits") as job:
        assert assert_stopped_while_busy(report(RESULT))["ending"] == "running"
        job.stdin.close()
        assert job.wait() == 0
    assert report(RESULT)["complete"]


def test_with_the_collector_killed_the_snapshot_stays_and_the_rest_is_recovered():
    with running(LIFECYCLE, "steps-on-demand", 10, options=["--snapshot", "0.05"]) as job:
        until(lambda: (seen := snapshot()) and seen["processes"] and
              calls(seen["processes"][0]).get("main/step") == 10)
        collector, = collectors()
        os.kill(collector, signal.SIGSTOP)
        print(end="x", file=job.stdin, flush=True)
        job.stdout.readline()
        kill(collector, job.pid, job.program)
    assert not snapshot()["complete"] and calls(snapshot()["processes"][0])["main/step"] == 10
    result = report(RESULT)
    assert not result["complete"] and calls(result["processes"][0]) == {"main": 1, "main/step": 20}
    assert run_folders() == []


def test_the_next_run_recovers_and_removes_stale_segments():
    for name in (RESULT, "removed.ergon"):
        with running(LIFECYCLE, "waits", result=name) as job:
            until(lambda: len(collectors()) == 1)
            kill(*collectors(), job.pid, job.program)
    shutil.rmtree("removed.ergon")
    assert len(run_folders()) == 1
    ergon("run", "--", "true")
    until(lambda: not run_folders())
    assert_stopped_while_busy(snapshot())
    assert not Path("removed.ergon").exists()


def test_a_job_outlives_its_collector():
    with running(LIFECYCLE, "waits") as job:
        kill(*collectors())
        until(collectors)
        kill(*collectors())
        job.stdin.close()
        assert job.wait() == 0 and "main" in job.stderr.read()
    result = report(RESULT)
    assert result["complete"] and calls(result["processes"][0])["main/step"] == 8


def test_a_result_folder_that_is_removed_during_the_run_comes_back():
    with running(LIFECYCLE, "waits") as job:
        os.rename(RESULT, "moved")
        job.stdin.close()
        assert job.wait() == 0
    assert report(RESULT)["complete"]


@pytest.mark.parametrize("seed", range(12))
def test_a_kill_at_any_moment_leaves_true_counts(seed):
    choose = random.Random(seed)
    with running(LIFECYCLE, "spins", options=["--snapshot", "0.01"]) as job:
        until(lambda: struct.unpack("l", Path("truth").read_bytes())[0] > 1)
        time.sleep(choose.uniform(0, 0.05))
        kill(job.program, *choose.choice([[], [job.pid], collectors(), [job.pid, *collectors()]]))
        job.wait()
    begun, = struct.unpack("l", Path("truth").read_bytes())
    process, = report(RESULT)["processes"]
    spin = regions(process)["spin"]
    value, = spin["values"]
    assert begun - 1 <= value["count"] <= spin["calls"] <= begun
    assert (value["min"], value["mean"], value["max"], value["deviation"]) == (3, 3, 3, 0)
    assert 0 < spin["time_s"] <= process["wall_s"]


def test_a_full_segment_store_folds_detail():
    in_namespace("m", 'mkdir small && mount -t tmpfs -o size=512k none small && '
                 'ERGON_TMPDIR=small "$@"', ERGON, "run", "-o", RESULT, "--",
                 program("regions"), "many", 20000)
    result = report(RESULT)
    counted = calls(result["processes"][0])
    assert sum(counted.values()) == 80001 and counted["all/(other)"] > 0
    assert "ERGON_TMPDIR" in result["warnings"][0]


def test_a_store_that_fills_up_before_a_process_starts():
    fill_and_run = 'cat /dev/zero >small/filler 2>/dev/null; "$0" steps 1'
    in_namespace("m", 'mkdir small && mount -t tmpfs -o size=512k none small && '
                 'ERGON_TMPDIR=small "$@"', ERGON, "run", "-o", RESULT, "--",
                 "sh", "-c", fill_and_run, LIFECYCLE)
    result = report(RESULT)
    assert not result["complete"]
    assert any("no room" in gap["reason"] for gap in result["unavailable"])


def test_without_any_store_the_program_still_runs():
    done = ergon("run", "-o", RESULT, "--", "echo", "ran", env={"ERGON_TMPDIR": "/no/such"})
    assert done.stdout == "ran\n" and "ERGON_TMPDIR" in done.stderr and not Path(RESULT).exists()


def test_a_full_output_folder_is_reported_first_or_recovered_from_later():
    done = in_namespace("m", '''
        mkdir out && mount -t tmpfs -o size=512k none out
        "$1" run -o out/late -- sh -c 'cat /dev/zero >out/filler 2>/dev/null; "$0" steps 3' "$2"
        "$1" run -o out/early -- touch ran || echo refused
        rm out/filler
        "$1" report out/late >/dev/null && cp -r out/late r.ergon''', ERGON, LIFECYCLE)
    assert done.stdout == "refused\n" and not Path("ran").exists()
    assert done.stderr.count("No space left") == 2 and "are kept" in done.stderr
    assert {"step": 3} in [calls(one) for one in report(RESULT)["processes"]]


def test_the_sweep_finds_a_result_that_was_renamed():
    with running(LIFECYCLE, "waits", result="old") as job:
        kill(*collectors(), job.pid, job.program)
    os.rename("old", RESULT)
    ergon("run", "-o", "old", "--", "true")
    until(lambda: not run_folders())
    assert_stopped_while_busy(snapshot())


def test_a_cleaned_store_is_noticed_and_later_processes_are_recorded():
    with running("sh", "-c", 'echo $$; read -r line; "$0" steps 3; true', LIFECYCLE) as job:
        report(RESULT)
        folder, = run_folders()
        shutil.rmtree(folder, ignore_errors=True)
        until((folder / "settings").exists)
        job.stdin.close()
        assert job.wait() == 0
    result = report(RESULT)
    assert not result["complete"] and {"step": 3} in [calls(one) for one in result["processes"]]


def test_a_process_that_the_collector_came_too_late_for_has_no_count():
    script = 'echo $$; read -r line; "$0" waits; true'
    with running("sh", "-c", script, LIFECYCLE, options=["-e", "page-faults"]) as job:
        report(RESULT)
        collector, = collectors()
        os.kill(collector, signal.SIGSTOP)
        print(file=job.stdin, flush=True)
        job.stdout.readline()
        os.kill(collector, signal.SIGCONT)
        job.stdin.close()
        assert job.wait() == 0
    late, = (one for one in report(RESULT)["processes"] if one["regions"])
    assert late["events"] == {}
