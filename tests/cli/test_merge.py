"""lull merge."""

import pytest
from conftest import ROOT

RESULT = (ROOT / "tests/fixtures/result-v1.json").read_text("utf-8")


def shard(project, number, count, *flags, name=None, **options):
    name = name or f"{number}.json"
    project.lull("suite", "-o", name, f"--num-shards={count}", f"--run-shard={number}", *flags,
                 **options)
    return name


@pytest.fixture
def shards(project):
    project.suite({f"{i}.test": "RUN: false" if i == 3 else "RUN: true" for i in range(5)})
    return [shard(project, number, 3) for number in (1, 2, 3)]


def test_shards_make_the_whole_run(project, shards):
    merged = project.lull("merge", *reversed(shards), "-o", "result.json")
    assert merged.status == 1 and "Total Discovered Tests: 5" in merged.out
    assert {test["lull"]["host"] for test in merged.report["tests"]} == {0, 1, 2}
    lanes = {(test["lull"]["worker"], test["lull"]["host"]) for test in merged.report["tests"]}
    assert len(lanes) == len(dict(lanes))
    assert all(t["lull"]["start_s"] + t["elapsed"] <= merged.report["elapsed"] + 0.001
               for t in merged.report["tests"])
    assert merged.codes == project.run().codes


def test_empty_shard_counts(project):
    project.suite({"only.test": "RUN: true"})
    merged = project.lull("merge", shard(project, 1, 2), shard(project, 2, 2), "-o", "result.json")
    assert (merged.status, merged.codes) == (0, {"only.test": "PASS"})


def test_wrong_sets_of_shards_are_refused(project, shards):
    project.lull("suite", "-o", "whole.json")
    first, second, third = shards
    for files, message in [
        ([first], "missing shards 2, 3 of 3"),
        ([first, third], "missing shard 2 of 3"),
        ([first, second, second], "shard 2 of 3 is repeated"),
        ([first, second, shard(project, 3, 4, name="of4.json")], "is one of 4"),
        ([first, second, shard(project, 3, 3, "--filter=[0-3].test", name="other.json")],
         "different sets of tests"),
        ([first, shard(project, 2, 3, name="old.json", env={"LULL_REVISION": "old"}),
          shard(project, 3, 3, name="new.json", env={"LULL_REVISION": "new"})], "from revision"),
        ([*shards, "whole.json"], "is a shard and whole.json is not"),
        (["whole.json", "whole.json"], "'demo :: 0.test' is repeated"),
        ([*shards, "absent.json"], "cannot read absent.json"),
        ([], "name the results"),
    ]:
        run = project.lull("merge", *files, "-o", "result.json")
        assert (run.status, run.report) == (2, None) and message in run.err, run


def test_runs_of_different_tests_combine(project):
    project.suite({f"{name}.test": "RUN: true" for name in "abc"})
    for name in "ab":
        project.lull("suite", "-o", f"{name}.json", f"--filter={name}.test")
    merged = project.lull("merge", "a.json", "b.json", "-o", "result.json")
    assert (merged.status, merged.codes) == (0, {"a.test": "PASS", "b.test": "PASS"})
    assert [test["name"] for test in merged.report["lull"]["unrun"]] == ["demo :: c.test"]


@pytest.mark.parametrize("text, message", [
    ("", "bad.json:1: the file ends early"),
    (RESULT[:len(RESULT) // 2], "ends early"),
    (RESULT + RESULT, "the end of the file was expected"),
    ("<testsuites/>", "a JSON object was expected"),
    ('{"tests": [{"name": "a :: b", "code": "PASS"}]}', "not a result that `lull -o` wrote"),
    ('{"lull_history": 1}\n' * 2, "not a result that `lull -o` wrote"),
    (RESULT.replace('"version":1', '"version":2'), "use a newer lull"),
    (RESULT.replace('"launch":8', '"launch":9'), "a launch that is not listed"),
    (RESULT.replace('"code":"PASS"', '"code":"FINE"'), '"code" has a value'),
    ('{"deep":' + "[" * 100000, "nested more than"),
], ids=range(10))
def test_bad_file_is_named(project, text, message):
    project.write("bad.json", text.encode())
    run = project.lull("merge", "bad.json")
    assert run.status == 2 and "bad.json:" in run.err and message in run.err, run
