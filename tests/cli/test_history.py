"""--history and lull history."""
import json
import re

from conftest import ROOT
from repository import Repository

RECORDS = (ROOT / "tests/fixtures/history-v1.jsonl").read_text("utf-8")

FIRST_NIGHT, DAY = 1767225600, 86400


def figure(value, code="PASS", key="wall", **more):
    return {"key": key, "left": "wall", "dimension": "seconds", "is_ratio": False, "code": code,
            "value": value, "bound_high": 1, **more}


def record(night, *figures, name="demo :: a.test", code="PASS", **more):
    return json.dumps({"lull_history": 1, "time_unix_s": FIRST_NIGHT + night * DAY, "machine": "m",
                       "revision": f"r{night}", "name": name, "code": code, "elapsed_s": 1,
                       "figures": figures, **more}) + "\n"


def shown(project, records, *flags):
    project.write("history", "".join(records))
    run = project.lull("history", "history", *flags)
    assert (run.status, run.err) == (0, "")
    return run.out


STEP = [record(night, figure(ms / 1000)) for night, ms in enumerate(
    [10.0, 10.1, 9.9, 10.0, 11.0, 11.1, 10.9, 11.0, 11.0])]


def test_change_is_named_with_its_size_date_and_revisions(project):
    change = "+10.0% (10 ms to 11 ms) on 2026-01-05 00:00 UTC, between r3 and r4\n"
    assert shown(project, STEP, "--changes").endswith(f"  demo :: a.test\n    wall  {change}")
    assert f"0.0% on the median since the change\n      changed {change}" in shown(project, STEP)
    assert "no change was found" in shown(project, STEP[:4] * 2, "--changes")


def test_order_in_the_file_and_repeats_make_no_difference(project):
    assert shown(project, STEP[5:] + STEP[:5][::-1] + STEP[:2]) == shown(project, STEP)


def test_inconclusive_figures_are_marked_and_move_nothing(project):
    unsure = [record(night, figure(0.5, "INCONCLUSIVE"), code="INCONCLUSIVE")
              for night in range(9, 14)]
    assert shown(project, STEP + unsure, "--changes") == shown(project, STEP, "--changes")
    assert "?????  11 ms at the last verdict" in shown(project, STEP + unsure)


def test_comparison_follows_its_ratio_and_not_the_load(project):
    ratio = figure(1.01, key="wall/baseline", dimension="count", is_ratio=True, bound_high=1.05)
    out = shown(project, [record(night, figure(0.04 if night > 4 else 0.01), ratio)
                          for night in range(9)])
    assert "1.01 x baseline (40 ms), 3.8% headroom, 0.0% on the earlier median" in out
    assert "changed" not in out


def test_costliest_tests_come_first(project):
    out = shown(project, [line for night in range(3) for line in (
        record(night, name="calm"), record(night, name="retried", code="FLAKYPASS", reruns=4),
        record(night, name="unsure", code="INCONCLUSIVE", reruns=1))])
    assert [line.split() for line in out.split("Costliest Tests (2 of 2):")[1].splitlines()[2:]] == [
        ["12", "0", "3", "retried"], ["3", "3", "3", "unsure"]]


def test_runs_add_up_to_a_trend(project):
    for value in (10, 10, 15):
        project.run_one(f"MEASURE: echo lull-sample: nap {value}ms\nEXPECT: nap < 20ms\n",
                        "--history", "history", env={"LULL_REVISION": f"r{value}"})
    out = project.lull("history", "history").out
    assert "(this one): 1 test\n  demo :: one.test  [...]\n" in out
    assert "nap  ▁▁█  15 ms, 25.0% headroom, +50.0% on the earlier median" in out
    last = json.loads((project.path / "history").read_text().splitlines()[-1])
    assert last["revision"] == "r15"


def page_data(path):
    return json.loads(re.search(r'id="report">([^<]*)<', path.read_text("utf-8"))[1])


def test_a_plain_checkout_names_the_commits_around_a_change(project):
    repo, commits = Repository(project), []
    for name in "GITHUB_SHA", "CI_COMMIT_SHA":
        project.env.pop(name, None)
    for ms in 10, 10, 10, 15, 15, 15:
        repo.commit({"suite/a.test": f"MEASURE: echo lull-sample: nap {ms}ms\nEXPECT: nap < 20ms\n"})
        commits.append(repo.git("rev-parse", "--short=12", "HEAD").strip())
        project.lull("--max-wait=0", "--history=history", "--html=page.html", repo.top / "suite")
    between = f"between {commits[2]} and {commits[3]}"
    assert between in project.lull("history", "history", "--changes").out
    trend, = page_data(project.path / "page.html")["tests"][0]["track"]["trends"]
    assert trend["changes"][0]["text"].endswith(between)


def test_two_bounds_on_one_figure_make_one_trend(project):
    step = "MEASURE: echo lull-sample: nap {}ms\nEXPECT: nap < 20ms\n"
    for _ in range(2):
        project.run_one(step.format(10) + "EXPECT: nap > 12ms\n", "--history=history", "--html=page.html")
    trend, = page_data(project.path / "page.html")["tests"][0]["track"]["trends"]
    assert (trend["bound_low"], trend["bound_high"], trend["points"][-1][2]) == (0.012, 0.02, "FAIL")
    project.run_one(step.format(10) * 2, "--history=two steps")
    assert "nap#2" in project.lull("history", "two steps").out
    assert "wall#2" not in shown(project, [record(0, figure(0.5), figure(0.5, key="wall#2"))])


def test_excused_tests_are_listed_most_often_first(project):
    runs = {"often": "ee.e", "once": ".e..", "retried": "r..."}
    out = shown(project, [
        record(night, name=name, code="PASS" if mark == "." else "FLAKYPASS",
               excuse=f"proof {night}" if mark == "e" else None)
        for name, marks in runs.items() for night, mark in enumerate(marks)])
    assert all(f"{name}  [{marks}]" in out for name, marks in runs.items())
    assert ("Excused Tests (2), most often first:\n"
            "  often: excused in 3 of 4 runs, last on 2026-01-04 00:00 UTC (r3)\n    proof 3\n"
            "  once: excused in 1 of 4 runs, last on 2026-01-02 00:00 UTC (r1)\n    proof 1\n"
            "\nFlaky Tests (1):\n  retried") in out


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
