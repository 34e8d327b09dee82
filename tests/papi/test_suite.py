"""A quick part of PAPI's own tests: those that take no time and judge no timing."""
from papi.suite import LINKINGS, need, need_perf, run_suite

QUICK = ["ctests/" + name for name in (
    "all_events", "code2name", "describe", "disable_component", "exeinfo", "forkexec2",
    "get_event_component", "hwinfo", "johnmay2", "overflow_index", "version")] + ["ftests/strtest"]


@LINKINGS
def test_quick_part(linking):
    need("gfortran")
    need_perf()
    assert run_suite(*linking, "--aliased", "--only", f"^({'|'.join(QUICK)})$") == len(QUICK)
