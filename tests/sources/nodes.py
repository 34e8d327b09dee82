"""Made-up and captured machines, and a way to measure them."""
import functools
import os
import shutil
import struct
import subprocess
import tarfile
from collections import namedtuple
from pathlib import Path

import pytest

from support import SOURCE, program

ARCHIVE = SOURCE.parent / "shared/data/machines.tar.gz"
RANGE_UJ = 262143328850
DENIED = 4

Event = namedtuple("Event", "unit scope is_level description")
Reading = namedtuple("Reading", "value quality cause")
Domain = namedtuple("Domain", "source kind package counted joules state cause")


class Refused(Exception):
    pass


def without_privileges():
    """A prefix for a command, so that file modes bind it even if the tests run as root."""
    if os.geteuid() != 0:
        return []
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    if not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode != 0:
        pytest.skip("cannot drop root's capabilities")
    return prefix


class Node:
    """A tree for ERGON_SYSROOT, and a source_driver that reads it."""

    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir()
        self.env = {"ERGON_SYSROOT": str(self.root)}
        self.command = [program("source_driver")]

    def write(self, files, under=""):
        """Each value becomes a line, and replaces the file at once."""
        for name, value in files.items():
            path = self.root / under / name
            path.parent.mkdir(parents=True, exist_ok=True)
            (self.root / "new").write_text(f"{value}\n")
            (self.root / "new").replace(path)

    def capture(self, machine):
        if not ARCHIVE.exists():
            pytest.skip(f"no captured machines in {ARCHIVE}")
        with tarfile.open(ARCHIVE) as archive:
            members = [member for member in archive
                       if member.name.startswith(f"machines/{machine}/")]
            for member in members:
                member.name = member.name.split("/", 2)[2]
            archive.extractall(self.root, members)

    def zone(self, folder, name, range_uj=RANGE_UJ, energy_uj=1000):
        self.write({"name": name, "max_energy_range_uj": range_uj, "energy_uj": energy_uj},
                   f"sys/class/powercap/{folder}")

    def use(self, folder, joules):
        """Advance a powercap zone."""
        zone = self.root / "sys/class/powercap" / folder
        energy = int((zone / "energy_uj").read_text()) + round(joules * 1e6)
        self.write({"energy_uj": energy % int((zone / "max_energy_range_uj").read_text())}, zone)

    def script(self, files):
        """A shell command that does what write does."""
        return " && ".join(f"echo '{value}' > '{self.root}/new.'$$ && "
                           f"mv '{self.root}/new.'$$ '{self.root / name}'"
                           for name, value in files.items())

    def registers(self, device, values):
        """Write 32-bit halves: in an ordinary file, neighbouring registers overlap."""
        path = self.root / "dev/cpu" / device
        path.parent.mkdir(parents=True, exist_ok=True)
        fd = os.open(path, os.O_RDWR | os.O_CREAT)
        os.ftruncate(fd, max(os.fstat(fd).st_size, max(values) + 8))
        for address, value in values.items():
            os.pwrite(fd, struct.pack("<I", value), address)
        os.close(fd)

    @functools.cached_property
    def process(self):
        return subprocess.Popen(self.command, env={**os.environ, **self.env}, text=True,
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def close(self):
        if "process" in self.__dict__:
            self.process.communicate(timeout=60)
            assert self.__dict__.pop("process").returncode == 0

    def ask(self, command):
        print(command, file=self.process.stdin, flush=True)
        rows = []
        while (line := self.process.stdout.readline()) != "\n":
            assert line, "the driver died"
            rows.append(line[:-1].split("\t"))
        return rows

    def do(self, command):
        [(status, text)] = self.ask(command)
        if status != "0":
            raise Refused(text, int(status))

    def events(self, source):
        rows = self.ask(f"list {source}")
        assert len({row[0] for row in rows}) == len(rows)
        return {name: Event(unit, scope, level == "1", description)
                for name, unit, scope, level, description in rows}

    def start(self, *names, pid=0):
        self.ask(f"new {pid}")
        for name in names:
            self.do(f"add {name}")
        self.do("start")

    def read(self):
        return [Reading((float if "e" in value else int)(value), quality, cause)
                for value, quality, cause in self.ask("read")]

    def values(self):
        readings = self.read()
        assert all(reading.quality == "measured" for reading in readings), readings
        return [reading.value for reading in readings]

    def levels(self, *names):
        self.start(*names)
        return self.values()

    def open_meter(self):
        """Returns how often it wants to be polled, in ms."""
        return int(self.ask("meter")[0][0])

    def poll(self):
        return {name: Domain(source, kind, int(package), counted == "1", float(joules), *rest)
                for name, source, kind, package, counted, joules, *rest in self.ask("poll")}

    def total(self):
        """The measured joules, and the domains that they are the sum of."""
        domains = self.poll()
        assert domains["total"].state == "measured", domains["total"]
        return (pytest.approx(domains["total"].joules, abs=1e-6),
                [name for name, domain in domains.items() if domain.counted])

    def why_no_total(self):
        total = self.poll()["total"]
        assert total.state == "unavailable"
        return total.cause
