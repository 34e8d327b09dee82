"""Encodes the Arm and POWER definitions with Debian's libpfm4 for those CPUs, under qemu-user."""
import getpass
import shutil
from pathlib import Path

import pytest

from metrics import ARM, POWER, coded, defined, encode, machine
from support import SOURCE, run


def foreign_encoder(folder, architecture, triplet, emulator):
    for tool in ("apt-get", f"{triplet}-gcc", emulator):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
    (folder / "lists/partial").mkdir(parents=True)
    apt = ["apt-get", "-qq", f"-oAPT::Architecture={architecture}",
           f"-oAPT::Architectures={architecture}", f"-oDir::State::Lists={folder}/lists",
           "-oDir::State::status=/dev/null", f"-oDir::Cache={folder}",
           f"-oAPT::Sandbox::User={getpass.getuser()}"]
    for command in (["update"], ["download", "libpfm4"]):
        if run(*apt, *command, cwd=folder, status=None, timeout=900).returncode != 0:
            pytest.skip(f"cannot download libpfm4 for {architecture}")
    run("dpkg-deb", "-x", *folder.glob("*.deb"), folder)
    libraries = folder / "usr/lib" / triplet
    run(f"{triplet}-gcc", "-idirafter", "/usr/include", SOURCE / "tests/metrics/pfm_encode.c",
        libraries / "libpfm.so.4", f"-Wl,-rpath,{libraries}", "-o", folder / "pfm_encode")
    return emulator, "-L", Path("/usr") / triplet, folder / "pfm_encode"


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    return foreign_encoder(tmp_path_factory.mktemp("arm"), "arm64", "aarch64-linux-gnu",
                           "qemu-aarch64")


@pytest.fixture(scope="module")
def power(tmp_path_factory):
    return foreign_encoder(tmp_path_factory.mktemp("power"), "ppc64el", "powerpc64le-linux-gnu",
                           "qemu-ppc64le")


@pytest.mark.parametrize("cpu", ARM)
def test_arm_encodings(arm, cpu):
    metrics = defined(machine(cpu))
    codes = encode(metrics, cpu, *arm)
    expected = {"PAPI_L1_DCH": {0x04: 1, 0x03: -1}, "PAPI_L1_ICA": {0x14: 1},
                "PAPI_L2_TCA": {0x16: 1}, "PAPI_LD_INS": {0x06 if cpu == "arm_ac53" else 0x70: 1}}
    assert {name: coded(metrics[name], codes, 0xFFFF) for name in expected} == expected


@pytest.mark.parametrize("cpu", POWER)
def test_power_encodings_fit_the_counters(power, cpu):
    metrics = defined(machine(cpu))
    codes = encode(metrics, cpu, *power)
    assert coded(metrics["PAPI_L1_DCM"], codes, -1) == {0x400F0: 1, 0x300F0: 1}
    for name, metric in metrics.items():
        # The kernel moves run cycles to a counter of their own.
        counters = [codes[term] >> 16 & 0xF for term in metric.weights
                    if term in codes and term != "PM_RUN_CYC"]
        assert all(counters.count(counter) == 1 for counter in counters if counter), name
