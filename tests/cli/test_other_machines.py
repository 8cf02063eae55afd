"""Machines unlike this one, played by a made-up sysfs and by preloaded libraries."""
import errno
import os
import re
import subprocess

import pytest
from conftest import LULL, ROOT
from rivalry import BUDGET, RIVALLED, build, rival
from scheduling import CPUS, TWO_CORES, quota_is_tight

assert rival
two_cpus = pytest.mark.skipif(len(CPUS) < 2 or quota_is_tight(), reason="needs two CPUs")

# Opens REPLACEMENT, or fails with REFUSAL, in place of any schedstat file.
SCHEDSTAT = """
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
int open(const char *path, int flags, ...)
{
    if (strstr(path, "/schedstat") && !(path = getenv("REPLACEMENT"))) {
        errno = atoi(getenv("REFUSAL"));
        return -1;
    }
    return openat(AT_FDCWD, path, flags, 0666);
}
"""


@pytest.fixture(scope="module")
def preload(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preload")
    (folder / "schedstat.c").write_text(SCHEDSTAT)
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", ROOT / "tests/pmu/fake_pmu.c",
                    "schedstat.c", "-ldl", "-o", "fake.so"], cwd=folder, check=True)
    return {"LD_PRELOAD": str(folder / "fake.so"), "ASAN_OPTIONS": "verify_asan_link_order=0",
            "REFUSAL": str(errno.ENOENT)}


def invent_machine(project, khz, pmus=()):
    """Two cores with these maximum frequencies and (name, type) PMUs. Returns how to run on it."""
    cpus = "root/sys/devices/system/cpu"
    project.write(f"{cpus}/online", ",".join(map(str, CPUS)) + "\n")
    project.write("root/proc/cpuinfo", "")
    for cpu, frequency in zip(CPUS, khz):
        for name, text in [("topology/thread_siblings", mask([cpu])),
                           ("topology/core_siblings", mask(CPUS)), ("topology/core_id", cpu),
                           ("topology/physical_package_id", 0),
                           ("cpufreq/cpuinfo_max_freq", frequency)]:
            project.write(f"{cpus}/cpu{cpu}/{name}", f"{text}\n")
    for cpu, (name, number) in zip(CPUS, pmus):
        project.write(f"root/sys/bus/event_source/devices/{name}/type", f"{number}\n")
        project.write(f"root/sys/bus/event_source/devices/{name}/cpus", f"{cpu}\n")
    return {"prefix": TWO_CORES["prefix"], "env": {"HWLOC_FSROOT": str(project.path / "root")}}


def mask(cpus):
    bits = sum(1 << cpu for cpu in cpus)
    return ",".join(f"{bits >> 32 * word & 0xffffffff:08x}" for word in range(31, -1, -1))


@two_cpus
@pytest.mark.parametrize("khz, pmus, kinds, code", [
    ([3366000, 3375000], [], "1 kind", "PASS"),
    ([3300000, 5100000], [], "2 kinds", "UNSUPPORTED"),
    ([4600000, 4700000], [("cpu_atom", 10), ("cpu_core", 4)], "2 kinds", "UNSUPPORTED"),
])
def test_only_cores_that_really_differ_are_kinds(project, khz, pmus, kinds, code):
    machine = invent_machine(project, khz, pmus)
    assert f"on 2 cores of {kinds};" in project.lull("doctor", **machine).out
    run = project.run_one("MEASURE: true\nCPUS: 2\nREPEAT: 1\nEXPECT: wall < 100s\n", **machine)
    assert run.test["code"] == code, run


