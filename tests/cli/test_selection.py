"""lit's flags and variables for choosing, ordering and sharding tests."""
import json
import re

import pytest

from conftest import ROOT

NAMES = [f"{letter}.test" for letter in "abcdef"]
TIMES = "suite/.lit_test_times.txt"


@pytest.fixture
def six(project):
    project.suite({name: "RUN: true\n" for name in NAMES})
    return project


def order(project, *args, **options):
    """The first letters of the tests that ran, in order."""
    run = project.run("-j1", "--skip-test-time-recording", *args, **options)
    assert run.status == 0, run
    return "".join(re.findall(r"^PASS: demo :: (.)", run.out, re.MULTILINE))


def test_filters_from_flags_variables_and_files(six):
    assert order(six, "--filter", r":: [A-C]\.", "--filter-out=b") == "ac"
    assert order(six, env={"LIT_FILTER": r"[ab]\.", "LIT_FILTER_OUT": "a"}) == "b"
    assert order(six, "--filter=c", env={"LIT_FILTER": "a"}) == "c"
    assert order(six, "--filter=c", env={"LIT_OPTS": "--filter ':: f'"}) == "f"
    six.write("inner", b"--max-tests=2")
    six.write("flags", b"\xef\xbb\xbf--filter-out\r\n:: a\r\n\r\n@inner\r\n")
    assert order(six, "@flags") == "bc"


def test_an_empty_selection_is_an_error_unless_allowed(six):
    run = six.run("--filter=nothing")
    assert run.status == 2 and "--allow-empty-runs" in run.err
    run = six.run("--filter=nothing", "--allow-empty-runs")
    assert run.status == 0 and run.report["tests"] == []


def test_failures_run_first_and_then_the_longest(six):
    six.write(TIMES, "1.0e+00 b.test\n-1e-6 e.test\n3 d.test\n")
    assert order(six) == "edbacf"
    assert order(six, "--order=lexical") == "abcdef"
    assert order(six, "--filter-failed") == "e"
    assert order(six, "--max-tests=2") == "ed"
    shuffled = {order(six, "--shuffle") for _ in range(4)}
    assert len(shuffled) > 1 and {"".join(sorted(one)) for one in shuffled} == {"abcdef"}


def test_times_are_recorded_and_a_corrupt_file_is_mended(six):
    six.write("suite/a.test", "RUN: false\n")
    six.write(TIMES, b"garbage\n\xff\xfe\nnan b.test\n7 f.test\n1e999 c.test\n2.5")
    assert six.run("--filter", r"[ab]\.").codes == {"a.test": "FAIL", "b.test": "PASS"}
    times = {name: float(time) for time, name in map(str.split, (six.path / TIMES).open())}
    assert times.keys() == {"a.test", "b.test", "f.test"}
    assert times["a.test"] < 0 < times["b.test"] and times["f.test"] == 7


def shard(number, *more):
    return "--num-shards=3", f"--run-shard={number}", "--order=lexical", *more


def test_shards_do_not_depend_on_local_history(six):
    assert [order(six, *shard(n)) for n in (1, 2, 3)] == ["ad", "be", "cf"]
    six.write(TIMES, "-9 f.test\n5 e.test\n")
    assert order(six, env={"LIT_NUM_SHARDS": "3", "LIT_RUN_SHARD": "2"}) == "eb"
    assert [order(six, *shard(n, "--filter-failed")) for n in (1, 2, 3)] == ["", "", "f"]


def test_shards_are_balanced_by_a_given_file_in_either_form(six):
    times = dict(zip(NAMES, [1, 1, 1, 1, 4, 9]))
    six.write("times.txt", "".join(f"{time} {name}\n" for name, time in times.items()))
    six.write("times.json", json.dumps(
        {"tests": [{"name": f"demo :: {name}", "elapsed": time} for name, time in times.items()]}))
    for file in ("times.txt", "times.json"):
        assert [order(six, *shard(n, "--shard-times", file)) for n in (1, 2, 3)] == [
            "f", "e", "abcd"]


def test_only_shards_of_one_split_merge(six):
    six.write("times.txt", "9 f.test\n1 a.test\n")
    for name, flags in [("1", shard(1)), ("2", shard(2)), ("3", shard(3)),
                        ("other", shard(3, "--shard-times=times.txt"))]:
        assert six.lull("-o", name, *flags, "suite").status == 0
    assert list(six.lull("merge", "-o", "result.json", "1", "2", "3").codes) == NAMES
    assert six.lull("merge", "1", "2", "other").status == 2


def test_an_empty_shard_still_reports(six):
    run = six.run("--num-shards=9", "--run-shard=9")
    assert run.status == 0 and run.report["tests"] == []


