"""The console and the reports of real runs."""
import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import termios
import xml.etree.ElementTree as ElementTree

import pytest

PASS, FAIL = "RUN: true", "RUN: false"


def measured(value, expect="nap < 11ms"):
    return f"MEASURE: echo lull-sample: nap {value}\nEXPECT: {expect}\n"


def test_timing_failure_is_explained_without_verbose(project):
    project.suite({"slow.test": measured("20ms"), "good.test": measured("10ms")})
    run = project.run()
    assert "\nsuite/slow.test:2: FAIL: nap < 11ms\n  expected  under 11 ms\n" in run.out, run
    assert re.search(r"measured  20 ms \(interval.*\d+ kept, \d+ trimmed, 0 dropped.*\|#+", run.out,
                     re.DOTALL)
    assert "\n  nap < 11ms: 10 ms\n" in run.out
    assert run.tests["good.test"]["metrics"] == {"nap": pytest.approx(0.01)}
    assert "slow.test:2: FAIL" in run.tests["slow.test"]["output"]


def test_suggested_bound_passes_and_catches_a_slowdown(project):
    run = project.run_one(measured("10ms", "nap < 1s"), "--suggest-bounds")
    expect = re.search(r"one.test:2: nap < 1s measured 10 ms\n +EXPECT: (.*)", run.out)[1]
    project.suite({"one.test": measured("10ms", expect), "slow.test": measured("14ms", expect)})
    assert project.run().codes == {"one.test": "PASS", "slow.test": "FAIL"}


def on_terminal(project, *args, **env):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 40, 0, 0))
    project.run(*args, stdout=theirs, env={"TERM": "xterm", **env})
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError):  # the end of a terminal's output
        while True:
            shown += os.read(ours, 4096)
    os.close(ours)
    return shown.decode()


def test_terminal_gets_colour_and_a_bar_that_fits(project):
    project.suite({"a.test": PASS, "b.test": FAIL})
    assert "\x1b[1;31mFAIL\x1b[0m: demo :: b.test" in on_terminal(project)
    plain = on_terminal(project, NO_COLOR="1")
    assert not re.search(r"\x1b\[[\d;]*m", plain)
    bars = re.findall(r"\r( *\d+% \[.*?)\x1b\[K", plain)
    assert bars[-1].endswith("=] 2 of 2, 1 failed") and max(map(len, bars)) < 40
    assert "% [" not in on_terminal(project, "--no-progress-bar")
    assert "\x1b" not in on_terminal(project, TERM="dumb")


def test_long_step_shows_its_progress_and_keeps_its_samples_when_stopped(project):
    count = project.write("count", b"")
    script = project.write("hang", f"""
        #!/bin/sh
        echo >>{count}
        [ "$(wc -l <{count})" -le 3 ] || exec sleep 600
        echo lull-sample: nap 5ms
        """, executable=True)
    project.suite({"one.test": f"MEASURE: {script}\nWARMUP: 0\nREPEAT: 9\nEXPECT: nap < 9ms\n"})
    ours, theirs = pty.openpty()
    shown = b""
    with project.start("suite", "--max-wait=0", "--no-noise-correction", "-o", "stopped.json",
                       stdout=theirs, env={"TERM": "xterm"}) as process:
        try:
            while not re.search(rb"one.test: \d+ s, 3 launches, waiting for \w", shown):
                assert select.select([ours], [], [], 30)[0] and len(shown) < 3000, shown
                shown += os.read(ours, 4096)
        finally:
            process.send_signal(signal.SIGTERM)
    os.close(ours)
    os.close(theirs)
    stopped, = json.loads((project.path / "stopped.json").read_text())["lull"]["unrun"]
    samples = stopped["lull"]["measurements"][0]["findings"][0]["samples"]
    assert [sample["value"] for sample in samples] == [0.005] * 3


