"""Machines for tests to describe: captured topologies, and made-up trees."""
import functools
import tarfile
from pathlib import Path

import pytest

from support import SOURCE

ARCHIVE = SOURCE.parent / "shared/data/machines.tar.gz"


@functools.cache
def _captured_files():
    with tarfile.open(ARCHIVE) as archive:
        return {Path(member.name).stem: archive.extractfile(member).read()
                for member in archive if member.name.endswith(".xml")}


def captured(name):
    """Put a captured hwloc XML file into the current folder."""
    if not ARCHIVE.exists():
        pytest.skip(f"there are no captured machines in {ARCHIVE}")
    path = Path(f"{name}.xml").resolve()
    path.write_bytes(_captured_files()[name])
    return path


def write_tree(files):
    """Write {path: text} below ./root, and return that folder."""
    root = Path("root").resolve()
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return root


def two_sockets(cpuinfo="processor : 0"):
    """The files of two sockets and NUMA nodes, each with two cores of two threads."""
    system = "sys/devices/system"
    files = {"proc/cpuinfo": cpuinfo, f"{system}/cpu/online": "0-7"}
    for cpu in range(8):
        core, socket = cpu % 4, cpu % 4 // 2
        siblings = f"{0x11 << core:x}"
        files.update({f"{system}/cpu/cpu{cpu}/{name}": text for name, text in {
            "topology/physical_package_id": socket, "topology/core_id": core,
            "topology/thread_siblings": siblings,
            "topology/core_siblings": f"{0x33 << 2 * socket:x}",
            "cpufreq/cpuinfo_min_freq": 800000, "cpufreq/cpuinfo_max_freq": 3400000,
            "cache/index0/level": 1, "cache/index0/type": "Data", "cache/index0/size": "64K",
            "cache/index0/coherency_line_size": 64, "cache/index0/number_of_sets": 256,
            "cache/index0/physical_line_partition": 1, "cache/index0/shared_cpu_map": siblings,
        }.items()})
    for node in range(2):
        files[f"{system}/node/node{node}/cpumap"] = f"{0x33 << 2 * node:x}"
        files[f"{system}/node/node{node}/meminfo"] = f"Node {node} MemTotal: {node + 1 << 20} kB"
    return files


def add_pci_device(root, address, device_class, vendor, device, cpu_mask, **more):
    folder = f"sys/devices/pci0000:{address[5:7]}/{address}"
    facts = {"class": device_class, "vendor": vendor, "device": device, "local_cpus": cpu_mask}
    write_tree({f"{folder}/{name}": text for name, text in {**facts, **more}.items()})
    (root / "sys/bus/pci/devices").mkdir(parents=True, exist_ok=True)
    (root / "sys/bus/pci/devices" / address).symlink_to(f"../../../../{folder}")
