"""libsde as a file, from C++ and Fortran, and under ThreadSanitizer."""
import re

import pytest

from support import BUILD, SANITIZED, program, run

PREFIX = BUILD / "lib/ergon/papi"


@pytest.mark.skipif(SANITIZED, reason="sanitizers add libraries of their own")
def test_needs_only_libc():
    dynamic = run("readelf", "-d", PREFIX / "lib/libsde.so").stdout
    needed = re.findall(r"NEEDED.*\[(.*?)[.-]", dynamic)
    assert set(needed) <= {"libc", "ld", "libpthread", "libdl"}
    assert "[libsde.so.1]" in dynamic


def test_exports_every_function_of_its_header():
    declared = set(re.findall(r"\b(papi_sde_\w+)\(", (PREFIX / "include/sde_lib.h").read_text()))
    exported = set(run("nm", "-D", "--defined-only", PREFIX / "lib/libsde.so").stdout.split())
    assert declared - exported == {"papi_sde_hook_list_events"}
    assert len(declared & exported) == 23
    assert {"_sde_debug", "_sde_be_verbose"} <= exported


def test_says_why_only_when_asked():
    assert "libsde" not in run(program("sde_counters")).stderr
    said = run(program("sde_counters"), env={"PAPI_VERBOSE": 1}).stderr
    assert "Nest::s0 would be a member of itself" in said


def test_threads_are_clean_under_thread_sanitizer():
    if not program("sde_threads_tsan").exists():
        pytest.skip("this build has no ThreadSanitizer")
    done = run(program("sde_threads_tsan"), status=None)
    if "[==========]" not in done.stdout:
        pytest.skip(f"ThreadSanitizer does not start on this kernel: {done.stderr}")
    assert done.returncode == 0, done.stderr


def test_cpp_interface():
    if not program("sde_cpp").exists():
        pytest.skip("this build has no C++ compiler")
    printed = run(program("sde_cpp")).stdout
    assert printed == "steps 11 sum 37 series 4 set 3 1\nrefused -1 -1 -1 1\n"


def test_fortran_interface():
    if not program("sde_start_plugin").exists():
        pytest.skip("this build has no Fortran compiler")
    printed = run(program("sde_start_plugin"), program("libsde_fortran.so")).stdout
    assert printed.split() == "7 14 50 5 0 -1 -1 -1".split()
