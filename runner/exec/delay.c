#include "exec/delay.h"

#include "base/clock.h"
#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool task_read_times(pid_t thread, struct task_times *times)
{
	char path[64], text[96], *at = text;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/schedstat", thread, thread);
	file_peek(path, text, sizeof(text));
	times->run_ns = strtoll(at, &at, 10);
	times->delay_ns = strtoll(at, &at, 10);
	/* A kernel that keeps no record shows no time slices either. */
	return strtoll(at, NULL, 10) > 0;
}

bool delay_is_partial(const struct delay_usage *command)
{
	/* The two figures are read a moment apart, and one of them is rounded. */
	int64_t slack_ns = 40 * NS_PER_US + command->main.run_ns / 500;

	return command->total_cpu_ns > command->main.run_ns + slack_ns;
}

bool delay_matters(const char *program)
{
	static const char *const tools[] = {
		"FileCheck", "ar",     "as",      "c++",       "cc",      "ccache", "clang",
		"clang++",   "cmake",  "flang",   "flang-new", "g++",     "gcc",    "gfortran",
		"hipcc",     "icc",    "icpc",    "icpx",      "icx",     "ifort",  "ifx",
		"ld",        "ld.bfd", "ld.gold", "ld.lld",    "llc",     "make",   "mpic++",
		"mpicc",     "mpicxx", "mpifort", "ninja",     "nvc",     "nvc++",  "nvcc",
		"objcopy",   "opt",    "ranlib",  "rustc",     "sccache", "strip",
	};
	const char *name = path_name(program);
	size_t length = strlen(name);

	/* A name may have a target before it and a version after: aarch64-linux-gnu-gcc-12. */
	while (length && strchr("0123456789.-", name[length - 1]))
		length--;
	for (size_t i = 0; i < COUNT_OF(tools); i++) {
		size_t size = strlen(tools[i]);

		if (size <= length && memcmp(name + length - size, tools[i], size) == 0 &&
		    (size == length || name[length - size - 1] == '-'))
			return false;
	}
	return true;
}

int64_t delay_from_outside(const struct delay_usage *commands, size_t count, unsigned cpus)
{
	int64_t all_cpu_ns = 0, longest_ns = 0;

	for (size_t i = 0; i < count; i++)
		all_cpu_ns += commands[i].total_cpu_ns;
	for (size_t i = 0; i < count; i++) {
		const struct delay_usage *command = &commands[i];
		/* The kernel tends to wake both ends of a pipe on one CPU, so the other commands
		 * may all have been in the way. Its own threads were only while they filled every
		 * CPU. */
		int64_t peers_ns = all_cpu_ns - command->total_cpu_ns;
		int64_t threads_ns = MAX(command->total_cpu_ns - command->main.run_ns, 0) / cpus;

		if (command->watched)
			longest_ns =
				MAX(longest_ns, command->main.delay_ns - peers_ns - threads_ns);
	}
	return longest_ns;
}
