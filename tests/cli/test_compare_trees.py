"""lull compare leaves the checkout alone, and keeps a baseline only while it can be trusted."""
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from repository import Repository, figures, rows

BUILD = "--build=mkdir -p out && cp source out/figures && echo >> out/builds"


@pytest.fixture
def repo(project):
    repo = Repository(project)
    repo.change({"source": figures(a=10), ".gitignore": "Output\nout\n.lit*\n.cache\n",
                 "suite/a.test": "# MEASURE: cat %S/../out/figures\n# EXPECT: a < 1000\n"},
                {"source": figures(a=12)})
    return repo


def kept_trees(repo):
    return sorted(Path(repo.project.env["XDG_CACHE_HOME"]).glob("lull/*/tree"))


def state_of(repo):
    files = [repo.top / "source", *(repo.top / ".git").rglob("*")]
    return {path: path.read_bytes() for path in files if path.is_file()}


def replace(path, make):
    shutil.rmtree(path)
    make(path)


DAMAGE = {
    "empty HEAD": lambda tree, top: (tree / ".git/HEAD").write_text(""),
    "no repository": lambda tree, top: shutil.rmtree(tree / ".git"),
    "edited": lambda tree, top: (tree / "source").write_text(figures(a=99)),
    "the user's repository": lambda tree, top: replace(
        tree / ".git", lambda path: path.write_text(f"gitdir: {top}/.git\n")),
    "a link to the checkout": lambda tree, top: replace(tree, lambda path: path.symlink_to(top)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_inside_the_checkout_is_made_anew(repo, damage):
    repo.project.env["XDG_CACHE_HOME"] = str(repo.top / ".cache")
    repo.compare(BUILD)
    DAMAGE[damage](*kept_trees(repo), repo.top)
    repo.write({"source": figures(a=13)})
    before = state_of(repo)
    run = repo.compare(BUILD)
    assert rows(run)[0][2:4] == ["10 cycles", "13 cycles"], run
    assert state_of(repo) == before


def test_no_repository_is_taken_from_the_environment_of_a_hook(repo):
    repo.write({"source": figures(a=13)})
    before = state_of(repo)
    hook = {"GIT_DIR": str(repo.top / ".git"), "GIT_WORK_TREE": str(repo.top),
            "GIT_INDEX_FILE": str(repo.top / ".git/index")}
    run = repo.compare(BUILD + " && { grep -q 13 source || git reset -q --hard; }", env=hook)
    assert rows(run)[0][2:4] == ["10 cycles", "13 cycles"], run
    assert state_of(repo) == before


def test_a_kept_build_counts_only_for_its_commit_and_command(repo):
    once = "--build=mkdir -p out && { test -e out/figures || cp source out/figures; }"
    assert rows(repo.compare(once))[0][2] == "10 cycles"
    assert repo.compare("--max-slowdown=50%").status == 1
    repo.git("branch", "-f", "main")
    repo.commit({})
    assert repo.compare("--max-slowdown=50%").status == 1
    assert rows(repo.compare(once))[0][2] == "12 cycles"


def test_old_trees_are_pruned(repo):
    root = repo.project.path / "cache/lull"
    for name in "forgotten-0123abcd-0123abcd/tree", "recent-0123abcd-0123abcd/tree", "notes/tree":
        (root / name).mkdir(parents=True)
        if "recent" not in name:
            os.utime((root / name).parent, (0, 0))
    for number in range(4):
        repo.compare(f"{BUILD} && echo {number} > out/number")
    assert sorted(path.read_text() for path in root.glob("*/tree/out/number")) == ["1\n", "2\n", "3\n"]
    assert [tree.parent.name[:5] for tree in kept_trees(repo)] == ["my re"] * 3 + ["notes", "recen"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_build_ends_with_lull_and_is_not_kept(repo, number):
    builder = repo.project.path / "builder"
    build = (f"--build=mkdir -p out; test -e out/figures || cp source out/figures; "
             f"grep -q 12 source || test -e {builder} || {{ : > out/figures; "
             f"setsid sh -c 'echo $$ > {builder}.new; mv {builder}.new {builder}; exec sleep 100' & wait; }}")
    with repo.project.start("compare", build, "main", "suite", cwd=repo.top,
                            stderr=subprocess.DEVNULL) as process:
        while not builder.exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait() == -number
    sleeper = Path("/proc", builder.read_text().strip())
    assert number == signal.SIGKILL or not sleeper.exists()
    run = repo.compare(build)
    assert not sleeper.exists()
    assert rows(run)[0][2:4] == ["10 cycles", "12 cycles"], run


def test_a_linked_worktree_is_a_checkout_too(repo):
    repo.git("worktree", "add", "-q", "--detach", "../linked")
    before = state_of(repo)
    run = repo.compare(BUILD, cwd=repo.project.path / "linked")
    assert rows(run)[0][2:4] == ["10 cycles", "12 cycles"], run
    assert state_of(repo) == before


def test_a_cache_among_the_tests_is_refused(repo):
    run = repo.compare(BUILD, env={"XDG_CACHE_HOME": str(repo.top / "suite/.cache")})
    assert run.status == 2 and "set XDG_CACHE_HOME" in run.err and "building" not in run.err, run
