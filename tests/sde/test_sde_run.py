"""Software-defined events under `ergon run` and in `ergon events`."""
import json
import re
import signal
from pathlib import Path

import pytest

from support import BUILD, SANITIZED, SOURCE, ergon, program, report, run

PRODUCER = program("sde_producer")
PLUGIN = program("libsde_plugin.so")


def measure(names, *command, **options):
    events = ",".join(f"sde:::{name}" for name in names.split())
    done = ergon("run", "-o", "r.ergon", "-e", events, "--", *command, **options)
    return done, report("r.ergon")


def events(holder):
    return {name.removeprefix("sde:::"): value for name, value in holder["events"].items()}


def gaps(result):
    return [(gap["name"], gap["reason"]) for gap in result["unavailable"] if "sde" in gap["name"]]


def test_the_example_solver_gives_iterations_and_residuals():
    done, result = measure("CG::iterations CG::residual CG::residual:MIN",
                           BUILD / "examples/example_poisson")
    coarse, fine = map(int, re.findall(r"(\d+) iterations", done.stdout))
    assert done.stdout.endswith("0.07367 at the centre\n")
    process, = result["processes"]
    assert {region["path"][0]: events(region) for region in process["regions"]} == {
        "coarse": {"CG::iterations": coarse, "CG::residual": coarse},
        "fine": {"CG::iterations": fine, "CG::residual": fine}}
    series, = process["series"]
    assert series["name"] == "sde:::CG::residual"
    assert series["positions"] == list(range(coarse + fine))
    assert [i for i, value in enumerate(series["values"]) if value <= 1e-8] == \
        [coarse - 1, coarse + fine - 1]
    assert series["time_s"] == sorted(series["time_s"])
    assert 0 < series["time_s"][-1] <= process["wall_s"]
    assert events(process)["CG::iterations"] == coarse + fine
    assert events(process)["CG::residual:MIN"] == series["values"][-1]
    assert not gaps(result) and not process["estimated_events"]
    assert f"{coarse + fine} values: first" in ergon("report", "r.ergon").stdout


def test_a_library_is_loaded_and_unloaded_inside_regions():
    _, result = measure("Plugin::steps Plugin::progress Plugin::both Plugin::pairs "
                        "Plugin::callback", PRODUCER, "plugin")
    process, = result["processes"]
    assert [events(region) for region in process["regions"]] == [
        {"Plugin::steps": n, "Plugin::progress": n / 2, "Plugin::both": 11 * n, "Plugin::pairs": n}
        for n in (3, 4)]
    assert events(process)["Plugin::steps"] == 7
    assert "Plugin::callback" not in events(process)
    assert "unloaded" in dict(gaps(result))["sde:::Plugin::callback"]
    assert "type is unknown" in dict(gaps(result))["the values of sde:::Plugin::pairs"]


def test_only_an_event_that_no_process_has_is_unavailable():
    script = f"yes | head -1; {PRODUCER} shutdown 5; :"
    done, result = measure("P::n P::seires", "bash", "-c", script)
    assert [events(process) for process in result["processes"] if events(process)] == [{"P::n": 5}]
    assert {name for name, _ in gaps(result)} == {"sde:::P::seires"}
    reason, = [reason for _, reason in gaps(result) if "registered" in reason]
    assert "did you mean 'P::series'" in reason
    assert "P::seires" in done.stderr


def test_a_program_without_libraries_has_no_number():
    _, result = measure("P::n", "sh", "-c", ":")
    assert [name for name, _ in gaps(result)] == ["sde:::P::n"]
    assert not any(events(process) for process in result["processes"])


def test_a_malformed_name_stops_the_run():
    assert "LIBRARY::EVENT" in ergon("run", "-e", "sde:::n", "true", status=2).stderr


@pytest.mark.parametrize("count", [1, 256, 257, 512, 513, 100001])
def test_a_long_series_is_thinned_evenly(count):
    _, result = measure("P::series", PRODUCER, "plain", count, env={"ERGON_SERIES_LIMIT": 256})
    series, = result["processes"][0]["series"]
    stride = min(2**k for k in range(20) if count <= 256 * 2**k)
    assert series["positions"] == sorted({*range(0, count, stride), count - 1})
    assert series["values"] == series["positions"]


