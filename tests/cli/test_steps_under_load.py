"""Measured steps beside a rival for their CPU. Their work is a fixed CPU time, and their bounds are
further from it than a shared core could explain."""
import pytest
from rivalry import BUDGET, RIVALLED, build, rival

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
FOUR_THREADS = HEADER + """
    int main(void)
    {
        pthread_t threads[4];
        double seconds = 0.005;
        for (int i = 0; i < 4; i++)
            pthread_create(&threads[i], NULL, work, &seconds);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
    }
    """


def figure(run):
    return next(iter(run.test["metrics"].values()))


@pytest.mark.parametrize("bound, code", [("45ms", "PASS"), ("10ms", "FAIL")])
def test_a_reported_time_gets_a_verdict_and_its_true_figure(project, bound, code):
    run = project.run_one(f"MEASURE: {build(project, 'budget', BUDGET)} 99\nREPEAT: 5..20\n"
                          f"EXPECT: elapsed < {bound}\n", **RIVALLED)
    assert run.test["code"] == code and 0.029 < figure(run) < 0.045, run


@pytest.mark.parametrize("bound, code", [("60ms", "PASS"), ("10ms", "FAIL")])
def test_a_time_boxed_loop_keeps_its_length(project, bound, code):
    run = project.run_one(f"MEASURE: {build(project, 'boxed', TIME_BOXED)}\nREPEAT: 5..20\n"
                          f"EXPECT: wall < {bound}\n", "--timeout=100", **RIVALLED)
    assert run.test["code"] == code and figure(run) > 0.028, run


@pytest.mark.parametrize("start", [
    "RUN: sh -c '{0} serve >/dev/null 2>&1 & until {0}; do sleep 0.01; done'\nMEASURE: {0}",
    "MEASURE: {0}\nLULL-SERVICE: {0} serve\nLULL-READY: {0}"])
def test_a_tests_own_server_counts_as_the_test(project, start):
    run = project.run_one(start.format(build(project, "echo", ECHO))
                          + "\nREPEAT: 5..20\nEXPECT: wall < 50ms\n", **RIVALLED)
    assert run.test["code"] == "PASS" and figure(run) > 0.028, run


def test_a_failure_of_threads_on_one_core_names_the_remedy(project):
    run = project.run_one(f"MEASURE: {build(project, 'two', TWO_THREADS, '-pthread')}\n"
                          "REPEAT: 5..20\nEXPECT: wall < 22ms\n", **RIVALLED)
    assert run.test["code"] in ("FAIL", "INCONCLUSIVE") and "CPUS:" in run.out, run


def test_threads_that_never_sleep_are_not_taken_to_wait_for_another_program(project):
    run = project.run_one(f"MEASURE: {build(project, 'four', FOUR_THREADS, '-pthread')}\n"
                          "REPEAT: 30\nEXPECT: wall < 40ms\n", "--timeout=100", **RIVALLED)
    launches = run.test["lull"]["measurements"][0]["launches"]
    idle = sorted(each["outside_s"] for each in launches if each.get("outside_s") is not None)
    assert idle[len(idle) // 4] < 0.001, idle
