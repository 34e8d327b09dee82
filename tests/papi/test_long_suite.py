"""Every one of PAPI's own tests that passes with Debian's PAPI on a machine without a PMU."""
import pytest

from papi.suite import LINKINGS, baseline_size, need, need_perf, run_suite


@LINKINGS
@pytest.mark.parametrize("mode, options", [("plain", []), ("aliased", ["--aliased"])])
def test_baseline(mode, options, linking):
    need("gfortran")
    need_perf()
    assert run_suite(*linking, *options) == baseline_size(mode)
