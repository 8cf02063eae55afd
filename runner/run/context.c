#include "run/context.h"

#include "base/clock.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int context_conclude(struct context *context, enum code code, unsigned line, const char *format,
		     ...)
{
	struct result *result = context->result;
	struct error reason;
	va_list args;

	va_start(args, format);
	vsnprintf(reason.text, sizeof(reason.text), format, args);
	va_end(args);
	if (line && context->source)
		error_prefix(&reason, "%s:%u", context->source, line);
	free(result->reason);
	result->reason = xstrdup(reason.text);
	result->code = code;
	return -1;
}

static int conclude_stopped(struct context *context)
{
	return context_conclude(context, CODE_SKIPPED, 0, "the run was stopped");
}

int context_conclude_outcome(struct context *context, const struct outcome *outcome)
{
	if (outcome->ending == ENDING_INTERRUPTED)
		return conclude_stopped(context);
	if (outcome->ending == ENDING_TIMEOUT)
		return context_conclude(context, CODE_TIMEOUT, outcome->line,
					"reached the timeout of %g seconds",
					context->test->config->timeout_s);
	return context_conclude(context,
				outcome->ending == ENDING_ERROR ? CODE_UNRESOLVED : CODE_FAIL,
				outcome->line, "%s", outcome->note.text);
}

void context_warn(struct context *context, const char *warning)
{
	if (!strlist_has(&context->result->warnings, warning))
		strlist_add(&context->result->warnings, warning);
}

static double run_time_s(const struct context *context)
{
	return seconds_of(clock_now_ns() - context->options->epoch_ns);
}

/* As in "2-3,6". */
static char *cpus_text(const cpu_set_t *cpus)
{
	struct buf text = {0};

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, cpus))
			continue;
		if (!cpu || !CPU_ISSET(cpu - 1, cpus))
			buf_printf(&text, "%s%d", text.length ? "," : "", cpu);
		else if (!CPU_ISSET(cpu + 1, cpus))
			buf_printf(&text, "-%d", cpu);
	}
	return buf_detach(&text);
}

static void end_span(struct context *context)
{
	if (context->holds_cpus)
		context->result->spans[context->result->span_count - 1].end_s = run_time_s(context);
	context->holds_cpus = false;
}

int context_reserve(struct context *context, const struct need *need)
{
	struct result *result = context->result;
	int64_t asked_ns = clock_now_ns();

	end_span(context);
	context_begin_wait(context, need);
	enum reply reply = context->broker->reserve(context->broker, need, &context->grant);

	context->holds_cpus = reply == REPLY_GRANTED;
	context_end_wait(context);
	if (reply == REPLY_STOPPED)
		return conclude_stopped(context);
	if (reply == REPLY_TOO_FEW)
		return context_conclude(context, CODE_UNSUPPORTED, 0,
					"needs %u cores of one kind, and this machine offers %u",
					need->cpus, context->broker->core_count(context->broker));
	if (context->shell.deadline_ns != NO_DEADLINE)
		context->shell.deadline_ns += clock_now_ns() - asked_ns;
	*APPEND(result->spans, result->span_count) = (struct span){
		.start_s = run_time_s(context), .cpus = cpus_text(&context->grant.cpus)};
	return 0;
}

void context_release(struct context *context)
{
	if (context->holds_cpus)
		context->broker->release(context->broker);
	end_span(context);
	context_end_wait(context);
}

void context_tell_progress(const struct context *context, size_t launches, const char *awaited)
{
	const struct activities *activities = &context->options->activities;

	if (!activities->items)
		return;
	struct activity *activity = &activities->items[context->test - activities->tests];

	activity->launches = (unsigned)launches;
	activity->cpus = context->holds_cpus ? (unsigned)CPU_COUNT(&context->grant.cpus) : 0;
	snprintf(activity->awaited, sizeof(activity->awaited), "%s", awaited);
}

static size_t launches_of(const struct result *result)
{
	size_t count = result->measurement_count;

	return count ? result->measurements[count - 1].launch_count : 0;
}

static const char *object_of(const struct need *need)
{
	if (!need)
		return "a lock";
	if (need->alone)
		return "the other tests to finish";
	if (need->rest_ns)
		return "a pause between rounds to pass";
	return need->quiet_ns ? "free and quiet CPUs" : "free CPUs";
}

void context_begin_wait(const struct context *context, const struct need *need)
{
	struct result *result = context->result;

	*APPEND(result->waits, result->wait_count) =
		(struct wait){.start_s = seconds_of(clock_now_ns() - context->options->epoch_ns),
			      .end_s = NAN,
			      .awaited = xstrdup(object_of(need))};
	context_tell_progress(context, launches_of(result), object_of(need));
}

void context_end_wait(const struct context *context)
{
	struct result *result = context->result;
	struct wait *last = result->wait_count ? &result->waits[result->wait_count - 1] : NULL;

	if (last && isnan(last->end_s))
		last->end_s = seconds_of(clock_now_ns() - context->options->epoch_ns);
	if (last)
		context_tell_progress(context, context->holds_cpus ? launches_of(result) : 0, "");
}
