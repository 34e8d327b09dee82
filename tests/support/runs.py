"""Measuring a command, and acting on it while it runs."""
import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import ERGON, ergon, program, report, run

RESULT = "r.ergon"


def built(name):
    """A test program that needs an optional compiler."""
    if not program(name).exists():
        pytest.skip(f"{name} is not built with these compilers and options")
    return program(name)


def measure(*command, options=(), **settings):
    """The JSON report, with the exit summary under "summary"."""
    done = ergon("run", "-o", RESULT, *options, "--", *command, **settings)
    return {**report(RESULT), "summary": done.stderr, "stdout": done.stdout}


def regions(process):
    return {"/".join(region["path"]): region for region in process["regions"]}


def calls(process):
    return {path: region["calls"] for path, region in regions(process).items()}


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return value


def run_folders():
    return list(Path(os.environ["ERGON_TMPDIR"]).glob("ergon-*"))


def stat_fields(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def collectors():
    """Only those of this test, which have its scratch folder on their command line."""
    parents = {}
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            words = path.read_bytes().decode(errors="replace").split("\0")
            if words[0].endswith("/ergon-collect") and \
                    words[1].startswith(os.environ["ERGON_TMPDIR"] + "/"):
                parents[int(path.parent.name)] = int(stat_fields(path.parent.name)[1])
    # A collector's own child, which describes the hardware, has the same command line.
    return [pid for pid, parent in parents.items() if parent not in parents]


def is_gone(pid):
    try:
        fields = stat_fields(pid)
    except OSError:
        return True
    return fields[0] in "ZX" and fields[17] == "1"


def kill(*pids):
    """As if at once: none of them gets to see another's end."""
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
    until(lambda: all(is_gone(pid) for pid in pids))


@contextlib.contextmanager
def started(*command, env=None):
    """A command that prints a pid when it is ready, which becomes the attribute `program`."""
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          env={**os.environ, **(env or {})}, start_new_session=True) as job:
        try:
            job.program = int(job.stdout.readline())
            yield job
        finally:
            job.kill()


def running(*command, options=(), result=RESULT, env=None):
    return started(ERGON, "run", "-o", result, *options, "--", *command, env=env)


def in_namespace(kind, script, *arguments, **options):
    """Runs a shell script as root of new user and mount (m) or UTS (u) namespaces."""
    probe = {"m": "unshare -pf --mount-proc true", "u": "hostname other"}[kind]
    if run("sh", "-c", f"unshare -Ur{kind} {probe}", status=None).returncode != 0:
        pytest.skip("this user cannot make namespaces")
    return run("unshare", f"-Ur{kind}", "sh", "-c", script, "sh", *arguments, **options)
