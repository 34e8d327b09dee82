"""Commands of every shape run unharmed, and all their processes are counted."""
import os
import re
import select
import signal
import subprocess
import sys

import pytest

from support import ERGON, SANITIZED, ergon, program, report, run
from support.runs import RESULT, built, calls, in_namespace, measure, run_folders, running, until

LIFECYCLE = program("lifecycle")


def test_the_summary_goes_to_stderr_and_the_status_is_the_commands():
    result = measure("sh", "-c", "cat; exit 3", input="passed through", status=3)
    assert result["stdout"] == "passed through"
    for label in ("Wall time", "CPU time", "Peak memory", "Overhead"):
        assert label in result["summary"]
    assert result["complete"] and result["format_version"] == 1
    assert result["processes"][0]["exit_status"] == 3
    assert run_folders() == []


def test_a_script_with_children():
    result = measure("sh", "-c", '"$0" steps 3; yes | head -n 1; "$0" steps 4; "$1" use 40; true',
                     LIFECYCLE, program("signals"))
    processes = result["processes"]
    assert result["complete"] and len(processes) == 6
    assert sorted(calls(one)["step"] for one in processes if one["regions"]) == [3, 4]
    user, = (one for one in processes if one["command"].endswith("use 40"))
    assert user["cpu_s"] >= 0.19 and user["peak_bytes"] >= 40 << 20
    assert sum(one["cpu_s"] >= 0.19 for one in processes if one["cpu_s"]) == 1


@pytest.mark.skipif(SANITIZED, reason="a sanitizer's own memory hides the difference")
def test_peak_memory_is_not_that_of_the_starter():
    ballast = bytearray(b"x") * (200 << 20)
    run(LIFECYCLE, "steps", 1, env={"ERGON_OUTPUT": RESULT})
    assert 0 < report(RESULT)["processes"][0]["peak_bytes"] < len(ballast) / 4


def test_paths_in_settings_survive_a_change_of_folder():
    os.mkdir("here")
    shown = measure("sh", "-c", "cd /; echo $ERGON_METRICS", env={"ERGON_METRICS": "here:/:there"})
    assert shown["stdout"] == f"{os.getcwd()}/here:/:there\n"


def test_a_script_that_fails_by_its_childs_signal_is_incomplete():
    assert not measure("sh", "-c", "sh -c 'kill -KILL $$'; exit $?", status=137)["complete"]


def test_a_static_program_is_measured_from_outside():
    result = measure(built("signals_static"), "use", 40)
    process, = result["processes"]
    assert result["complete"] and process["wall_s"] >= process["cpu_s"] * 0.99 >= 0.19
    assert process["peak_bytes"] >= 40 << 20
    assert any("static" in gap["reason"] for gap in result["unavailable"])


@pytest.mark.parametrize("under_run", [True, False])
def test_a_forked_child_counts_only_its_own_entries(under_run):
    if under_run:
        measure(LIFECYCLE, "forks")
    else:
        run(LIFECYCLE, "forks", env={"ERGON_OUTPUT": RESULT})
    result = report(RESULT)
    assert sorted((calls(one) for one in result["processes"]), key=lambda one: one["main"]) == \
        [{"main": 0, "main/step": 11}, {"main": 1, "main/step": 5}]
    assert result["complete"] and result["warnings"] == []


def test_forks_while_another_thread_makes_regions():
    result = measure(LIFECYCLE, "forks-beside-a-thread", 40)
    assert sum(calls(one) == {"step": 2} for one in result["processes"]) == 40


def test_the_images_of_an_exec_are_one_process():
    result = measure(LIFECYCLE, "execs")
    process, = result["processes"]
    assert result["complete"] and calls(process) == {"step": 7, "before": 1}
    assert process["open"] == []


def test_a_program_that_closes_every_descriptor():
    assert len(measure(LIFECYCLE, "closes-descriptors", 5000)["processes"][0]["regions"]) == 5000


def test_the_program_has_exactly_the_inherited_descriptors():
    with open("extra", "w") as extra:
        options = {"pass_fds": [extra.fileno()]}
        assert measure("ls", "/proc/self/fd", **options)["stdout"] == \
            run("ls", "/proc/self/fd", **options).stdout


def test_closed_standard_descriptors_stay_closed():
    run("sh", "-c", '"$0" run -o r.ergon -- sh -c "test ! -e /dev/fd/0 -a ! -e /dev/fd/1" <&- >&-',
        ERGON)
    assert report(RESULT)["complete"]


