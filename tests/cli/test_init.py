"""lull init."""
import shlex


def test_the_starter_suite_runs_with_the_command_it_prints(project):
    made = project.lull("init", "my tests/new")
    assert made.status == 0, made
    command = shlex.split(made.out.split("Run them with: lull ")[1])
    run = project.lull("-o", "result.json", "--max-wait=0", *command)
    assert run.codes["output.test"] == "PASS", run
    # Load can take a verdict away. It cannot keep every launch from meeting the bounds.
    findings = run.tests["sleep.test"]["lull"]["measurements"][0]["findings"]
    assert len(findings) == 2 and run.codes["sleep.test"] in ("PASS", "INCONCLUSIVE"), run
    for finding in findings:
        least = min(sample["value"] for sample in finding["samples"])
        assert (finding["bound_low"] or 0) <= least < (finding["bound_high"] or 1), run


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
