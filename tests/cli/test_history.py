"""--history and lull history."""
import json

from conftest import ROOT

RECORDS = (ROOT / "tests/fixtures/history-v1.jsonl").read_text("utf-8")


def test_runs_add_up_to_a_trend(project):
    for value in (10, 10, 15):
        project.run_one(f"MEASURE: echo lull-sample: nap {value}ms\nEXPECT: nap < 20ms\n",
                        "--history", "history", env={"LULL_REVISION": f"r{value}"})
    out = project.lull("history", "history").out
    assert "(this one): 1 test\n  demo :: one.test  [...]\n" in out
    assert "nap  ▁▁█  15 ms, +50.0% on the earlier median, headroom 25.0%" in out
    last = json.loads((project.path / "history").read_text().splitlines()[-1])
    assert last["revision"] == "r15"


def test_cut_last_record_loses_only_itself(project):
    history = project.write("history", RECORDS[:-30].encode())
    assert project.run_one("RUN: false", "--history", history).status == 1
    assert history.read_text().startswith(RECORDS[:-30] + "\n{")
    run = project.lull("history", history)
    assert run.status == 0 and "demo :: one.test  [F]" in run.out and "[...F]" in run.out, run
    assert f"history:{len(RECORDS.splitlines())}: passed over 1 damaged record" in run.err


def test_corrupt_history_is_not_fatal(project):
    project.write("history", bytes(range(256)))
    assert project.run_one("RUN: true", "--history", "history", "--html", "page").status == 0
    assert "demo :: one.test  [.]" in project.lull("history", "-a", "history").out


def test_concurrent_writers_keep_every_record(project):
    result = json.loads((ROOT / "tests/fixtures/result-v1.json").read_text("utf-8"))
    plain = next(test for test in result["tests"] if test["lull"]["path"] == "plain.test")
    for writer in range(4):
        result["tests"] = [{**plain, "lull": {**plain["lull"], "path": f"{writer}/{i}"}}
                           for i in range(1000)]
        project.write(f"{writer}.json", json.dumps(result).encode())
    writers = [project.start("merge", "-q", f"{n}.json", "--history", "history") for n in range(4)]
    for writer in writers:
        writer.communicate()
    lines = (project.path / "history").read_text().splitlines()
    assert len({json.loads(line)["name"] for line in lines}) == len(lines) == 4000


def test_machines_stay_apart_and_newer_records_are_passed_over(project):
    other = RECORDS.replace("00000000c0ffee00", "1111111111111111")
    project.write("history", RECORDS + other + '{"lull_history": 2, "code": 7}\n')
    run = project.lull("history", "history", "--filter", "SLOW")
    assert run.out.count("slow.c  [...FF]") == 2 and "plain.test" not in run.out
    assert "1 record from a newer lull" in run.err


def test_result_recorded_twice_counts_once(project):
    project.suite({"one.test": "RUN: false"})
    project.lull("suite", "-o", "run.json", "--history", "history")
    project.lull("merge", "run.json", "--history", "history")
    assert "one.test  [F]" in project.lull("history", "history").out


def test_only_the_latest_runs_are_shown(project):
    record = json.loads(RECORDS.splitlines()[-1])
    project.write("history", "\r\n".join(
        json.dumps({**record, "time_unix_s": i, "code": "PASS" if i < 119 else "FAIL"})
        for i in range(120)).encode())
    assert f"[{'.' * 49}F]" in project.lull("history", "history").out


def test_nothing_to_show_is_an_error(project):
    project.write("empty", b"")
    project.write("history", RECORDS)
    for args, message in [(["absent"], "cannot read absent"), (["empty"], "holds no results"),
                          ([ROOT / "tests/fixtures/result-v1.json"], "is not a history"),
                          (["."], "Is a directory"), ([], "name one history"),
                          (["history", "--filter=("], "--filter"),
                          (["history", "--filter=zzz"], "matches none")]:
        run = project.lull("history", *args)
        assert run.status == 2 and message in run.err, run
