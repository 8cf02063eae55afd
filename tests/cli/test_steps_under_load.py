"""Measured steps beside rivals for their CPUs. Their work is a fixed CPU time. A lower bound, or an
upper one that must fail, is a tenth of that, since lull allows for a core that the host shares. One that
must pass lies far above it, and below the time that the rivals leave."""
import subprocess

import pytest
from rivalry import BUDGET, CPU, RIVALLED, UNPRIVILEGED, build, rival
from scheduling import CPUS, TWO_CORES, needs_two_cpus

assert rival
pytestmark = pytest.mark.usefixtures("rival")

HEADER = """
    #include <pthread.h>
    #include <string.h>
    #include <sys/socket.h>
    #include <sys/un.h>
    #include <time.h>
    #include <unistd.h>
    static double now(clockid_t clock)
    {
        struct timespec time;
        clock_gettime(clock, &time);
        return time.tv_sec + time.tv_nsec / 1e9;
    }
    static void *work(void *seconds)
    {
        double end = now(CLOCK_THREAD_CPUTIME_ID) + *(double *)seconds;
        while (now(CLOCK_THREAD_CPUTIME_ID) < end)
            ;
        return NULL;
    }
    """
TIME_BOXED = HEADER + """
    int main(void)
    {
        for (double end = now(CLOCK_MONOTONIC) + 0.03; now(CLOCK_MONOTONIC) < end; write(2, "", 0))
            work(&(double){0.0001});
    }
    """
# With an argument it serves: 3 ms of work for each byte. Without, it sends ten.
ECHO = HEADER + """
    int main(int argc, char **argv)
    {
        struct sockaddr_un address = {AF_UNIX, "socket"};
        int fd = socket(AF_UNIX, SOCK_STREAM, 0), failed = 0;
        char byte = 0;
        if (argc == 1) {
            failed = connect(fd, (void *)&address, sizeof(address));
            for (int i = 0; i < 10; i++)
                failed |= write(fd, &byte, 1) != 1 || read(fd, &byte, 1) != 1;
            return failed;
        }
        unlink(address.sun_path);
        bind(fd, (void *)&address, sizeof(address));
        listen(fd, 5);
        for (int peer; (peer = accept(fd, NULL, NULL)) >= 0; close(peer))
            while (read(peer, &byte, 1) == 1 && !work(&(double){0.003}))
                write(peer, &byte, 1);
    }
    """
TWO_THREADS = HEADER + """
    int main(void)
    {
        pthread_t other;
        pthread_create(&other, NULL, work, &(double){0.015});
        work(&(double){0.015});
        return pthread_join(other, NULL);
    }
    """
WORK = HEADER + "int main(void) { work(&(double){0.03}); }"
# Its first three runs are slow.
SPEEDS_UP = "#include <stdio.h>\n" + HEADER + """
    int main(void)
    {
        FILE *runs = fopen("runs", "a");
        fputc('x', runs);
        work(&(double){ftell(runs) <= 3 ? 0.075 : 0.03});
    }
    """
TEAM = HEADER + """
    static pthread_barrier_t barrier;
    static void *member(void *unused)
    {
        for (int i = 0; i < 5; i++, pthread_barrier_wait(&barrier))
            work(&(double){0.004});
        return NULL;
    }
    int main(void)
    {
        pthread_t other;
        pthread_barrier_init(&barrier, NULL, 2);
        pthread_create(&other, NULL, member, NULL);
        member(NULL);
        return pthread_join(other, NULL);
    }
    """


def launches(run):
    return run.test["lull"]["measurements"][0]["launches"]


def on_the_corrected_clock(run):
    return launches(run)[-1]["private_s"] is not None


@pytest.mark.parametrize("bound, code", [("60ms", "PASS"), ("3ms", "FAIL")])
def test_a_reported_time_gets_a_verdict(project, bound, code):
    run = project.run_one(f"MEASURE: {build(project, 'budget', BUDGET)} 99\nREPEAT: 5..20\n"
                          f"EXPECT: elapsed < {bound}\n", **RIVALLED)
    assert run.test["code"] == code and on_the_corrected_clock(run), run


def test_a_time_boxed_loop_keeps_its_length(project):
    run = project.run_one(f"MEASURE: {build(project, 'boxed', TIME_BOXED)}\nREPEAT: 5..20\n"
                          "EXPECT: wall < 3ms\n", "--timeout=100", **RIVALLED)
    assert run.test["code"] == "FAIL" and launches(run)[-1]["private_s"] >= 0.03, run


@pytest.mark.parametrize("source, bound, status", [(WORK, "60ms", 0), (TIME_BOXED, "25ms", 1)],
                         ids=["work", "deadline"])
def test_a_static_program_has_its_waits_subtracted_unless_it_has_a_deadline(project, source, bound, status):
    try:
        program = build(project, "static", source, "-static")
    except subprocess.CalledProcessError:
        pytest.skip("needs a static C library")
    run = project.run_one(f"MEASURE: {program}\nREPEAT: 5..20\nEXPECT: wall < {bound}\n", **RIVALLED)
    assert run.status == status, run


def test_a_machine_that_speeds_up_is_not_taken_for_a_deadline(project):
    run = project.run_one(f"MEASURE: {build(project, 'faster', SPEEDS_UP)}\nREPEAT: 5..20\n"
                          "EXPECT: wall < 70ms\n", **RIVALLED)
    assert run.status == 0, run


@pytest.mark.parametrize("start", [
    "RUN: sh -c '{0} serve >/dev/null 2>&1 & until {0}; do sleep 0.01; done'\nMEASURE: {0}",
    "MEASURE: {0}\nSERVICE: {0} serve\nREADY: {0}"])
def test_a_tests_own_server_counts_as_the_test(project, start):
    run = project.run_one(start.format(build(project, "echo", ECHO))
                          + "\nREPEAT: 5..20\nEXPECT: wall < 60ms\nEXPECT: wall > 3ms\n", **RIVALLED)
    assert run.test["code"] == "PASS" and launches(run)[-1]["private_s"] > 0.015, run


def test_a_failure_of_threads_on_one_core_names_the_remedy(project):
    run = project.run_one(f"MEASURE: {build(project, 'two', TWO_THREADS, '-pthread')}\n"
                          "REPEAT: 5..20\nEXPECT: wall < 3ms\n", **RIVALLED)
    assert run.test["code"] == "FAIL" and "CPUS:" in run.out, run


@needs_two_cpus
@pytest.mark.parametrize("bound, code", [("200ms", "PASS"), ("2ms", "FAIL")])
def test_a_paced_team_gets_a_verdict(project, bound, code):
    other_rival = ("taskset", "-c", str(CPUS[CPU == CPUS[0]]), "timeout", "100", "sh", "-c", "while :; do :; done")
    with subprocess.Popen(other_rival, start_new_session=True) as process:
        try:
            run = project.run_one(f"CPUS: 2\nMEASURE: {build(project, 'team', TEAM, '-pthread')}\n"
                                  f"REPEAT: 5..20\nEXPECT: wall < {bound}\n", env=TWO_CORES["env"],
                                  prefix=(*UNPRIVILEGED, "prlimit", "--nice=0", *TWO_CORES["prefix"]))
        finally:
            process.terminate()
    assert run.test["code"] == code and launches(run)[-1]["paced"], run
