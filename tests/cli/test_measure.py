"""`lull measure` and `lull doctor`."""
import subprocess

import pytest
from conftest import LULL


def measure(project, *args):
    return project.lull("measure", "--max-wait=0", "-o", "result.json", *args)


@pytest.mark.parametrize("flags, status", [
    (["--expect", "x < 6ms"], 0),
    (["--expect", "x < 6ms", "--expect", "x < 4ms"], 1),
    (["--expect", "x < 6ms", "--validate", "x < 1ms"], 1),
    (["--expect", "x < 6ms", "--validate", "x < 1ms", "--inconclusive=pass", "--skip-code=77"], 77),
    (["--expect", "x < 6ms", "--cpus", "1000", "--skip-code=125"], 125),
    (["--expect", "x <= 1.05 x baseline", "--baseline", "echo lull-sample: x 4ms"], 1),
    (["--expect", "t < 6ms", "--samples", r"/x (?<t>\d+)/ ms", "--repeat", "2"], 0),
    (["--timing-sensitive"], 0),
])
def test_the_exit_status_is_the_verdict(project, flags, status):
    run = measure(project, *flags, "--", "echo", "lull-sample: x 5ms")
    assert run.status == status, run


@pytest.mark.parametrize("args, message", [
    (["--expect", "wall < 1s"], "give a command"),
    (["--expect", "wall < 1,5s", "--", "true"], "1,5"),
    (["--expect", "wall < 2 x baseline", "--", "true"], "baseline"),
    (["--expect", "wall < 1s", "--junit", "none/r.xml", "--", "true"], "none/r.xml"),
])
def test_bad_usage(project, args, message):
    run = measure(project, *args)
    assert run.status == 2 and message in run.err, run


def test_arguments_reach_the_command_as_they_are(project):
    words = ["a b", "$HOME", "*", "'", '"', ";", "%s", "", "\\", "|"]
    run = measure(project, "--expect", "max-rss > 0 B", "--repeat=1", "--",
                  "sh", "-c", 'printf "%s\\n" "$@" > words', "sh", *words)
    assert run.status == 0, run
    assert (project.path / "words").read_text().split("\n")[:-1] == words


def test_git_bisect_finds_the_slow_commit_and_skips_an_unmeasurable_one(project):
    def git(*args):
        return subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@localhost",
                               *args], cwd=project.path, check=True, capture_output=True, text=True,
                              env={**project.env, "GIT_CONFIG_GLOBAL": "/dev/null"}).stdout

    git("init")
    commits = []
    for number in range(9):
        cost = "0ms" if number == 4 else "110ms" if number >= 6 else "100ms"
        project.write("cost", f"lull-sample: cost {cost}\nversion {number}\n")
        git("add", "cost")
        git("commit", "-m", str(number))
        commits.append(git("rev-parse", "HEAD").strip())
    git("bisect", "start", commits[-1], commits[0])
    out = git("bisect", "run", LULL, "measure", "--bisect", "--max-wait=0", "--baseline",
              "echo lull-sample: cost 100ms", "--expect", "cost <= 1.05 x baseline",
              "--validate", "cost > 0ms", "--", "cat", "cost")
    assert f"{commits[6]} is the first bad commit" in out
    assert f"skip {commits[4]}" in git("bisect", "log")


def test_doctor_gives_each_warning_a_remedy(project):
    run = project.lull("doctor")
    lines = run.out.splitlines()
    assert run.status == 0, run
    assert {"clock", "sleep", "load", "quota", "priority", "governor", "hardware"} <= {
        line.split()[0] for line in lines}
    assert "sleeps overshoot by" in run.out
    for line, following in zip(lines, lines[1:]):
        assert (" WARN " in line) == ("remedy:" in following)
    assert project.lull("doctor", "extra").status == 2
