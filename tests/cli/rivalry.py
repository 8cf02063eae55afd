"""A busy process on the one CPU that lull gets, which disturbs a test on any machine."""
import fcntl
import os
import subprocess

import pytest
from scheduling import CPUS

# The workers of pytest-xdist share the CPUs out among them.
CPU = CPUS[int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % len(CPUS)]
ONE_CPU = ("taskset", "-c", str(CPU))
# Reads the clock around its work, and holds that against its own CPU time and its argument.
BUDGET = """
    #include <assert.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <time.h>
    static double now(clockid_t clock)
    {
        struct timespec time;
        clock_gettime(clock, &time);
        return time.tv_sec + time.tv_nsec / 1e9;
    }
    int main(int argc, char **argv)
    {
        double start = now(CLOCK_MONOTONIC), used = now(CLOCK_THREAD_CPUTIME_ID);
        while (now(CLOCK_THREAD_CPUTIME_ID) < used + 0.03)
            ;
        double elapsed = now(CLOCK_MONOTONIC) - start;
        printf("lull-sample: elapsed %f s\\n", elapsed);
        fflush(stdout);
        assert(elapsed < atof(argv[argc - 1]));
    }
    """
# Where it may, lull would outrank the rival.
UNPRIVILEGED = ("setpriv", "--bounding-set=-sys_nice") if os.geteuid() == 0 else ()
RIVALLED = {"prefix": (*UNPRIVILEGED, "prlimit", "--nice=0", *ONE_CPU)}


@pytest.fixture
def rival(tmp_path_factory):
    """One test at a time has the CPU, so that each meets the same load."""
    loop = ("timeout", "100", "sh", "-c", "while :; do :; done")
    with open(tmp_path_factory.getbasetemp().parent / f"cpu{CPU}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        processes = [subprocess.Popen([*ONE_CPU, *loop], start_new_session=True) for _ in range(2)]
        yield
        for process in processes:
            process.terminate()
            process.wait()


def build(project, name, source, *flags):
    subprocess.run(["cc", project.write(f"{name}.c", source), "-o", project.path / name, *flags],
                   check=True)
    return project.path / name