def test_threads_share_a_series():
    _, result = measure("P::n P::series", PRODUCER, "threads", 3000)
    process, = result["processes"]
    assert events(process) == {"P::n": 9000, "P::series": 9000}
    assert sorted(process["series"][0]["values"]) == sorted(3 * list(range(3000)))


def test_a_series_survives_a_kill():
    _, result = measure("P::series", PRODUCER, "kill", 1000, status=-signal.SIGKILL)
    process, = result["processes"]
    assert process["series"][0]["values"] == list(range(1000))
    assert process["estimated_events"] == ["sde:::P::series"]


def test_a_kill_before_any_read_is_named():
    _, result = measure("P::n", PRODUCER, "kill", 1000, status=-signal.SIGKILL)
    (_, reason), = gaps(result)
    assert "ended before" in reason and not events(result["processes"][0])


def test_a_forked_child_counts_its_own():
    _, result = measure("P::n P::series", PRODUCER, "fork", 7)
    assert sorted((events(process)["P::n"], len(process["series"][0]["values"]))
                  for process in result["processes"]) == [(2, 2), (7, 7)]


def test_no_callback_is_called_while_its_library_records():
    _, result = measure("P::locked P::series", PRODUCER, "locked", 3, timeout=60)
    assert events(result["processes"][0]) == {"P::locked": 42, "P::series": 3}


def test_a_variable_on_the_stack_is_not_read_after_main():
    _, result = measure("P::local", PRODUCER, "stack")
    assert "on the stack" in dict(gaps(result))["sde:::P::local"]


def test_nan_is_not_shown_as_a_number():
    done, result = measure("P::residual", PRODUCER, "nan")
    process, = result["processes"]
    assert events(process) == events(process["regions"][0]) == {}
    assert "NaN" in done.stderr


@pytest.fixture
def built_with_papis_libsde():
    """The example solver, as a user of Debian's PAPI has it."""
    if SANITIZED or not Path("/usr/include/sde_lib.h").exists():
        pytest.skip("needs libpapi-dev, and a build without sanitizers")
    example = SOURCE / "examples/sde"
    run("cc", example / "cg.c", example / "poisson.c", "-idirafter", SOURCE / "include", "-o", "cg",
        "-lsde", "-lm", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lergon")
    return "./cg"


def test_a_program_linked_to_papis_libsde_is_read(built_with_papis_libsde):
    done, result = measure("CG::iterations", built_with_papis_libsde)
    assert events(result["processes"][0])["CG::iterations"] == \
        sum(map(int, re.findall(r"(\d+) iterations", done.stdout)))
    run(built_with_papis_libsde, env={"ERGON_OUTPUT": "own.ergon",
                                      "ERGON_EVENTS": "sde:::CG::iterations"})
    assert "LD_PRELOAD" in dict(gaps(report("own.ergon")))["sde:::CG::iterations"]


@pytest.mark.parametrize("sources", ["Simple2_Driver.c Simple2_Lib.c",
                                     "Overflow_Driver.c Lib_With_Created_Counter.c",
                                     "Recorder_Driver.c Lib_With_Recorder.c"])
def test_papis_own_libpapi_still_reads_its_events(sources):
    examples = Path("/usr/share/doc/papi-examples/examples")
    if SANITIZED or not (examples / "testlib").exists():
        pytest.skip("needs papi-examples, and a build without sanitizers")
    run("cc", "-w", f"-I{examples}/testlib", examples / "testlib/test_utils.c", "-o", "test",
        *(examples / "components/sde/tests" / name for name in sources.split()),
        "-lpapi", "-lsde", "-lm")
    assert "PASSED" in measure("P::n", "./test")[0].stdout


def test_a_library_is_listed_from_outside():
    listed = ergon("events", "--library", PLUGIN).stdout
    assert "sde:::Plugin::residual:MED" in listed and "Steps taken so far" in listed
    level, = json.loads(ergon("events", "--json", "--library", PLUGIN, "::prog").stdout)["events"]
    assert (level["type"], level["kind"], level["available"]) == ("real", "level", True)
    for pattern in "sde", "sde:::Plugin::steps":
        assert "--library" in ergon("events", pattern, status=None).stderr
    assert "none.so" in ergon("events", "--library", "none.so", status=1).stderr
