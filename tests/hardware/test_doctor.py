"""ergon doctor finds the actual cause, and names the command that fixes it."""
import os
import re
import shutil
import threading
from pathlib import Path

import pytest

from hardware.topologies import write_tree
from support import BUILD, ERGON, ergon, program, run

ZONE = "sys/class/powercap/intel-rapl:0"
RAPL = {f"{ZONE}/name": "package-0", f"{ZONE}/energy_uj": 1000000,
        f"{ZONE}/max_energy_range_uj": 262143328850}
PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")
# Without capabilities, root is bound by the paranoid level and by the modes of its own files.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def verdicts(done):
    """{name: (verdict, text)}; every line is a heading or one verdict."""
    rows = [re.fullmatch(r"  (ok|partly|off|BROKEN) +(\S+(?: \S+)*)  +(\S.*)", line)
            for line in done.stdout.splitlines() if line.startswith(" ")]
    assert all(rows), done.stdout
    return {row[2]: (row[1], row[3]) for row in rows}


def doctor(*launcher, status=0, **env):
    if "setpriv" in launcher and run(*UNPRIVILEGED, "true", status=None).returncode != 0:
        pytest.skip("cannot drop capabilities")
    return verdicts(run(*launcher, ERGON, "doctor", env=env, status=status))


def test_this_machine(scratch):
    found = doctor()
    assert found["install"][0] == found["net"][0] == "ok"
    assert found["segment folder"][1].startswith(str(scratch)) and not list(scratch.iterdir())
    assert {"clock", "Open MPI", "MPICH", "hwloc", "libpfm4", "node energy", "rapl", "infiniband",
            "sde"} <= set(found)
    assert (found["MPICH"][0] == "ok") == (BUILD / "lib/ergon/mpi-mpich.so").exists()
    if found["software events"][0] == "ok" and os.uname().machine == "x86_64" and \
            not list(Path("/sys/bus/event_source/devices").glob("cpu*")):
        assert found["hardware events"][0] == "off" and "no PMU" in found["hardware events"][1]


def test_paranoid_level():
    found = doctor(*UNPRIVILEGED)
    if not PARANOID.exists() or "seccomp" in found["software events"][1]:
        pytest.skip("perf_event_open is not allowed here")
    level = int(PARANOID.read_text())
    for name, needed in ("kernel-side events", 1), ("whole-CPU events", 0):
        verdict, text = found[name]
        assert verdict == ("off" if level > needed else "ok")
        assert level <= needed or (f"paranoid is {level}" in text and
                                   f"sysctl kernel.perf_event_paranoid={needed}" in text)


def test_as_nobody():
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    if run(*nobody, ERGON, "--version", status=None).returncode != 0:
        pytest.skip("cannot run the build as another user")
    found = doctor(*nobody, ERGON_TMPDIR="")
    assert found["segment folder"][0] in ("ok", "partly") and found["io"][0] == "ok"
    verdict, text = doctor(*nobody, status=1)["segment folder"]
    assert verdict == "BROKEN" and "Permission denied" in text and "ERGON_TMPDIR" in text


def test_container():
    if run(program("in_container"), "/bin/true", status=None).returncode != 0:
        pytest.skip("this kernel has no seccomp")
    found = doctor(program("in_container"))
    for name in "software events", "kernel-side events", "whole-CPU events":
        verdict, text = found[name]
        assert verdict == "off" and "seccomp" in text and "--cap-add" in text


def test_energy_that_only_root_may_read():
    root = write_tree(RAPL)
    (root / ZONE / "energy_uj").chmod(0)
    found = doctor(*UNPRIVILEGED, ERGON_SYSROOT=root)
    assert found["machine"][0] == "partly"
    for name in "node energy", "rapl":
        verdict, text = found[name]
        assert verdict == "off" and "energy_uj" in text and "chmod" in text
    assert "energy_uj" in found["powercap"][1]


def test_energy_works_only_if_it_advances():
    root = write_tree(RAPL)
    assert doctor(ERGON_SYSROOT=root)["node energy"][0] == "off"
    finished = threading.Event()

    def consume():
        with open(root / ZONE / "energy_uj", "r+b", buffering=0) as counter:
            for microjoules in range(1000000, 9999999, 100):
                os.pwrite(counter.fileno(), b"%d" % microjoules, 0)
                if finished.wait(0.005):
                    return

    thread = threading.Thread(target=consume)
    thread.start()
    try:
        assert doctor(ERGON_SYSROOT=root)["node energy"] == ("ok", "package-0 (powercap)")
    finally:
        finished.set()
        thread.join()


def test_source_with_one_bad_sensor():
    chip = "sys/class/hwmon/hwmon0"
    root = write_tree({f"{chip}/name": "chip", f"{chip}/temp1_input": 41000,
                       f"{chip}/temp2_input": "N/A"})
    verdict, text = doctor(ERGON_SYSROOT=root)["coretemp"]
    assert verdict == "partly" and text.startswith("read 1 of 2 events") and "temp2" in text


def test_missing_libraries():
    Path("libpfm.so.4").touch()
    Path("libhwloc.so.15").touch()
    found = doctor(LD_LIBRARY_PATH=Path.cwd())
    for name in "hwloc", "libpfm4":
        assert found[name][0] == "off" and "apt install" in found[name][1]


def test_what_stops_a_run_is_a_failure():
    verdict, text = doctor(ERGON_TMPDIR="/no/such\x1b", status=1)["segment folder"]
    assert verdict == "BROKEN" and "/no/such\\x1b" in text and "ERGON_TMPDIR" in text
    for part in "bin/ergon", "libexec/ergon-tool":
        Path(part).parent.mkdir()
        shutil.copy(BUILD / part, part)
    found = verdicts(run("bin/ergon", "doctor", status=1))
    assert found["install"][0] == "BROKEN" and "ergon-collect" in found["install"][1]
    assert found["Open MPI"][0] == "off" and "ERGON_MPI_COMPILERS" in found["Open MPI"][1]
    assert "not an option" in ergon("doctor", "now", status=2).stderr
