"""The high-level API and its JSON output."""
import json
import os
import resource
import shutil
import signal
from pathlib import Path

import pytest

from support import SANITIZED, ergon, program, report, run

OUTPUT = Path("papi_hl_output")
COUNT = "fake:::count"


def play(script, events=COUNT, env=None, **options):
    words = script.split() if isinstance(script, str) else script
    return run(program("papi_regions"), *words, env={"PAPI_EVENTS": events, **(env or {})},
               **options)


def output(folder=OUTPUT):
    (path,) = folder.iterdir()
    return json.loads(path.read_text())


def rows(data, event=COUNT, thread="0"):
    return [(key, region["name"], region["parent_region_id"], region.get(event))
            for key, region in data["threads"][thread]["regions"].items()]


def test_each_instance_has_an_entry():
    done = play("+a 1 +b 2 -b +b 4 -b 8 -a 16 +a -a")
    assert done.stdout.split() == ["0"] * 8 and done.stderr == ""
    data = output()
    assert rows(data) == [("0", "a", "-1", "15"), ("1", "b", "0", "2"), ("2", "b", "0", "4"),
                          ("3", "a", "-1", "0")]
    assert list(data) == ["papi_version", "cpu_info", "max_cpu_rate_mhz", "min_cpu_rate_mhz",
                          "event_definitions", "threads"]
    assert data["event_definitions"] == {COUNT: {"component": "fake", "type": "delta"}}
    outer, inner = (data["threads"]["0"]["regions"][key] for key in "01")
    for clock in "cycles", "real_time_nsec":
        assert int(outer[clock]) > int(inner[clock]) > 0


def test_reads_levels_and_fractions():
    play("+a 1 ?a +b 2 ?b ?a -b 4 -a",
         events=f" {COUNT} ,fake:::real,fake:::level,fake:::flaky=instant,fake:::limit=delta,")
    data = output()
    outer = data["threads"]["0"]["regions"]["0"]
    assert outer[COUNT] == {"region_value": "7", "read_1": "1", "read_2": "3"}
    assert outer["fake:::real"]["region_value"] == "1.75"
    assert outer["fake:::level"] == {"region_value": "4", "read_1": "1", "read_2": "2"}
    assert rows(data)[1] == ("1", "b", "0", {"region_value": "2", "read_1": "2"})
    assert [event["type"] for event in data["event_definitions"].values()] == \
        ["delta", "delta", "instant", "instant", "delta"]


def test_a_mistyped_event_is_named_and_the_rest_count():
    done = play("+a 3 -a", events=f"fake:::cuont,{COUNT}")
    assert "fake:::cuont" in done.stderr and f"did you mean '{COUNT}'" in done.stderr
    assert rows(output()) == [("0", "a", "-1", "3")]
    assert list(output()["unavailable"]) == ["fake:::cuont"]


def test_there_is_output_even_if_no_event_opens():
    play("+a -a", events="", env={"PAPI_DISABLE_COMPONENTS": "perf_event"})
    data = output()
    assert data["event_definitions"] == {} and "PAPI_TOT_CYC" in data["unavailable"]
    assert int(data["threads"]["0"]["regions"]["0"]["real_time_nsec"]) >= 0


def test_a_missing_value_is_left_out():
    play("+a 1 -a +a gone -a", events="fake:::flaky")
    assert [row[3] for row in rows(output(), "fake:::flaky")] == ["1", None]


def test_open_regions_are_kept_and_marked():
    play("+a 1 +b 2 -b thread +c 4 ; thread +d +e -e stay ;")
    data = output()
    assert rows(data) == [("0", "a", "-1", "7"), ("1", "b", "0", "2")]
    assert rows(data, thread="1") == [("0", "c", "-1", "4")]
    assert rows(data, thread="2") == [("1", "e", "0", "0")]
    assert [thread["open_regions"]["0"]["name"] for thread in data["threads"].values()] == \
        ["a", "c", "d"]


def test_a_wrong_end_loses_nothing():
    done = play("-x +a 1 -b 2 -a -a stop stop +a 5 stop 1 -a")
    assert done.stdout.split() == ["-1", "0", "-1", "0", "-1", "0", "-7", "0", "0", "0"]
    assert done.stderr.count("is ignored") == 1
    assert [row[3] for row in rows(output())] == ["3", "6"]


def test_any_name_is_valid_json():
    names = ["x" * length for length in (0, 1, 14, 15, 16, 17, 3000, 16, 15, 1)]
    names += ['say "hi"', "back\\slash", "new\nline\x01", "größe ☃", "caf\udce9"]
    play([sign + name for name in names for sign in "+-"])
    assert [row[1] for row in rows(output())] == names[:-1] + ["café"]