def test_the_program_inherits_signal_masks_and_dispositions():
    def prepare():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    command = ["grep", "^Sig[BI]", "/proc/self/status"]
    assert measure(*command, preexec_fn=prepare)["stdout"] == \
        run(*command, preexec_fn=prepare).stdout


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_arrives_once(send):
    with running(program("signals"), "count") as job:
        send(job.pid, signal.SIGRTMIN + 1)
        assert job.stdout.readline() == "1\n" and job.wait() == 0


def test_a_daemon_does_not_hold_the_run():
    with running("sh", "-c", "exec 3<&0; cat <&3 >/dev/null 2>&1 & echo $!") as job:
        assert job.wait(timeout=20) == 0
        result = report(RESULT)
    assert result["incomplete"] == [] and "outlived" in result["warnings"][0]
    assert run_folders() == []


def test_a_child_that_records_is_followed_to_its_end():
    script = 'exec 3<&0; mkfifo up; "$0" steps-on-demand 2 <&3 >up 2>&1 & head -n 1 up'
    with running("sh", "-c", "trap '' PIPE; " + script, LIFECYCLE) as job:
        assert job.wait(timeout=20) == 0 and not report(RESULT)["complete"]
        job.stdin.close()
        until(lambda: not run_folders())
    assert report(RESULT)["complete"]


def test_a_run_inside_a_run_has_its_own_result():
    outer = measure(ERGON, "run", "-o", "inner.ergon", "--", LIFECYCLE, "steps", 3)
    assert outer["complete"] and not any(one["regions"] for one in outer["processes"])
    assert calls(report("inner.ergon")["processes"][0]) == {"step": 3}


@pytest.mark.skipif(SANITIZED, reason="sanitizers need more address space")
def test_limits_on_file_size_and_address_space_raise_no_signal():
    ergon("run", "-o", RESULT, "--", "sh", "-c", 'ulimit -f 128; ulimit -v 100000; "$0" many 5000',
          program("regions"))
    counted = calls(next(one for one in report(RESULT)["processes"] if one["regions"]))
    assert sum(counted.values()) == 20001 and counted["all/(other)"] > 0


def test_exit_from_a_signal_handler_neither_hangs_nor_spoils_a_time():
    script = 'for n in $(seq 1000 1059); do "$0" exits-in-a-handler $n; done'
    for process in measure("sh", "-c", script, LIFECYCLE, timeout=60)["processes"]:
        assert process["wall_s"] < 60
        assert all(region["time_s"] <= process["wall_s"] for region in process["regions"])


def test_becoming_a_daemon_is_no_kill():
    result = measure("sh", "-c", '"$0" becomes-a-daemon | cat', LIFECYCLE)
    assert result["complete"]
    assert [calls(one)["step"] for one in result["processes"] if one["regions"]] == [1, 2]


def test_a_child_that_does_not_load_ergon_is_not_passed_over():
    script = "import subprocess, sys; subprocess.run([sys.argv[1], 'use', '100'], env={})"
    result = measure(sys.executable, "-S", "-c", script, program("signals"),
                     options=["-e", "page-faults"])
    assert "some children" in [gap["name"] for gap in result["unavailable"]]
    assert re.search(r"Peak memory +1\d\d MiB", result["summary"])
    assert re.search(r"page-faults .*estimated", result["summary"])


def test_processes_with_equal_pids_in_containers_stay_apart():
    script = 'for n in 1 2 3; do unshare -pf --mount-proc "$0" steps $n & done; wait'
    in_namespace("m", '"$@"', ERGON, "run", "-o", RESULT, "sh", "-c", script, LIFECYCLE,
                 env={"ASAN_OPTIONS": "detect_leaks=0"})
    result = report(RESULT)
    assert sorted(calls(one)["step"] for one in result["processes"] if one["regions"]) == [1, 2, 3]


def test_a_region_left_open_on_another_thread_is_named():
    assert "'helper'" in measure(LIFECYCLE, "waits", input="")["warnings"][0]


def test_the_command_is_what_the_user_typed():
    assert measure("env", "true")["processes"][0]["command"] == "env true"


def test_a_pipe_that_the_program_closes_ends():
    source, sink = os.pipe()
    with subprocess.Popen([ERGON, "run", "bash", "-c", f"exec {sink}>&-; cat"], pass_fds=[sink],
                          stdin=subprocess.PIPE):
        os.close(sink)
        assert select.select([source], [], [], 30)[0] and os.read(source, 1) == b""
