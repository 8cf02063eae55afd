"""lull compare, lull diff and --bisect. The programs print their own figures, so none is timed."""
import csv
import json
import re
import shutil
import subprocess

import pytest
from conftest import LULL, ROOT
from repository import STEP, Repository, figures, rows


@pytest.fixture
def repo(project):
    return Repository(project)


def test_the_table_has_the_worst_first_and_lists_what_is_new_or_gone(repo):
    test = STEP + "# EXPECT: kept < 1000\n"
    repo.change({"figures": figures(kept=10, quick=28, slow=10, dropped=1), "suite/a.test": test,
                 "suite/old.test": "# MEASURE: sleep 0\n"},
                {"figures": figures(kept=10, quick=10, slow=11, added=1), "suite/old.test": None,
                 "suite/young.test": STEP + "# EXPECT: kept < 2000\n"})
    run = repo.compare("--max-slowdown=5%", "--markdown=../out.md", "--csv=../out.csv")
    assert (run.status, run.codes) == (1, {"a.test": "FAIL", "young.test": "PASS"}), run
    table = rows(run)
    assert table[0] == ["demo :: a.test", "slow", "10 cycles", "11 cycles", "10.0% slower",
                        "+10.0% to +10.0%", "FAIL"]
    assert table[2][1:5] == ["quick", "28 cycles", "10 cycles", "2.8 x faster"]
    for row in (["demo :: a.test", "added", "1 cycles", "new"], ["demo :: a.test", "dropped", "gone"],
                ["demo :: young.test", "kept", "10 cycles", "new"], ["demo :: old.test", "gone"]):
        assert row in table
    markdown = (repo.project.path / "out.md").read_text().strip().splitlines()
    assert markdown[0] == "| Test | Metric | Old | New | Change | Interval | Verdict |"
    assert "10.0% slower" in markdown[2]
    for ref in "main", "topic":
        assert repo.git("rev-parse", "--short", ref).strip() in "".join(markdown)
    with open(repo.project.path / "out.csv", newline="") as file:
        slow = next(row for row in csv.DictReader(file) if row["metric"] == "slow")
    assert (float(slow["ratio"]), slow["verdict"]) == (pytest.approx(1.1), "FAIL")
    assert repo.compare("--max-slowdown=11%").status == 0
    assert repo.compare().status == 0


def test_the_baseline_is_the_merge_base_and_its_tree_is_kept(repo):
    repo.change({"source": figures(kept=10), "suite/a.test": "# MEASURE: cat %S/../out/figures\n"
                 "# EXPECT: kept <= 1.5 x baseline\n"}, {"source": figures(kept=12)})
    repo.git("checkout", "-q", "main")
    repo.commit({"source": figures(kept=1)})
    repo.git("checkout", "-q", "topic")
    repo.write({"source": figures(kept=13)})

    def state():
        return {path: path.read_bytes() for path in (repo.top / ".git").rglob("*") if path.is_file()}

    before = state()
    build = "--build=mkdir -p out && cp source out/figures && git log -1 && echo >> out/builds"
    for _ in range(2):
        run = repo.compare(build, paths=("main", "."), cwd=repo.top / "suite")
        assert run.status == 0 and rows(run)[0][2:4] == ["10 cycles", "13 cycles"], run
    assert "(After) with changes" in run.out
    assert state() == before
    kept, = (repo.project.path / "cache").glob("lull/*/tree")
    assert (kept / "out/builds").read_text() == "\n\n"