def test_xfail_lists(project):
    project.suite({"a.test": "RUN: false\n", "b.test": "RUN: true\n",
                   "c.test": "XFAIL: *\nRUN: true\n"})
    assert project.run("--xfail=demo :: b.test;a.test", env={"LIT_XFAIL_NOT": "c.test"}).codes == {
        "a.test": "XFAIL", "b.test": "XPASS", "c.test": "PASS"}
    assert project.run("--exclude-xfail", "--xfail=a.test").codes == {"b.test": "PASS"}


def test_exit_status(project):
    project.suite({"a.test": "RUN: false\n", "b.test": "REQUIRES: nothing\nRUN: true\n",
                   "c.test": "RUN: test -f %t || not touch %t\n"})
    assert project.run("--filter=a.test").status == 1
    assert project.run("--filter=a.test", "--ignore-fail").status == 0
    assert project.run("--filter=a.test", "--no-execute").status == 0
    assert project.run("--filter=b.test").status == 0
    assert project.run("--filter=b.test", "--skip-code=77").status == 77
    flaky = project.run("--filter=c.test", "--max-retries-per-test=1", "--flaky=fail")
    assert (flaky.status, flaky.test["code"]) == (1, "FLAKYPASS")
    assert project.run("--filter-out=a.test", "--skip-code=77").status == 0


def test_a_run_cut_short_fails_even_with_ignore_fail(project):
    assert project.run_one("RUN: sleep 100\n", "--max-time=50ms", "--ignore-fail").status == 1


def test_tests_are_marked_timing_sensitive_without_an_edit(project):
    project.suite({"api/a.test": "RUN: false\n", "b.test": "RUN: false\n", "c.test": "RUN: false\n"},
                  "timing-sensitive = ^api/")
    run = project.run("--timing-sensitive", "^b")
    assert {path: test["lull"].get("timing", False) for path, test in run.tests.items()} == {
        "api/a.test": True, "b.test": True, "c.test": False}


def test_valgrind_wraps_the_script(project):
    project.write("bin/valgrind", '#!/bin/sh\necho "$@" > "$0.arguments"\n', executable=True)
    env = {"PATH": f"{project.path}/bin:{project.env['PATH']}"}
    run = project.run_one("REQUIRES: valgrind, vg_leak\nRUN: true\n", "--vg", "--vg-leak",
                          "--vg-arg=--mine", ini="shell = bash", env=env)
    assert run.test["code"] == "PASS"
    assert "--leak-check=full --mine" in (project.path / "bin/valgrind.arguments").read_text()


def test_listings_run_nothing(project):
    project.suite({"a.test": "REQUIRES: b && !a\nXFAIL: *, a || c\nRUN: touch %S/ran\n"},
                  "[substitutions]\n%cc = cc")
    assert project.lull("--show-used-features", "suite").out == "a b c\n"
    suites = project.lull("--show-suites", "suite").out
    assert "  demo - 1 tests\n" in suites and "Available Substitutions: %cc => cc\n" in suites
    assert "none run" in project.lull("suite", env={"MAKEFLAGS": "n"}).out
    assert {file.name for file in (project.path / "suite").iterdir()} == {"a.test", "lull.ini"}


@pytest.mark.parametrize("args, env, message", [
    (["--ctest-config=Debug"], {}, "--ctest-config needs --ctest"),
    (["--update-tests"], {}, "--update-tests needs a Python config"),
    (["--fliter=x"], {}, "did you mean --filter?"),
    (["--filter=("], {}, "--filter: bad regular expression"),
    (["--order=best"], {}, "expected smart, lexical or random"),
    (["--run-shard=1"], {}, "must be given together"),
    (["--num-shards=2", "--run-shard=3"], {}, "from 1 to --num-shards"),
    ([*shard(1), "--shard-times=absent"], {}, "cannot read absent"),
    ([*shard(1), "--shard-times=self"], {}, "self: expected SECONDS PATH, not '@self'"),
    (["--junit=suite/one.test/report.xml"], {}, "report.xml"),
    (["@self"], {}, "does it name itself?"),
    ([], {"LIT_OPTS": "--order=best"}, "LIT_OPTS: --order"),
    ([], {"LIT_MAX_WORKERS": "many"}, "LIT_MAX_WORKERS: "),
])
def test_bad_usage_is_refused_before_anything_runs(project, args, env, message):
    project.write("self", "@self\n")
    run = project.run_one("RUN: touch %S/ran\n", *args, env=env)
    assert run.status == 2 and message in run.err, run
    assert not (project.path / "suite/ran").exists()


def test_the_manual_has_every_flag(project):
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("configuration.md", "reports.md"))
    flags = re.findall(r"(?:^  |, )(--?[\w-]+)", project.lull("--help").out, re.MULTILINE)
    assert len(flags) > 70
    assert [flag for flag in flags if not re.search(f"`{flag}[` =]", manual)] == []
