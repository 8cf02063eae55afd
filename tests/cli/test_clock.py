"""What a program sees of lull's clocks."""
import os
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest
from rivalry import BUDGET, RIVALLED, build, rival

assert rival

INVISIBLE = (Path(__file__).parent / "invisible.c").read_text()
# Prints how long it took to do one thing, in milliseconds.
TIMED = """
    #define _GNU_SOURCE
    #include <pthread.h>
    #include <stdio.h>
    #include <sys/wait.h>
    #include <time.h>
    #include <unistd.h>
    static double ms(clockid_t clock)
    {
        struct timespec time;
        clock_gettime(clock, &time);
        return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
    }
    static void *spin(void *unused) { for (;;); }
    int main(void)
    {
        pthread_t other;
        double start = ms(CLOCK_MONOTONIC);
        %s
        printf("%%f\\n", ms(CLOCK_MONOTONIC) - start);
    }
    """
CONDITION = """
    static pthread_mutex_t mutex;
    static pthread_cond_t never;
    struct timespec until;
    while (ms(CLOCK_THREAD_CPUTIME_ID) < 60);
    start = ms(CLOCK_MONOTONIC);
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + 30000000) / 1000000000;
    until.tv_nsec = (until.tv_nsec + 30000000) % 1000000000;
    pthread_mutex_lock(&mutex);
    while (!pthread_cond_timedwait(&never, &mutex, &until));
    """


def on_clock(project, *command, **options):
    return project.lull("exec", "--clock=corrected", "--timeout=60", "--", *command,
                        **{**RIVALLED, **options})


@pytest.mark.parametrize("flags", ["--clock=corrected", "--clock=paced", "--skip-sleeps",
                                   "--clock=corrected --skip-sleeps"])
def test_the_clock_changes_nothing_but_the_time(project, rival, flags):
    program = build(project, "invisible", INVISIBLE, "-pthread", "-ldl", "-lrt")
    run = project.lull("exec", *flags.split(), "--timeout=100", "--", program, **RIVALLED)
    assert (run.status, run.out) == (0, ""), run


def test_a_child_that_is_polled_takes_its_time(project, rival):
    program = build(project, "polls", TIMED % """
        if (!fork()) { while (ms(CLOCK_PROCESS_CPUTIME_ID) < 100) for (volatile int i = 0; i < 2000000; i++); _exit(0); }
        while (!waitpid(-1, 0, WNOHANG)) usleep(500);""", "-pthread")
    assert float(on_clock(project, program, prefix=()).out) >= 100


@pytest.mark.parametrize("start", ['if (!vfork()) execl("/bin/true", "true", NULL);',
                                   'posix_spawn(NULL, "/bin/true", 0, 0, (char *[]){"true", 0}, 0);'],
                         ids=["vfork", "posix_spawn"])
def test_a_new_childs_wait_for_a_cpu_is_delay(project, rival, start):
    """It prints by how much its time exceeds the CPU time that was used. A rival's turn is longer."""
    program = build(project, "spawns", "#include <spawn.h>\n#include <sys/resource.h>\n" + TIMED % f"""
        while (ms(CLOCK_THREAD_CPUTIME_ID) < 2 + getpid() % 7 * 0.6);
        start = ms(CLOCK_MONOTONIC) - ms(CLOCK_THREAD_CPUTIME_ID);
        {start}
        wait(0);
        struct rusage used;
        getrusage(RUSAGE_CHILDREN, &used);
        start += ms(CLOCK_PROCESS_CPUTIME_ID) + (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e3;""",
                    "-pthread")
    # A child that blocks in the kernel, as on a busy disk, keeps that time.
    assert any(sum(float(on_clock(project, program).out) > 1.5 for _ in range(15)) <= 2 for _ in range(4))


