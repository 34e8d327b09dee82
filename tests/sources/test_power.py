"""ergon power."""
import csv
import os
import signal
import subprocess
import threading
import time

import pytest

from support import BUILD, ERGON, SOURCE, ergon, run


@pytest.fixture
def busy(node):
    """A node whose package draws 100 W and whose DRAM 10 W, wrapping often; its uncore is stuck."""
    node.zone("intel-rapl:0", "package-0", range_uj=400 * 10**6, energy_uj=390 * 10**6)
    node.zone("intel-rapl:0:0", "dram")
    node.zone("intel-rapl:0:1", '=odd,"name\x1b')
    stop = threading.Event()

    def draw():
        last = time.monotonic()
        while not stop.wait(0.002):
            now = time.monotonic()
            node.use("intel-rapl:0", 100 * (now - last))
            node.use("intel-rapl:0:0", 10 * (now - last))
            last = now

    thread = threading.Thread(target=draw)
    thread.start()
    yield node
    stop.set()
    thread.join()


def test_csv_has_every_domain_and_adds_up(busy):
    done = ergon("power", "--csv", "-i", "0.3", "-n", "2", env=busy.env)
    rows = list(csv.DictReader(done.stdout.splitlines()))
    total, package, dram, odd = rows[4:]
    assert [row["counted"] for row in rows[4:]] == ["0", "1", "1", "0"]
    assert float(total["joules"]) == pytest.approx(float(package["joules"]) + float(dram["joules"]))
    assert float(total["joules"]) / float(total["seconds"]) == pytest.approx(110, rel=0.5)
    assert float(package["watts"]) == pytest.approx(
        (float(package["joules"]) - float(rows[1]["joules"])) /
        (float(package["seconds"]) - float(rows[1]["seconds"])), rel=0.02)
    assert odd["domain"] == r'package-0/=odd,"name\x1b'
    assert (odd["watts"], odd["joules"], odd["state"]) == ("", "", "unavailable")
    assert "never advanced" in odd["cause"] and "never advanced" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_log_is_whole_after_a_signal(busy, scratch, number):
    with subprocess.Popen([ERGON, "power", "-i", "0.05", "-o", "log.csv"], text=True,
                          env={**os.environ, **busy.env}, stdout=subprocess.PIPE) as process:
        lines = [process.stdout.readline() for _ in range(9)]
        process.send_signal(number)
        rest = process.stdout.read()
    assert "Replayed" in lines[0] and "\x1b" not in "".join(lines)
    assert lines[2].split()[:4] == ["seconds", "total", "package-0", "package-0/dram"]
    rows = list(csv.reader((scratch / "log.csv").read_text().splitlines()))
    assert len(rows) >= 1 + 4 * 5 and {len(row) for row in rows} == {9}
    if number == signal.SIGINT:
        assert process.returncode == 0
        assert rest.endswith("The total is package-0 + package-0/dram.\n")


def test_a_log_is_not_overwritten_nor_lost_silently(busy, scratch):
    (scratch / "log.csv").write_text("precious")
    once = ["power", "-n", "1", "-i", "0.3", "-o"]
    assert "--force" in ergon(*once, "log.csv", env=busy.env, status=1).stderr
    assert (scratch / "log.csv").read_text() == "precious"
    ergon(*once, "log.csv", "--force", env=busy.env)
    assert (scratch / "log.csv").read_text().startswith("unix_time,")
    assert "No space" in ergon(*once, "/dev/full", "--force", env=busy.env, status=1).stderr


def test_without_energy_it_fails_and_says_why(node):
    done = ergon("power", env=node.env, status=1)
    assert "no RAPL counters" in done.stderr and done.stdout == ""
    node.zone("intel-rapl:0", "package-0")
    done = ergon("power", "-i", "0.01", "-n", "1", env=node.env, status=1)
    assert "never advanced" in done.stderr and "0.00" not in done.stdout


@pytest.mark.parametrize("arguments, text", [
    ("-i 0", "from 0.01"), ("-i 1s", "'1s'"), ("-n 0", "from 1"), ("--intervall 1", "--interval"),
    ("./a.out", "ergon run")])
def test_wrong_usage(arguments, text):
    assert text in ergon("power", *arguments.split(), status=2).stderr


def test_the_example_source_works_and_is_the_one_in_the_manual(node):
    node.write({"type": "x86_pkg_temp", "temp": 47000}, "sys/class/thermal/thermal_zone2")
    assert run(BUILD / "examples/thermal_source", env=node.env).stdout == \
        "thermal:::thermal_zone2 = 47000 millidegrees C (Temperature of x86_pkg_temp)\n"
    example = (SOURCE / "examples/source/thermal.c").read_text()
    assert example in (SOURCE / "docs/adding-a-source.md").read_text()