def test_each_step_meets_its_own_counterpart_after_that_trees_lines(repo):
    def step(name, value):
        return (f"# RUN: echo lull-sample: {name} {value} cycles > %t\n"
                f"# MEASURE: grep %t -e {name}\n# EXPECT: {name} < 1000\n")

    repo.change({"suite/a.test": step("a", 10) + step("b", 20) + step("c", 30) + step("d", 1)},
                {"suite/a.test": step("n", 5) + step("c", 60) + step("m", 5) + step("a", 11)
                 + step("b", 20)})
    run = repo.compare("--max-slowdown=5%")
    assert [row[1:4] for row in rows(run)[:3]] == [
        ["c", "30 cycles", "60 cycles"], ["a", "10 cycles", "11 cycles"], ["b", "20 cycles", "20 cycles"]], run
    assert sorted(row[-1] for row in rows(run)) == ["FAIL", "FAIL", "PASS", "gone", "new", "new"]


def test_a_shallow_clone_with_a_submodule(repo):
    def module(value):
        repo.write({"module/figures": figures(a=value)})
        repo.git("-C", "module", "add", "figures")
        repo.git("-C", "module", "commit", "-qm", "Figures")

    repo.git("init", "-q", "module")
    module(10)
    repo.commit({})
    repo.commit({"suite/a.test": "# MEASURE: cat %S/../module/figures\n# EXPECT: a < 1000\n"})
    (repo.top / ".git/shallow").write_text(repo.git("rev-parse", "HEAD"))
    repo.git("checkout", "-qb", "topic")
    module(20)
    repo.commit({})
    run = repo.compare()
    assert rows(run)[0][2:4] == ["10 cycles", "20 cycles"], run


@pytest.mark.parametrize("recipe", ["github-pull-request.yml", "gitlab-merge-request.yml"])
def test_the_command_of_a_pull_request_recipe(repo, recipe):
    repo.change({"figures": figures(a=10), "Makefile": "all:\n\tcp figures out\n",
                 "benchmarks/lull.ini": "[suite]\nname = demo\nsuffixes = .test\n",
                 "benchmarks/a.test": "# MEASURE: cat %S/../out\n# EXPECT: a < 1000\n"},
                {"figures": figures(a=11)})
    command = re.search(r"^ +lull (compare.*(\n +-\S.*)*)", (ROOT / "config/ci" / recipe).read_text(),
                        re.MULTILINE)[1]
    done = subprocess.run(["sh", "-c", f'"$0" {" ".join(command.split())}', LULL], cwd=repo.top,
                          capture_output=True, text=True,
                          env={**repo.project.env, "BASE": "main", "GITHUB_STEP_SUMMARY": "results.md",
                               "CI_MERGE_REQUEST_DIFF_BASE_SHA": "main"})
    assert done.returncode == 1, done
    assert "10.0% slower" in (repo.top / "results.md").read_text()


BLOCKS = re.findall(r"^```\w*\n(.*?)^```$", (ROOT / "docs/comparing.md").read_text(), re.M | re.S)


def follow(repo, start):
    """Runs the manual's block of commands that starts so."""
    block, = (block for block in BLOCKS if block.startswith(start))
    repo.project.write("bin/lull", f"#!/bin/sh\nexec '{LULL}' \"$@\"\n", executable=True)
    env = {**repo.project.env, "PATH": f"{repo.project.path}/bin:{repo.project.env['PATH']}",
           "LIT_OPTS": "--max-wait=0"}
    return subprocess.run(["sh", "-ec", block], cwd=repo.top, env=env, text=True, capture_output=True)


def benchmark(ns):
    run = {"name": "BM_a", "run_type": "iteration", "iterations": 9, "real_time": ns, "cpu_time": ns,
           "time_unit": "ns"}
    return {"my_benchmark": f"#!/bin/sh\necho '{json.dumps({'context': {}, 'benchmarks': [run]})}'\n"}


MANUALS_SUITE = {"benchmarks/lull.ini": BLOCKS[1], "benchmarks/all.test": BLOCKS[2], **benchmark(100),
                 "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(p NONE)\n"
                                   "configure_file(my_benchmark . COPYONLY)\n",
                 "Makefile": "all:\n\tmkdir -p build && cp my_benchmark build\n"}


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
def test_the_manuals_gate(repo):
    repo.change(MANUALS_SUITE, benchmark(200))
    done = follow(repo, "lull compare")
    assert done.returncode == 1 and re.search("BM_a .* 2.0 x slower", done.stdout), done
    assert "BM_a.cpu" not in done.stdout


