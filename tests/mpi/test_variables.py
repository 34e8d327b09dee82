"""The source mpi_t: real variables of Open MPI, and made-up ones on both ABIs."""
import json

import pytest

from launch import ENVIRONMENT, profiled, ranked, reasons
from support import ergon, report, run

QUEUE = "mpi_t:::pml_ob1_unexpected_msgq_length"


def values(mpi, when, events, *prefix, env=None):
    return run(*prefix, mpi.program("variables"), when, events,
               env={**ENVIRONMENT, **(env or {})}).stdout.splitlines()


def fake_values(mpi, names):
    return values(mpi, "after", ",".join("mpi_t:::" + name for name in names),
                  env={"LD_PRELOAD": mpi.library("fake_variables")})


@pytest.mark.parametrize("door", ["after", "papi"])
def test_queue_length_through_the_apis(open_mpi, door):
    assert values(open_mpi, door, QUEUE) == ["5", "0"]


def test_a_set_started_before_mpi_needs_ergon_run(open_mpi):
    assert values(open_mpi, "before", QUEUE, *profiled()) == ["5", "0"]
    assert "start counting after MPI_Init" in values(open_mpi, "before", QUEUE)[0]


def test_types_classes_and_elements(mpi):
    assert fake_values(mpi, ["wraps", "seconds", "depths", "depths:0", "started"]) == [
        "3000000000", "1.5s", "4", "-1", str(1 << 33),
        "6000000000", "3s", "4", "-1", str(1 << 33)]


@pytest.mark.parametrize("name, cause", [("window", "belongs to a window"),
                                         ("depths:2", "only 2 elements"),
                                         ("secnds", "did you mean 'mpi_t:::seconds'")])
def test_refusals_name_their_cause(open_mpi, name, cause):
    assert cause in fake_values(open_mpi, [name])[0]


def test_ergon_run_counts_from_init_to_finalize(open_mpi):
    calls, messages = "mpi_t:::coll_monitoring_a2a_count", "mpi_t:::coll_monitoring_messages_count"
    open_mpi.run(2, *profiled(open_mpi.program("behaviour"), "plain",
                              events=f"{calls},{messages}:1,{calls[:-1]}"),
                 env={"OMPI_MCA_pml": "ob1,monitoring", "OMPI_MCA_pml_monitoring_enable": 2})
    result = report("result.ergon")
    assert [process["events"] for process in ranked(result)] == [
        {calls: 1, messages + ":1": 1}, {calls: 1, messages + ":1": 0}]
    assert "did you mean 'coll_monitoring_a2a_count'" in reasons(result)[calls[:-1]]


def test_every_listed_variable_opens_or_says_why(open_mpi):
    environment = {**ENVIRONMENT, "OMPI_MCA_mtl": "^ofi"}
    events = json.loads(ergon("events", "--json", "mpi_t", env=environment).stdout)["events"]
    names = {event["name"] for event in events}
    run(*profiled(open_mpi.program("behaviour"), "plain", events=",".join(names)),
        env=environment)
    result = report("result.ergon")
    measured = set(ranked(result)[0]["events"])
    assert QUEUE in measured and names - measured == names & set(reasons(result))


def test_a_program_without_mpi_is_told():
    run(*profiled("true", events=QUEUE))
    assert "no MPI_Init" in reasons(report("result.ergon"))[QUEUE]


def test_ergon_events_lists_them_when_asked(open_mpi):
    events = json.loads(ergon("events", "--json", "mpi_t", env=ENVIRONMENT).stdout)["events"]
    queue, = (event for event in events if event["name"] == QUEUE)
    assert queue["kind"] == "level" and "running MPI program" in queue["reason"]
