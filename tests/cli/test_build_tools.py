"""The example project under make, Automake and CTest, the Automake driver and the CI recipes."""
import re
import shutil

import pytest

from conftest import ROOT
from installed import Installed, needs

UNSUPPORTED = "REQUIRES: absent\nRUN: true\n"


@pytest.fixture
def installed(project):
    shutil.copytree(ROOT / "config/example", project.path / "example",
                    copy_function=shutil.copyfile)
    project.env["LIT_OPTS"] = "--max-wait=0"
    return Installed(project)


def break_example(project):
    project.write("example/timing/nap.test", "RUN: not nap\n")
    project.write("example/timing/memory.test", UNSUPPORTED)


def test_plain_make(project, installed):
    check = ["make", "-j2", "-f", "plain.mk", "check"]
    installed.run(*check, folder="example")
    assert (project.path / "example/results.xml").read_text().count("<testcase ") == 2
    break_example(project)
    assert "FAIL: example :: nap.test" in installed.run(*check, folder="example", status=2)


@needs("autoreconf", "automake")
def test_automake(project, installed):
    (project.path / "build").mkdir()
    installed.run("autoreconf", "-i", "example")
    installed.run("../example/configure", "--disable-dependency-tracking", folder="build")
    assert "# PASS:  2" in installed.run("make", "-j2", "check", folder="build")
    assert not (project.path / "example/timing/Output").exists()

    break_example(project)
    said = installed.run("make", "check", folder="build", status=2)
    assert "# FAIL:  1" in said and "# SKIP:  1" in said
    assert "not nap" in (project.path / "build/test-suite.log").read_text()


@needs("cmake", "ctest")
def test_ctest(project, installed):
    installed.run("cmake", "-S", "example", "-B", "build")
    installed.run("cmake", "--build", "build")
    ctest = ["ctest", "-j2"]
    assert len(re.findall(r"Test +#\d: .* Passed", installed.run(*ctest, folder="build"))) == 3

    break_example(project)
    said = installed.run(*ctest, "-L", "lull", folder="build", status=8)
    assert "timing/nap.test (Failed)" in said and "timing/memory.test (Skipped)" in said


@needs("cmake")
def test_cmake_checks_the_version(project, installed):
    project.write("wanting/CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.16)
        project(wanting NONE)
        foreach(wanted 0.0.1 0.1 999)
          unset(Lull_DIR CACHE)
          find_package(Lull ${wanted} QUIET)
          message("${wanted}=${Lull_FOUND}")
        endforeach()
        """)
    assert "0.0.1=1\n0.1=1\n999=0\n" in installed.run("cmake", "-S", "wanting", "-B", "build")


def drive(installed, path, *options):
    """Runs the Automake driver, and returns the lines of its .trs file."""
    said = installed.run(installed.prefix / "share/lull/automake-driver", "--test-name", path,
                         "--log-file", "t.log", "--trs-file=t.trs", *options, "--", "lull", path)
    lines = (installed.project.path / "t.trs").read_text().splitlines()
    assert [line.replace(":", "", 1) for line in said.splitlines()] == \
        [line.replace(":test-result: ", "", 1) for line in lines[:-3]]
    return lines


def test_the_driver_gives_a_result_for_each_test_of_a_folder(project, installed):
    project.suite({"pass.test": "RUN: echo 'FAIL: demo :: echoed (1 of 1)'",
                   "fail.test": "RUN: false", "skip.test": UNSUPPORTED, "error.test": "no line",
                   "xfail.test": "XFAIL: *\nRUN: false", "xpass.test": "XFAIL: *\nRUN: true"})
    assert sorted(drive(installed, "suite")) == [
        ":copy-in-global-log: yes", ":global-test-result: ERROR", ":recheck: yes",
        ":test-result: ERROR demo :: error.test (unresolved)",
        ":test-result: FAIL demo :: fail.test",
        ":test-result: PASS demo :: pass.test",
        ":test-result: SKIP demo :: skip.test (unsupported)",
        ":test-result: XFAIL demo :: xfail.test",
        ":test-result: XPASS demo :: xpass.test"]

    for path, options, result, recheck in [
            ("suite/pass.test", [], "PASS", "no"),
            ("suite/pass.test", ["--expect-failure", "yes"], "XPASS", "yes"),
            ("suite/fail.test", ["--expect-failure", "yes"], "XFAIL", "no"),
            ("suite/error.test", ["--enable-hard-errors", "no"], "FAIL", "yes"),
            ("suite/absent.test", [], "ERROR", "yes")]:
        assert drive(installed, path, *options)[1:3] == [
            f":global-test-result: {result}", f":recheck: {recheck}"]


@pytest.mark.parametrize("recipe", ["github-actions.yml", "gitlab-ci.yml", "Jenkinsfile"])
def test_the_commands_of_a_ci_recipe_write_its_reports(project, installed, recipe):
    project.write("timing/lull.ini", "[suite]\nname = ci\nsuffixes = .test\n")
    for name in "abcd":
        project.write(f"timing/{name}.test", "RUN: true\n")
    text = (ROOT / "config/ci" / recipe).read_text()
    commands = re.findall(r"(?:^ +|- |')(lull [^'\n]+(?:\n +-\S.*)*)", text, re.MULTILINE)
    for command in commands:
        for index in "123" if "CI_NODE" in command else "1":
            installed.run("env", "GITHUB_STEP_SUMMARY=summary.md", "CI_NODE_TOTAL=3",
                          f"CI_NODE_INDEX={index}", "sh", "-c", " ".join(command.split()))
    assert (project.path / "results.xml").read_text().count("<testcase ") == 4
    assert (project.path / "results.html").exists()