def test_the_manuals_bisection_and_difference(repo):
    repo.commit({**MANUALS_SUITE, ".gitignore": "build\nOutput\n.lit*\n*.json\n"})
    repo.git("tag", "v1.0")
    for subject, files in ("One", {}), ("Slow", benchmark(200)), ("Last", {}):
        repo.commit(files, subject)
    done = follow(repo, "git bisect")
    assert repo.git("log", "-1", "--format=%s", "bisect/bad") == "Slow\n", done
    for name, ns in ("last-night", 100), ("tonight", 200):
        repo.write({"build/my_benchmark": benchmark(ns)["my_benchmark"],
                    "benchmarks/all.test": BLOCKS[2] + "# EXPECT: BM_a < 1s\n"})
        repo.project.lull("--max-wait=0", "-o", f"{name}.json", "benchmarks", cwd=repo.top)
    done = follow(repo, "lull diff")
    assert done.returncode == 1 and "2.0 x slower" in done.stdout, done


def test_a_step_without_a_line_compares_wall_and_what_is_asked_for(repo):
    repo.change({"suite/a.test": "# MEASURE: true\n# REPEAT: 2\n"}, {})
    run = repo.compare("--metric=max-rss")
    assert set(run.test["metrics"]) == {"wall", "wall/baseline", "max-rss", "max-rss/baseline"}


def test_an_edited_step_is_still_compared(repo):
    repo.change({"suite/a.test": "# MEASURE: echo lull-sample: a 10 cycles\n# EXPECT: a < 1000\n"},
                {"suite/a.test": "# MEASURE: echo lull-sample: a 20 cycles\n# EXPECT: a < 1000\n"})
    assert repo.compare("--max-slowdown=5%").codes == {"a.test": "FAIL"}


def test_a_step_keeps_its_own_baseline_and_a_rate_must_not_fall(repo):
    test = (STEP + "# BASELINE: echo lull-sample: copy 100 MB/s\n# EXPECT: copy >= 2 x baseline\n")
    repo.change({"figures": "lull-sample: copy 500 MB/s\n", "suite/a.test": test},
                {"figures": "lull-sample: copy 400 MB/s\n"})
    run = repo.compare("--max-slowdown=5%")
    own, compared = run.test["lull"]["measurements"]
    assert [finding["code"] for finding in own["findings"]] == ["PASS"]
    assert [finding["code"] for finding in compared["findings"]] == ["FAIL"]
    assert rows(run)[0][4] == "20.0% slower"


@pytest.mark.parametrize("how", ["--path", "PATH", "-D"])
def test_paths_into_the_tree_lead_into_the_other_one(repo, how):
    def program(value):
        return f"#!/bin/sh\necho lull-sample: a {value} cycles\n"

    ini = "[suite]\nname = demo\nsuffixes = .test\n[parameters]\napp = app\n"
    repo.change({"bin/app": program(10), "suite/lull.ini": ini,
                 "suite/a.test": "# MEASURE: '%{app}'\n# EXPECT: a < 1000\n"}, {"bin/app": program(20)})
    folder = repo.top / "bin"
    args = {"--path": ["--path=bin"], "-D": [f"-Dapp={folder}/app"]}.get(how, [])
    env = {"PATH": f"{folder}:{repo.project.env['PATH']}"} if how == "PATH" else {}
    run = repo.compare(*args, env=env)
    assert rows(run)[0][2:4] == ["10 cycles", "20 cycles"], run