def test_max_time_names_the_test_that_was_running(project):
    project.suite({"a.test": "RUN: sleep 600", "b.test": PASS})
    run = project.run("-s", "-j1", "--order=lexical", "--max-time=1", "--junit", "r.xml")
    assert re.search(r"stopped while running: demo :: a.test after [\d.]+ m?s; 1 test was not run",
                     run.out), run
    assert "while it was running: reached --max-time=1" in (project.path / "r.xml").read_text()


def test_waiting_for_cpus_is_told_from_running(project):
    project.suite({f"{name}.test": measured("10ms") for name in "abc"})
    run = project.run("-j1")
    for test in run.tests.values():
        first, held = test["lull"]["waits"][0], test["lull"]["spans"][0]
        assert "CPUs" in first["awaited"]
        assert test["lull"]["start_s"] <= first["start_s"] <= first["end_s"] <= held["end_s"]


def test_log_gets_progress_marks_and_no_escapes(project):
    project.suite({"a.test": PASS, "b.test": PASS})
    out = project.run("-s").out
    assert out.splitlines()[1] == "Testing: " + " ".join(f"{n}.." for n in range(0, 100, 10))
    assert "\x1b" not in out and "PASS:" not in out


def test_any_bytes_stay_text_in_every_report(project):
    project.write("bytes", bytes(range(1, 256)) + b"\xef\xbf\xbe ]]> </script><!-- \xe2\x82")
    names = [os.fsdecode(b"<a>&\"'\x1b\n" + last + b".test") for last in (b"\xfe", b"\xff")]
    project.suite({name: f"RUN: cat {project.path}/bytes && false" for name in names})
    run = project.run("--junit", "r.xml", "--html", "r.html", "--markdown", "r.md",
                      "--time-trace-output", "trace.json", "--history", "history")
    assert run.codes == {"<a>&\"'\x1b\n\\xfe.test": "FAIL", "<a>&\"'\x1b\n\\xff.test": "FAIL"}
    assert "FAIL: demo :: <a>&\"'\\x1b\\x0a\\xfe.test" in run.out

    def text(name):
        return (project.path / name).read_bytes().decode()

    case = ElementTree.parse(project.path / "r.xml").find(".//testcase")
    assert case.get("name") == "<a>&\"'\\x1b\\x0a\\xfe.test"
    assert "\\xef\\xbf\\xbe ]]> </script><!-- \\xe2\\x82" in case.find("failure").text
    embedded = re.search(r'id="report">([^<]*)</script>', text("r.html"))[1]
    assert "]]> </script><!-- \\xe2\\x82" in json.loads(embedded)["tests"][0]["log"]
    assert "\\<a\\>\\&" in text("r.md")
    assert len(json.loads(text("trace.json"))["traceEvents"]) == 2
    assert "2 tests" in project.lull("history", "history").out


@pytest.mark.parametrize("flags, message", [
    (["--junit", "absent/r.xml"], "cannot write absent/r.xml: the folder absent: No such file"),
    (["--html", "suite"], "it is a folder"),
    (["--junit", "result.json"], "named for two reports")])
def test_report_paths_are_checked_first(project, flags, message):
    run = project.run_one(f"RUN: mkdir {project.path}/ran", *flags)
    assert run.status == 2 and message in run.err, run
    assert not (project.path / "ran").exists()


def test_full_device_does_not_stop_the_other_reports(project):
    run = project.run_one(PASS, "--junit", "/dev/full")
    assert run.status == 2 and "No space left" in run.err
    assert run.test["code"] == "PASS"


def test_unrun_tests_are_marked_and_fail_a_merge(project):
    project.suite({"a.test": FAIL, "b.test": PASS, "c.test": PASS})
    run = project.run("-j1", "--order=lexical", "--max-failures=1", "--filter-out=c.test")
    assert run.codes == {"a.test": "FAIL"}
    assert [t["code"] for t in run.report["lull"]["unrun"]] == ["SKIPPED", "EXCLUDED"]
    project.write("cut.json", json.dumps({**run.report, "tests": []}))
    merged = project.lull("merge", "cut.json")
    assert merged.status == 1 and "cut short" in merged.out
