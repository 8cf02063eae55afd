"""Each report's format, pinned by converting a stored result.

The files in tests/fixtures are as their release wrote them, and never change. After a deliberate
change of format, run with UPDATE_GOLDEN=1 and read the difference in tests/golden.
"""
import json
import os
import re
import resource
import xml.etree.ElementTree as ElementTree

import pytest
from conftest import ROOT

RESULT = ROOT / "tests/fixtures/result-v1.json"
HISTORY = ROOT / "tests/fixtures/history-v1.jsonl"


def assert_golden(name, text):
    golden = ROOT / "tests/golden" / name
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(text, "utf-8")
    assert text == golden.read_text("utf-8")


@pytest.mark.parametrize("flag, name", [
    ("--junit", "junit.xml"), ("--markdown", "summary.md"), ("--benchmark-json", "benchmark.json"),
    ("--time-trace-output", "trace.json"), ("--history", "history.jsonl")])
def test_report_file(project, flag, name):
    assert project.lull("merge", RESULT, flag, name).status == 1
    assert_golden(name, (project.path / name).read_text("utf-8"))


@pytest.mark.parametrize("flags, name", [
    ("--time-tests --suggest-bounds", "console.txt"), ("-q", "console-quiet.txt"),
    ("-sv --show-samples --show-unsupported", "console-verbose.txt")])
def test_console(project, flags, name):
    assert_golden(name, project.lull("merge", RESULT, *flags.split()).out)


def test_first_history_format_opens_whole(project):
    run = project.lull("history", HISTORY, "--suggest-bounds")
    assert (run.status, run.err) == (0, "")
    assert_golden("trends.txt", run.out)


def assert_holds(new, old):
    """A later release may add keys, and word its explanations differently."""
    if isinstance(old, dict):
        if "output" in old and "lull" in old:
            length = old["lull"]["log_bytes"]
            assert new["output"].encode()[:length] == old["output"].encode()[:length]
            old = {**old, "output": new["output"]}
        for key in old.keys() - {"release"}:
            assert_holds(new[key], old[key])
    elif isinstance(old, list):
        assert len(new) == len(old)
        for pair in zip(new, old):
            assert_holds(*pair)
    else:
        assert new == old


def test_first_result_format_opens_whole(project):
    first = project.lull("merge", RESULT, "-o", "result.json")
    assert_holds(first.report, json.loads(RESULT.read_text("utf-8")))
    assert first.tests["timing/good.test"]["metrics"] == {
        "wall": 0.018, "wall#2": 0.083, "wall#2/baseline": 1.012, "rate": 2000}
    assert first.tests["timing/slow.c"]["output"].count("slow.c:3: FAIL") == 1


def test_stored_metrics_stay_as_an_earlier_rule_gave_them(project):
    """The first release gave the raw figure unless the verdict rested on the corrected one."""
    result = json.loads(RESULT.read_text("utf-8"))
    slow = next(test for test in result["tests"] if test["name"].endswith("slow.c"))
    slow["lull"]["measurements"][0]["findings"][0]["corrected"]["value"] = 0.012
    project.write("result.json.old", json.dumps(result))
    for _ in range(2):
        run = project.lull("merge", "result.json.old", "-o", "result.json")
        assert run.tests["timing/slow.c"]["metrics"] == {"sleep": 0.01253}
        project.write("result.json.old", json.dumps(run.report))


@pytest.mark.parametrize("dimension, bound_low, unit, value", [
    ("count", 1000, "1/(count)", 1 / 2000), ("count", None, "count", 2000),
    ("bytes/s", 1000, "1/(bytes/s)", 1 / 2000), ("1/s", None, "1/(1/s)", 1 / 2000)])
def test_benchmark_json_makes_smaller_better(project, dimension, bound_low, unit, value):
    result = json.loads(RESULT.read_text("utf-8"))
    good = next(test for test in result["tests"] if test["name"].endswith("good.test"))
    rate = next(finding for step in good["lull"]["measurements"] for finding in step["findings"]
                if finding["left"] == "rate")
    rate.update(dimension=dimension, bound_low=bound_low)
    project.write("changed.json", json.dumps(result))
    project.lull("merge", "changed.json", "--benchmark-json", "benchmark.json")
    figures = json.loads((project.path / "benchmark.json").read_text("utf-8"))
    assert [(figure["unit"], figure["value"]) for figure in figures
            if figure["name"].endswith(": rate")] == [(unit, value)]


