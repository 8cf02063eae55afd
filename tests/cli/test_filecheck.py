"""The built-in FileCheck as RUN lines meet it. tests/unit covers its language."""
import shutil

import pytest

pytestmark = pytest.mark.usefixtures("no_filecheck_on_path")


@pytest.fixture
def no_filecheck_on_path(project):
    (project.path / "bin").mkdir()
    (project.path / "bin/echo").symlink_to(shutil.which("echo"))
    project.env["PATH"] = str(project.path / "bin")


def test_reads_a_pipe_a_file_and_the_environment(project):
    run = project.run_one("""
        RUN: echo answer 42 | FileCheck %s
        RUN: echo ANSWER 7 > %t
        RUN: not FileCheck %s --input-file %t
        RUN: env FILECHECK_OPTS=--ignore-case FileCheck %s < %t
        RUN: FileCheck --help | FileCheck %s --check-prefix HELP
        CHECK: answer [[#]]
        HELP: --check-prefixes=
    """)
    assert run.test["code"] == "PASS", run


def test_a_mismatch_shows_the_pattern_and_the_nearest_input(project):
    run = project.run_one("""
        RUN: echo the anwser is 42 | FileCheck %s
        CHECK: answer is 42
    """)
    assert run.test["code"] == "FAIL", run
    assert "one.test:2:8: error: CHECK: expected string not found" in run.test["output"]
    assert "<stdin>:1:5: note: possible intended match here" in run.test["output"]


def test_a_missing_check_file_is_named(project):
    run = project.run_one("RUN: echo a | FileCheck absent.txt\n")
    assert run.test["code"] == "FAIL", run
    assert "cannot read absent.txt" in run.test["output"]


def test_one_on_the_path_comes_first(project):
    project.write("bin/FileCheck", "#!/bin/sh\necho the real one\nexit 1\n", executable=True)
    run = project.run_one("RUN: FileCheck --version\n")
    assert run.test["code"] == "FAIL", run
    assert "the real one" in run.test["output"]