def test_a_lit_suite_that_is_configured_in_the_build_folder(repo):
    configure = """#!/bin/sh
mkdir -p out/test && cp source out/figures && cat > out/test/lit.site.cfg <<END
import lit.formats
config.name = 'built'
config.suffixes = ['.test']
config.test_format = lit.formats.ShTest()
config.test_source_root = '$PWD/test'
config.test_exec_root = '$PWD/out/test'
END
"""
    repo.change({"configure": configure, "source": figures(a=10),
                 "test/a.test": "# MEASURE: cat ../figures\n# EXPECT: a < 1000\n"},
                {"source": figures(a=20)})
    run = repo.compare("--build=./configure", paths=("main", "out/test"))
    assert rows(run)[0][2:4] == ["10 cycles", "20 cycles"], run


def test_a_built_tree_needs_no_git(project):
    for name, value in ("old", 10), ("new", 20):
        project.write(f"{name}/figures", figures(a=value))
        project.write(f"{name}/suite/lull.ini", "[suite]\nname = demo\nsuffixes = .test\n")
        project.write(f"{name}/suite/a.test", STEP + "# EXPECT: a < 1000\n")
    run = project.lull("compare", "--baseline-dir=../old", "--max-slowdown=5%", "--max-wait=0",
                       "suite", cwd=project.path / "new",
                       env={"GIT_CEILING_DIRECTORIES": str(project.path)})
    assert run.status == 1 and "2.0 x slower" in run.out, run


def test_a_gate_that_cannot_compare_is_never_green(repo):
    repo.change({"suite/a.test": "# RUN: test -e %S/../out/app\n# MEASURE: true\n"}, {})
    repo.write({"out/app": "", "out/suite/lull.ini": "[suite]\nname = built\n"})
    run = repo.compare("--max-slowdown=5%")
    assert run.codes == {"a.test": "UNRESOLVED"} and "is that tree built?" in run.out, run
    for paths, message in [(("main", "out/suite"), "make it with --build"),
                           (("mian", "suite"), "git knows no commit 'mian'"),
                           (("main", ".."), "is outside"), (("suite",), "name a git ref"),
                           (("--max-slowdown=5", "main", "suite"), "not a percentage"),
                           (("--build=false", "main", "suite"), "--build failed")]:
        run = repo.compare(paths=paths)
        assert run.status == 2 and message in run.err, run


def test_servers_at_one_address_take_turns(repo):
    """The address is a file outside both trees, which a server holds while it is up."""
    address = repo.project.path / "address"
    server = ("#!/bin/sh\nset -C\nsleep 60 &\ntrap 'rm $1; exit' TERM\n"
              "echo lull-sample: a {} cycles > $1 || exit 1\nwait\n")
    repo.change({"server": server.format(10), "suite/a.test": f"""
        # MEASURE: cat {address}
        # LULL-SERVICE: %S/../server {address}
        # LULL-READY: test -s {address}
        # REPEAT: 3
        # EXPECT: a < 1000
        # RUN: grep -q . {address}
        """}, {"server": server.format(20)})
    run = repo.compare()
    assert run.status == 0 and rows(run)[0][2:4] == ["10 cycles", "20 cycles"], run
    assert not address.exists() and "outlived" not in run.out


def test_diff_says_what_it_is_and_does_not_gate_across_machines(project):
    for name, values in ("old", dict(a=10, b=10, c=1)), ("new", dict(a=10, b=12, d=1)):
        project.write("figures", figures(**values))
        project.run_one(STEP + "# EXPECT: a < 1000\n")
        (project.path / "result.json").rename(project.path / f"{name}.json")
    run = project.lull("diff", "old.json", "new.json")
    assert run.status == 0 and "not interleaved" in run.out, run
    assert [(row[1], row[-1]) for row in rows(run)[2:]] == [("d", "new"), ("c", "gone")]
    assert rows(run)[0][1:5] == ["b", "10 cycles", "12 cycles", "20.0% slower"]
    assert project.lull("diff", "--max-slowdown=10%", "old.json", "new.json").status == 1
    assert project.lull("diff", "--max-slowdown=25%", "old.json", "new.json").status == 0

    text = (project.path / "old.json").read_text()
    project.write("far.json", re.sub(r'("fingerprint": ?")\w+', r"\g<1>0", text))
    assert json.loads(text) != json.loads((project.path / "far.json").read_text())
    run = project.lull("diff", "--max-slowdown=25%", "far.json", "new.json")
    assert run.status == 2 and "different kinds of machine" in run.err, run
    run = project.lull("diff", "far.json", "new.json")
    assert run.status == 0 and "different kinds of machine" in run.err, run