def test_nests_deeply_across_blocks():
    play("+outer 1 ?outer deep 30000 ?outer -outer")
    found = rows(output())
    total = sum(i % 7 for i in range(30000))
    assert found[0][3] == {"region_value": str(total + 1), "read_1": "1", "read_2": str(total + 1)}
    for i, row in enumerate(found[1:]):
        assert row == (str(i + 1), "many", str(i), str(total))
        total -= i % 7
    assert len(found) == 30001


@pytest.mark.skipif(SANITIZED, reason="the sanitizer's own memory hides ours")
def test_memory_is_bounded():
    before, after = play("+a -a memory pairs 400000 memory").stdout.split()[2:]
    assert int(after) - int(before) < 2048
    (path,) = OUTPUT.iterdir()
    assert path.read_bytes().count(b'"name"') == 400001
    assert [entry.name for entry in Path().iterdir()] == [OUTPUT.name]


def test_threads_that_ended_keep_their_regions():
    play("thread pairs 3 ; thread pairs 500 ; thread pairs 20000 ;")
    data = output()
    for thread, count in enumerate([3, 500, 20000]):
        assert [row[3] for row in rows(data, thread=str(thread))] == \
            [str(i % 7) for i in range(count)]


def test_never_writes_to_a_descriptor_that_the_program_took_over():
    done = play("pairs 20000 closeall pairs 20000")
    assert Path("own-file").stat().st_size == 0
    assert "lost" in done.stderr and "incomplete" in output()["threads"]["0"]
    assert len(rows(output())) >= 20000


def test_a_limit_on_file_size_does_not_end_the_program():
    done = play("pairs 20000", restore_signals=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000)))
    assert "File too large" in done.stderr and list(OUTPUT.iterdir()) == []


def test_an_exit_from_a_signal_handler_still_writes():
    play("+a -a alarm pairs 1000000000", status=signal.SIGALRM, timeout=60)
    assert rows(output())[0] == ("0", "a", "-1", "0")


def test_a_child_has_its_own_file():
    play("+parent 1 fork 2 ; fork +child 4 -child ; -parent", env={"PMI_RANK": 3})
    found = {path.name: rows(json.loads(path.read_text())) for path in OUTPUT.iterdir()}
    assert found == {"rank_000003.json": [("0", "child", "-1", "4")],
                     "rank_000003-1.json": [("0", "parent", "-1", "1")]}


def test_ranks_share_a_folder_and_an_earlier_run_moves_aside():
    for count in 1, 2, 3:
        for variable, rank in ("OMPI_COMM_WORLD_RANK", 0), ("SLURM_PROCID", 12):
            play(f"+a {count} -a cd /", env={variable: rank, "PAPI_OUTPUT_DIRECTORY": "new/place"})
    folders = sorted(Path("new/place").iterdir())
    assert [rows(json.loads((folder / name).read_text()))[0][3] for folder in folders
            for name in ("rank_000000.json", "rank_000012.json")] == list("331122")


def test_a_bad_folder_is_told_at_once_and_the_output_goes_elsewhere():
    Path("file").touch()
    done = play("+a 1 -a", env={"PAPI_OUTPUT_DIRECTORY": "file/below"})
    assert "file/below: Not a directory" in done.stderr
    assert rows(output()) == [("0", "a", "-1", "1")]


def test_report_verbose_and_multiplex():
    done = play("pairs 1", env={"PAPI_REPORT": 1, "PAPI_HL_VERBOSE": 1, "PAPI_MULTIPLEX": 1})
    assert json.loads(done.stdout) == output()
    assert COUNT in done.stderr and os.listdir(OUTPUT)[0] in done.stderr


@pytest.mark.skipif(not shutil.which("papi_hl_output_writer"), reason="papi-tools is missing")
@pytest.mark.parametrize("kind", ["summary", "detail"])
def test_debians_writer_reads_it(kind):
    play("+a 1 ?a +b 2 -b +b 4 -b -a +open", events=f"{COUNT},fake:::real,nothing")
    written = json.loads(run("papi_hl_output_writer", "--type", kind).stdout)
    if kind == "summary":
        assert written["a"][COUNT] == 7 and written["b"]["Region count"] == 2
        assert written["b"][COUNT] == {"min": 2, "median": 3, "max": 4}
    else:
        (rank,) = written["ranks"].values()
        assert len(rank["threads"]["0"]["regions"]) == 4


def test_they_are_ergon_regions_and_survive_a_kill():
    ergon("run", "-o", "killed.ergon", "--", program("papi_regions"),
          *"+a +b -b +b -b kill".split(), env={"PAPI_EVENTS": COUNT}, status=-signal.SIGKILL)
    (process,) = report("killed.ergon")["processes"]
    assert {tuple(region["path"]): region["calls"] for region in process["regions"]} == \
        {("a",): 1, ("a", "b"): 2}