@two_cpus
@pytest.mark.parametrize("fast", [0, 1])
def test_a_snippet_counts_on_the_kind_of_core_that_it_gets(project, preload, fast):
    machine = invent_machine(project, [3000000 + 2000000 * (core == fast) for core in (0, 1)],
                             [("first", 20), ("second", 21)])
    log = project.write("reads", "")
    machine["env"].update(preload, FAKE_PMU=f"hybrid={20 + fast}", FAKE_PMU_LOG=str(log))
    run = project.run_one("SNIPPET: nop\nREPEAT: 1\nWARMUP: 0\nEXPECT: latency > 0\n", "-a",
                          ini="pass-environment = FAKE_PMU* REFUSAL\n", **machine)
    if "calibrated" in run.out:
        pytest.skip("perf_event_open is blocked here")
    assert run.test["code"] == "PASS", run
    assert log.stat().st_size > 20


@pytest.mark.parametrize("fault, cause", [("no-perf", "no usable perf_event_open"),
                                          ("no-libpfm", "libpfm4 is not installed")])
def test_without_perf_or_libpfm4_events_are_unsupported(project, preload, fault, cause):
    if fault == "no-libpfm" and b"libpfm.so.4\0" not in open(LULL, "rb").read():
        pytest.skip("libpfm4 is linked in")
    env = {**preload, "FAKE_PMU": fault}
    events = ["instructions", "cycles:k", "instructions-retired", "r00c0", "region.cycles"]
    project.suite({f"{index}.test": f"MEASURE: true\nREPEAT: 1\nEXPECT: {name} < 5\n"
                   for index, name in enumerate([*events, "instrutcions", "rows"])})
    run = project.run("-a", env=env)
    assert [code for _, code in sorted(run.codes.items())] == \
        ["UNSUPPORTED"] * len(events) + ["UNRESOLVED"] * 2, run
    assert cause in run.out
    said = project.lull("doctor", env=env).out
    assert re.search(f"^hardware +WARN .*{cause}", said, re.MULTILINE), said
    assert re.search(f"^software +WARN .*{cause}", said, re.MULTILINE), said


@pytest.mark.parametrize("name, value, cause, remedy", [
    ("REFUSAL", errno.ENOENT, "there is no", "CONFIG_SCHED_INFO"),
    ("REFUSAL", errno.EACCES, "Permission denied", "AppArmor"),
    ("REPLACEMENT", "zeroes", "no figures", "delayacct"),
])
def test_doctor_says_why_there_is_no_schedstat(project, preload, name, value, cause, remedy):
    project.write("zeroes", "0 0 0\n")
    said = project.lull("doctor", env={**preload, name: str(value)}).out
    assert re.search(f"^evidence +WARN .*{cause}.*\n +remedy: .*{remedy}", said, re.MULTILINE), said


@pytest.mark.usefixtures("rival")
def test_without_schedstat_no_test_is_judged_on_the_corrected_clock(project, preload):
    run = project.run_one(f"TIMING-SENSITIVE.\nRUN: {build(project, 'budget', BUDGET)} 0\n",
                          env={**preload, "LULL_LOCK_WAIT": "0"}, **RIVALLED)
    assert run.test["code"] == "INCONCLUSIVE", run
    assert re.search("cannot test whether.*CONFIG_SCHED_INFO", run.test["lull"]["reason"])


@pytest.mark.parametrize("option, priority, policy", [
    ("--batch", "0", os.SCHED_BATCH), ("--idle", "0", os.SCHED_IDLE), ("--rr", "1", os.SCHED_RR)])
def test_commands_keep_the_policy_that_chrt_gave_lull(project, option, priority, policy):
    chrt = ("chrt", option, priority)
    if subprocess.run([*chrt, "true"], capture_output=True).returncode:
        pytest.skip("that policy is not allowed here")
    check = f"awk '{{ exit $41 != {policy} }}' /proc/self/stat\n"
    project.suite({"sensitive.test": f"TIMING-SENSITIVE.\nRUN: {check}",
                   "measured.test": f"MEASURE: {check}REPEAT: 1\nWARMUP: 0\nEXPECT: cpu < 100s\n"
                                    f"RUN: {check}"})
    run = project.run("-a", prefix=chrt)
    assert run.codes == {"sensitive.test": "PASS", "measured.test": "PASS"}, run