def test_a_wait_for_a_lock_is_told_while_lull_gets_no_cpu(project, rival):
    """The main thread waits for 30 ms of work, which the rivals make three times as long."""
    program = build(project, "locks", "#include <signal.h>\n" + TIMED.replace("for (;;);", """
        usleep(1000);
        while (ms(CLOCK_THREAD_CPUTIME_ID) < 30)
            ms(CLOCK_MONOTONIC);
        pthread_mutex_unlock(unused);""") % """
        static pthread_mutex_t mutex;
        kill(getppid(), SIGSTOP);
        pthread_mutex_lock(&mutex);
        pthread_create(&other, 0, spin, &mutex);
        pthread_mutex_lock(&mutex);
        ms(CLOCK_MONOTONIC);
        kill(getppid(), SIGCONT);""", "-pthread")
    # Now and then lull is stopped with the clock's lock, and no delay comes off.
    assert 20 < min(float(on_clock(project, program).out) for _ in range(3)) < 60


def test_delay_comes_off_no_wait_for_the_outside(project, rival):
    program = build(project, "asks", TIMED % """
        pthread_create(&other, 0, spin, 0);
        fclose(fopen("ask", "w"));
        fgetc(fopen("answer", "r"));""", "-pthread")
    os.mkfifo(project.path / "ask")
    os.mkfifo(project.path / "answer")

    def serve():
        (project.path / "ask").read_text()
        with open(project.path / "answer", "w"):
            time.sleep(0.3)

    threading.Thread(target=serve, daemon=True).start()
    assert float(on_clock(project, program).out) >= 290


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_no_wait_ends_early_under_threadsanitizer(project, rival, compiler):
    command = [compiler, "-fsanitize=thread", project.write("t.c", TIMED % CONDITION), "-o", "t"]
    if not shutil.which(compiler) or subprocess.run(command, cwd=project.path).returncode or \
            subprocess.run("./t", cwd=project.path, capture_output=True).returncode:
        pytest.skip("needs ThreadSanitizer")
    assert float(on_clock(project, "./t").out) >= 30


def test_a_plugin_may_wait_for_its_thread_while_it_loads(project):
    build(project, "plugin.so", """
        #include <pthread.h>
        #include <unistd.h>
        static void *work(void *unused) { usleep(1); pthread_cond_signal(&(pthread_cond_t){0}); return 0; }
        __attribute__((constructor)) static void start(void)
        {
            pthread_t worker;
            pthread_create(&worker, 0, work, 0);
            pthread_join(worker, 0);
        }""", "-shared", "-fPIC", "-pthread")
    host = build(project, "host", '#include <dlfcn.h>\n'
                 'int main(void) { return !dlopen("./plugin.so", RTLD_NOW); }', "-ldl")
    assert on_clock(project, host).status == 0


def test_a_tests_own_preload_has_the_first_word(project):
    own = build(project, "date.so", "long time(long *out) { return 86400; }", "-shared", "-fPIC")
    program = build(project, "day", "#include <time.h>\nint main(void) { return time(0) != 86400; }")
    assert on_clock(project, "env", f"LD_PRELOAD={own}", program).status == 0


def test_a_daemon_goes_on_as_usual(project):
    os.mkfifo(project.path / "go")
    os.mkfifo(project.path / "done")
    script = "(read -r _ <go; env true; timeout 0.01 sleep 60; echo $? >done) >log 2>&1 &"
    assert on_clock(project, "sh", "-c", script).status == 0
    (project.path / "go").write_text("\n")
    assert (project.path / "done").read_text() == "124\n"
    assert (project.path / "log").read_text() == ""


def test_a_daemons_alarm_outlives_lull(project):
    os.mkfifo(project.path / "done")
    script = "timeout 0.3 sh -c ': >armed; exec sleep 60'; echo $? >done"
    assert on_clock(project, "sh", "-c", f"({script}) >log 2>&1 & until [ -e armed ]; do :; done"
                    ).status == 0
    assert (project.path / "done").read_text() == "124\n"


def test_a_musl_program_runs_and_is_named(project):
    if not shutil.which("musl-gcc"):
        pytest.skip("needs musl-gcc")
    subprocess.run(["musl-gcc", project.write("m.c", BUDGET), "-o", "m"], cwd=project.path,
                   check=True)
    run = on_clock(project, "./m", "99")
    assert run.status == 0 and "lull-sample" in run.out and "'m' cannot load" in run.err, run


def test_what_the_clock_does_not_cover_is_named(project):
    program = build(project, "ring", "#include <unistd.h>\nint main(void) { syscall(425, 0, 0); }")
    assert "io_uring" in on_clock(project, program).err
