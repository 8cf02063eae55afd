#include "exec/delay.h"

#include "base/clock.h"

#include <sys/param.h>

bool delay_is_partial(const struct delay_usage *command)
{
	/* The two figures are read a moment apart, and one of them is rounded. */
	int64_t slack_ns = 40 * NS_PER_US + command->main.run_ns / 500;

	return command->total_cpu_ns > command->main.run_ns + slack_ns;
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
