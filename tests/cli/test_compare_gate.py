"""A gate never passes what it did not check."""
import os
import xml.etree.ElementTree as ElementTree

import pytest
from repository import STEP, Repository, figures, rows

GATE = "--max-slowdown=5%"
TEST = STEP + "# EXPECT: a < 1000\n"
STEADY = {"steady": figures(a=5), "suite/steady.test": "# MEASURE: cat %S/../steady\n# EXPECT: a < 9\n"}
INI = "[suite]\nname = demo\nsuffixes = .test\n"


@pytest.fixture
def repo(project):
    return Repository(project)


def program(value):
    return f"#!/bin/sh\necho lull-sample: a {value} cycles\n"


@pytest.mark.parametrize("change", [
    {"suite/a.test": None, "suite/startup.test": TEST},
    {"suite/a.test": None, "suite/startup.test": TEST.replace("cat", "cat -u")},
    {"suite/a.test": "# MEASURE: grep . %S/../steady\n# EXPECT: a < 9\n" + TEST.replace("cat", "cat -u")},
], ids=["renamed", "renamed and edited", "edited beside a new step"])
def test_a_change_to_the_suite_hides_no_slowdown(repo, change):
    repo.change({**STEADY, "figures": figures(a=10), "suite/a.test": TEST},
                {"figures": figures(a=100), **change})
    run = repo.compare(GATE)
    assert run.status == 1 and rows(run)[0][2:5] == ["10 cycles", "100 cycles", "10.0 x slower"], run


def test_a_renamed_folder_is_followed(repo):
    repo.change({"figures": figures(a=10), "suite/a.test": TEST}, {"figures": figures(a=100)})
    repo.git("mv", "suite", "benchmarks")
    run = repo.compare(GATE, paths=("main", "benchmarks"))
    assert run.status == 1 and "10.0 x slower" in run.out, run


@pytest.mark.parametrize("old, new, why", [
    ("# RUN: true\n", "# RUN: true\n", "no MEASURE: step was run"),
    (TEST, "# REQUIRES: nothing\n" + TEST, "measured anything"),
    ("# RUN: true\n", TEST, "measured on both sides"),
], ids=["no step", "unsupported", "all new"])
def test_a_gate_that_compared_nothing_is_red(repo, old, new, why):
    repo.change({"figures": figures(a=10), "suite/a.test": old}, {"suite/a.test": new})
    run = repo.compare(GATE, "-q", "--junit=../out.xml")
    assert run.status == 1 and "the gate compared nothing" in run.out and why in run.out, run
    assert why in ElementTree.parse(repo.project.path / "out.xml").find(".//error").get("message")
    assert repo.compare().status == 0


def test_a_shard_need_not_compare_what_another_does(repo):
    repo.change({"figures": figures(a=10), "suite/a.test": TEST, "suite/b.test": "# RUN: true\n"}, {})
    for shard in 1, 2:
        assert repo.compare(GATE, "--num-shards=2", f"--run-shard={shard}").status == 0


@pytest.mark.parametrize("command, build, why", [
    ("{outside}/app %S/lull.ini", False, "which is outside the trees"),
    ("'{top}/app' %S/lull.ini", False, "which is in your tree"),
    ("installed %S/lull.ini", True, "which --build wrote"),
    ("installed", False, "names nothing in their trees"),
])
def test_both_sides_may_not_run_one_program(repo, command, build, why):
    outside = repo.project.write("outside/app", program(10), executable=True).parent
    installed = repo.project.write("bin/installed", program(10), executable=True)
    command = command.format(outside=outside, top=repo.top)
    repo.change({**STEADY, "app": program(10), "suite/a.test": f"# MEASURE: {command}\n# EXPECT: a < 99\n"},
                {"app": program(20)})
    run = repo.compare(GATE, *[f"--build=cp app {installed}"] * build,
                       env={"PATH": f"{installed.parent}:{os.environ['PATH']}"})
    assert (run.status, run.codes) == (1, {"a.test": "UNRESOLVED", "steady.test": "PASS"}), run
    assert "a.test:1: both sides would run" in run.out and why in run.out, run


def test_head_against_itself_is_said_aloud(repo):
    repo.commit({"figures": figures(a=10), "suite/a.test": TEST})
    run = repo.compare(GATE, "--markdown=../out.md")
    assert run.status == 0 and "compared with itself" in run.err, run
    assert "the same commit" in (repo.project.path / "out.md").read_text()
    repo.write({"figures": figures(a=9)})
    assert "itself" not in repo.compare(GATE).err


@pytest.mark.parametrize("files, message, builds", [
    ({"benchmarks/a.test": TEST}, "there is no lull.ini", 0),
    ({"benchmarks/a.test": TEST, "benchmarks/lull.ini": INI + "sufixes = .c\n"}, "lull.ini:4", 0),
    ({}, "no tests in benchmarks", 1),
])
def test_the_suite_is_checked_before_it_is_built_for(repo, files, message, builds):
    repo.change(files, {})
    run = repo.compare("--build=true", paths=("main", "benchmarks"))
    assert run.status == 2 and message in run.err and run.err.count("building") == builds, run
