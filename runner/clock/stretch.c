#include "clock/stretch.h"

#include <sys/param.h>

void stretch_add(struct stretch *stretch, struct task_times times, bool steady)
{
	int64_t run_ns = MIN(MAX(times.run_ns, 0), stretch->real_ns);
	int64_t rest_ns = stretch->real_ns - run_ns;
	int64_t delay_ns = steady ? rest_ns : MIN(MAX(times.delay_ns, 0), rest_ns);

	if (!run_ns && !delay_ns)
		return;
	stretch->sum.run_ns += run_ns;
	stretch->sum.delay_ns += delay_ns;
	stretch->least_run_ns = stretch->active ? MIN(stretch->least_run_ns, run_ns) : run_ns;
	stretch->most_run_ns = MAX(stretch->most_run_ns, run_ns);
	stretch->active++;
	stretch->steady += delay_ns == rest_ns;
}

struct stretch_length stretch_length(const struct stretch *stretch)
{
	struct task_times sum = stretch->sum;
	int64_t idle_ns = MAX(stretch->real_ns - sum.run_ns - sum.delay_ns, 0);
	/* At most, all that the tasks did had to be done one after the other. At least, only the
	 * time in which none waited was progress: the others may have been spinning for it. */
	int64_t most_ns = MIN(sum.run_ns, stretch->real_ns);
	int64_t least_ns = MAX(stretch->real_ns - idle_ns - sum.delay_ns, 0);

	/* A server may have had a CPU of its own. With more tasks than CPUs, waiting for each other
	 * is the test's own doing. */
	if (stretch->has_servers) {
		least_ns = stretch->cpus == 1 ? stretch->most_run_ns : least_ns;
	} else if (stretch->cpus == 1 || stretch->steady > stretch->cpus) {
		least_ns = most_ns = MIN(sum.run_ns / stretch->cpus, most_ns);
	} else if (stretch->in_step && stretch->steady == stretch->active) {
		least_ns = stretch->least_run_ns;
		most_ns = stretch->most_run_ns;
	}
	return (struct stretch_length){idle_ns, MIN(least_ns, most_ns), most_ns};
}
