#include "supervisor/clock_probe.h"

#include "supervisor/trace.h"

#include <time.h>

/* A thread that asks the time this often, and for nothing else, is waiting for it. */
enum {
	SPINNING_READS = 200
};

struct probe {
	struct tracer tracer; /* first, so that either stands for the other */
	bool reads_clock, sleeps;
	int64_t held_ns[CLOCK_TAI + 1]; /* the first answer of each clock */
};

static void enter_call(struct tracer *tracer, const struct traced_call *call)
{
	struct probe *probe = (struct probe *)tracer;

	probe->reads_clock |= call->reads_in_a_row || call->sets_timer;
	probe->sleeps |= call->sets_timer || call_awaits_time(call->number, call->arguments);
	tracer->released |=
		call->reads_in_a_row > SPINNING_READS || (probe->reads_clock && probe->sleeps);
}

static void hold_clock(struct tracer *tracer, const struct traced_call *call)
{
	if (!call->reads_in_a_row)
		return;
	int64_t *held_ns = &((struct probe *)tracer)->held_ns[trace_clock(call)];

	if (!*held_ns)
		*held_ns = trace_answer(call);
	trace_set_answer(call, *held_ns);
}

bool clock_probe(const struct child_streams *streams, const struct program *program)
{
	struct probe probe = {.tracer = {.enter = enter_call, .leave = hold_clock}};

	if (!trace_run(&probe.tracer, streams, program))
		return true;
	/* Also when it was released for its many calls, with its use of the time still unknown. */
	return probe.tracer.released && probe.reads_clock;
}
