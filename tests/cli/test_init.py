"""lull init."""
import re
import shlex

from bounds import widen


def test_the_starter_suite_runs_with_the_command_it_prints(project):
    made = project.lull("init", "my tests/new")
    assert made.status == 0, made
    command = shlex.split(made.out.split("Run them with: lull ")[1])
    sleep = project.path / "my tests/new/sleep.test"
    low_ms, high_ms = map(int, re.findall(r"EXPECT: wall \S+ (\d+)ms", sleep.read_text()))
    sleep.write_text(widen(sleep.read_text()))
    run = project.lull("-o", "result.json", "--max-wait=0", *command)
    assert (run.status, run.codes) == (0, {"output.test": "PASS", "sleep.test": "PASS"}), run
    # The test sleeps for 20 ms, and no load can make that shorter.
    lower, _ = run.tests["sleep.test"]["lull"]["measurements"][0]["findings"]
    assert min(sample["value"] for sample in lower["samples"]) >= 0.02, run
    assert low_ms < 20 < high_ms


def test_the_default_is_the_current_folder(project):
    assert project.lull("init").status == 0
    assert (project.path / "lull.ini").exists()


def test_a_file_in_the_way_is_kept_and_nothing_is_added(project):
    mine = project.write("suite/output.test", "mine")
    run = project.lull("init", "suite")
    assert run.status == 2 and "suite/output.test exists" in run.err, run
    assert list(mine.parent.iterdir()) == [mine]
    assert mine.read_text() == "mine"


def test_a_dangling_link_is_not_written_through(project):
    (project.path / "lull.ini").symlink_to("elsewhere")
    assert project.lull("init").status == 2
    assert not (project.path / "elsewhere").exists()


def test_bad_usage(project):
    project.write("file", "")
    run = project.lull("init", "file")
    assert run.status == 2 and "cannot create the folder file" in run.err, run
    assert project.lull("init", "one", "two").status == 2
    assert not (project.path / "one").exists()