def test_result_as_other_tools_save_it(project):
    plain = project.lull("merge", RESULT, "-o", "result.json").report
    text = json.dumps({**plain, "added": [{"later": None}]}, indent="\t", sort_keys=True)
    project.write("saved.json", b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert project.lull("merge", "saved.json", "-o", "result.json").report == plain


def test_every_stored_field_is_documented(project):
    def keys(value):
        if isinstance(value, dict):
            return set(value).union(*(keys(v) for k, v in value.items() if k != "metrics"))
        return set().union(*map(keys, value)) if isinstance(value, list) else set()

    run = project.lull("merge", RESULT, "-o", "result.json", "--history", "history")
    records = [json.loads(line) for line in (project.path / "history").read_text().splitlines()]
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/json.md").read_text("utf-8")))
    assert keys([run.report, records]) - documented == set()


def junit_cases(project, *flags):
    project.lull("merge", RESULT, "--junit", "junit.xml", *flags)
    junitparser = pytest.importorskip("junitparser")
    suites = list(junitparser.JUnitXml.fromfile(str(project.path / "junit.xml")))
    for suite in suites:
        kinds = [type(result) for case in suite for result in case.result]
        assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (
            len(list(suite)), *map(kinds.count, (junitparser.Failure, junitparser.Error,
                                                 junitparser.Skipped)))
    # Before version 2, junitparser escapes what case.name returns.
    return {case._elem.get("name"): case for suite in suites for case in suite}


def test_junit_reads_back(project):
    cases = junit_cases(project)
    assert {name: [type(r).__name__ for r in case.result] for name, case in cases.items()} == {
        "slow.c": ["Failure"], "broken <b>&.test": ["Failure"], "shaky.test": ["Failure"],
        "typo.test": ["Error"], "busy.test": ["Failure"], "cycles.test": ["Skipped"],
        "late.test": ["Skipped"], "good.test": [], "plain.test": [], "retried.test": []}
    assert cases["slow.c"].classname == "demo.timing"
    assert "corrected 18 ms" in cases["good.test"].system_out


def test_junit_follows_strictness_and_can_keep_only_failures(project):
    cases = junit_cases(project, "--inconclusive=fail", "--flaky=fail", "--report-failures-only")
    assert [r.type for r in cases["busy.test"].result] == ["INCONCLUSIVE"]
    assert [r.type for r in cases["retried.test"].result] == ["FLAKYPASS"]
    assert len(cases) == 6


def test_junit_properties_and_file_on_request(project):
    project.lull("merge", RESULT, "--junit", "junit.xml", "--junit-properties", "--junit-file")
    case = ElementTree.parse(project.path / "junit.xml").find(".//testcase[@name='slow.c']")
    assert case.get("file") == "/src/demo/timing/slow.c"
    assert {p.get("name"): p.get("value") for p in case.find("properties")} == {
        "lull.code": "FAIL", "sleep": "0.01253"}


def test_markdown_follows_what_other_steps_wrote(project):
    summary = project.write("summary.md", b"built in 3 s")
    project.lull("merge", RESULT, "--markdown", summary)
    assert summary.read_text().startswith("built in 3 s\n\n## lull: failed\n")


def test_unique_names_replace_nothing(project):
    for _ in range(2):
        project.lull("merge", RESULT, "--junit", "r.xml", "--use-unique-output-file-name")
    assert len(list(project.path.glob("r.*.xml"))) == 2


def test_full_disk_leaves_earlier_files_whole(project):
    earlier = {"r.json": b"{}", "r.xml": b"<a/>", "r.html": b"<p>", "r.md": b"text\n",
               "history": HISTORY.read_bytes()[:1500]}
    for name, content in earlier.items():
        project.write(f"out/{name}", content)
    # Python ignores SIGXFSZ, so a write past the limit fails as it does on a full disk.
    run = project.lull(
        "merge", RESULT, "-o", "out/r.json", "--junit", "out/r.xml", "--html", "out/r.html",
        "--markdown", "out/r.md", "--history", "out/history", "--time-trace-output", "trace.json",
        restore_signals=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1600, 1600)))
    assert run.status == 2
    assert all(f"cannot write out/{name}: File too large" in run.err for name in earlier), run
    assert {file.name: file.read_bytes() for file in (project.path / "out").iterdir()} == earlier
    assert len(json.loads((project.path / "trace.json").read_text())["traceEvents"]) == 9


def test_report_keeps_a_link_and_its_files_mode(project):
    target = project.write("real.xml", b"")
    target.chmod(0o600)
    (project.path / "link.xml").symlink_to("real.xml")
    project.lull("merge", RESULT, "--junit", "link.xml")
    assert target.read_text().startswith("<?xml") and target.stat().st_mode & 0o777 == 0o600


def test_report_to_redirected_stdout_keeps_the_log(project):
    log = project.write("log", b"earlier\n")
    with log.open("a") as stdout:
        project.lull("merge", RESULT, "--junit", "/dev/stdout", stdout=stdout)
    assert re.match(r"earlier\n<\?xml.*</testsuites>\n-- Testing", log.read_text(), re.DOTALL)