def test_diff_keeps_a_stored_failure_and_does_not_pass_what_it_did_not_compare(project):
    for name, metric, bound in ("old", "a", 1000), ("failed", "a", 5), ("other", "b", 1000):
        project.write("figures", figures(**{metric: 10}))
        project.run_one(STEP + f"# EXPECT: {metric} < {bound}\n")
        (project.path / "result.json").rename(project.path / f"{name}.json")
    run = project.lull("diff", "--max-slowdown=10%", "-o", "result.json", "old.json", "failed.json")
    assert (run.status, run.test["code"]) == (1, "FAIL"), run
    assert [(row[1], row[-1]) for row in rows(run)] == [("a < 5", "FAIL"), ("a", "PASS")]
    run = project.lull("diff", "--max-slowdown=10%", "old.json", "other.json")
    assert run.status == 1 and "compared nothing" in run.out, run


GOOD = ["--baseline", "echo lull-sample: a 10 cycles", "--expect", "a <= 1.05 x baseline"]


@pytest.mark.parametrize("status, args", [
    (0, [*GOOD, "--", "echo", "lull-sample: a 10 cycles"]),
    (1, [*GOOD, "--", "echo", "lull-sample: a 11 cycles"]),
    (125, [*GOOD, "--", "false"]),
    (125, ["--baseline", "false", "--expect", "wall <= 2 x baseline", "--", "true"]),
    (128, ["--baseline", "./mistyped", "--expect", "wall <= 2 x baseline", "--", "true"]),
    (128, [*GOOD, "--", "true"]),
    (128, ["--", "true"]),
    (128, ["--no-such-flag", "--", "true"]),
])
def test_only_a_measurement_blames_a_commit(project, status, args):
    end = args.index("--")
    run = project.lull("measure", "--max-wait=0", *args[:end], "--bisect", *args[end:])
    assert run.status == status, run


def test_git_bisect_finds_the_slow_commit_past_a_broken_one(repo):
    repo.commit({"figures": figures(a=10), "suite/a.test": STEP + "# EXPECT: a < 1000\n"})
    repo.git("tag", "v1")
    for subject, files in [("One", {}), ("Two", {}), ("Broken", {"broken": ""}),
                           ("Mended", {"broken": None}), ("Slow", {"figures": figures(a=12)}),
                           ("Last", {})]:
        repo.commit(files, subject)
    for ref, found in ("v1", True), ("v0", False):
        repo.git("bisect", "start", "main", "v1")
        out = repo.git("bisect", "run", LULL, "compare", "--bisect", "--build=! test -e broken",
                       "--max-slowdown=10%", "--max-wait=0", ref, "suite", check=False)
        assert ("is the first bad commit" in out) == found, out
        assert not found or repo.git("log", "-1", "--format=%s", "bisect/bad") == "Slow\n"
        repo.git("bisect", "reset")


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_a_looser_line_does_not_lift_the_gate_from_simulated_instructions(repo):
    def counting(steps):
        return {"count": f"#!/bin/sh\ni=0; while [ $i -lt {steps} ]; do i=$((i + 1)); done\n"}

    test = "# MEASURE: %S/../count\n# EXPECT: sim-instructions <= 3 x baseline\n"
    repo.change({**counting(200), "suite/a.test": test}, counting(300))
    run = repo.compare("--max-slowdown=5%")
    findings = run.test["lull"]["measurements"][0]["findings"]
    assert sorted(finding["code"] for finding in findings) == ["FAIL", "PASS"], run
