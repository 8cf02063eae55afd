"""GoogleTest programs and plain executables, with no lit at all."""
import xml.etree.ElementTree as ElementTree

import pytest
from formats import place_cases

GOOD = {f"my_test/{name}": "PASS" for name in (
    "Good/First Good/Second Bad/Wrong Bad/Crashes Bad/Exits Bad/Hangs Bad/Upset Fixture/Case "
    "Small/Numbers/Case/0 Small/Numbers/Case/1").split()}
GOOD.update({"my_test/Good/Skips": "UNSUPPORTED", "my_test/Good/DISABLED_Off": "UNSUPPORTED"})


@pytest.fixture
def run(project):
    place_cases(project, "build/my_test")

    def start(*args, trouble="", path="build/my_test", **env):
        starts = project.write("starts", "")
        done = project.lull("-j1", "-o", "result.json", "--max-wait=0", *args, path,
                            env={"TROUBLE": trouble, "STARTS": str(starts), **env})
        done.starts = len(starts.read_text().split())
        return done
    return start


def test_cases_share_a_process_unless_told_not_to(project, run):
    done = run()
    assert (done.status, done.codes, done.starts) == (0, GOOD, 2), done
    assert "not here" in done.tests["my_test/Good/Skips"]["output"]
    assert [file.name for file in (project.path / "build").iterdir()] == ["my_test"]
    done = run("--no-batches")
    assert (done.codes, done.starts) == (GOOD, 12)


@pytest.mark.parametrize("flags", [[], ["-j2"], ["--no-batches"]])
def test_trouble_fails_only_its_own_case(project, run, flags):
    done = run(*flags, "--junit=all.xml", trouble="wrong crash exit teardown")
    failed = {f"my_test/{name}": "FAIL"
              for name in ("Bad/Wrong", "Bad/Crashes", "Bad/Exits", "Fixture/Case")}
    assert (done.status, done.codes) == (1, {**GOOD, **failed}), done
    assert "signal 6" in done.tests["my_test/Bad/Crashes"]["output"]
    assert len(ElementTree.parse(project.path / "all.xml").findall(".//failure")) == 4


def test_a_hanging_case_times_out(run):
    done = run("--timeout=0.3", "--filter=Hangs", trouble="hang")
    assert done.codes == {"my_test/Bad/Hangs": "TIMEOUT"}


def test_a_case_that_fails_only_in_company_fails(project, run):
    project.write("build/lull.ini", "[suite]\nformat = googletest\n[environment]\nTROUBLE = upset\n")
    for _ in "with no record", "having failed":
        done = run("-v", path="build")
        assert (done.status, done.codes) == (1, {**GOOD, "my_test/Bad/Upset": "FAIL"}), done
        assert "does not fail alone" in done.out
    assert run("--max-retries-per-test=1", path="build").codes["my_test/Bad/Upset"] == "FLAKYPASS"


def test_a_tear_down_that_fails_only_in_company_fails_its_suite(run):
    done = run(trouble="untidy")
    assert (done.status, done.codes) == (1, {**GOOD, "my_test/Fixture/Case": "FAIL"}), done
    assert "upset" in done.tests["my_test/Fixture/Case"]["output"]


def test_cases_that_never_ran_do_not_pass(run):
    assert run(trouble="no-device").codes == dict.fromkeys(GOOD, "UNSUPPORTED")


def test_cases_with_odd_names_are_told_apart(run):
    assert run("--filter=Named", trouble="names").codes == {
        f"my_test/Named/a{c}b": "FAIL" if c in "_ " else "PASS" for c in "-_: "}


def test_a_deflaked_case_has_a_process_of_its_own(project, run):
    project.write("build/lull.ini", "[suite]\nformat = googletest\ndeflake = yes\n[environment]\n"
                  f"STARTS = {project.path}/starts\n")
    done = run("--filter=Good", path="build")
    assert (done.status, done.starts) == (0, 4)


def test_running_nothing_is_no_pass(run):
    assert run("--filter=Absent").status == 2
    done = run(GTEST_FILTER="Absent.*")
    assert done.status == 2 and "GTEST_FILTER" in done.err
    done = run(trouble="unlistable")
    assert done.codes == {"my_test/failed_to_discover_tests_from_gtest": "FAIL"}


def test_shards_and_stress_take_single_cases(project, run):
    for shard in "12":
        run("--num-shards=2", "--run-shard", shard, "-o", f"{shard}.json")
    assert project.lull("merge", "1.json", "2.json", "-o", "result.json").codes == GOOD
    done = run("--stress=2", "--filter=Good/First|Wrong", trouble="wrong")
    assert done.starts == 5 and done.tests["my_test/Bad/Wrong"]["lull"]["stress"]["failed"] == 2


def test_a_timing_sensitive_case_runs_alone_on_reserved_cpus(run):
    done = run("--timing-sensitive=Good/First")
    assert done.codes == GOOD and done.starts == 3
    assert [name for name, test in done.tests.items() if test["lull"]["spans"]] == [
        "my_test/Good/First"]


def test_lull_ini_chooses_the_format_of_a_folder(project, run):
    project.write("build/lull.ini", "[suite]\nname = unit\nformat = GoogleTest\n")
    project.write("build/notes.c", "no test")
    project.write("build/tools/lull.ini", "[suite]\nformat = executable\n")
    project.write("build/tools/good", "#!/bin/sh\ntest -f good", executable=True)
    project.write("build/tools/bad", "#!/bin/sh\nexit 3", executable=True)
    assert run(path="build").codes == {**GOOD, "tools/good": "PASS", "tools/bad": "FAIL"}
    project.write("build/lull.ini", "[suite]\nformat = catch\n")
    assert "lull.ini:2: format: expected shtest" in run(path="build").err


def test_another_program_is_named_as_such(project):
    done = project.lull("/bin/true")
    assert done.status == 2 and "not a GoogleTest one" in done.err
