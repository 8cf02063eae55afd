#include "kernel/proc.h"

#include "kernel/syscall.h"

#include <fcntl.h>

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_FIRST_TIME = 14,
	STAT_LAST_TIME = 17,
	STAT_CPU = 39,
};

enum {
	FLAG_EXITING = 4, /* the kernel's PF_EXITING */
};

static char *put_text(char *at, const char *text)
{
	while ((*at = *text++))
		at++;
	return at;
}

static char *put_number(char *at, unsigned number)
{
	char digits[12] = {0}, *first = digits + sizeof(digits) - 1;

	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	return put_text(at, first);
}

/* Reads the start of one of a thread's files in /proc into zeroed memory. */
static void peek(pid_t thread, bool whole_process, const char *name, char *text, size_t size)
{
	char path[64], *at = put_number(put_text(path, "/proc/"), thread);

	put_text(whole_process ? at : put_number(put_text(at, "/task/"), thread), name);
	long fd = KERNEL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		KERNEL(read, fd, text, size - 1);
		KERNEL(close, fd);
	}
}

bool task_read_times(pid_t thread, struct task_times *times)
{
	char text[96] = {0};
	int64_t fields[3] = {0};
	size_t field = 0;

	peek(thread, false, "/schedstat", text, sizeof(text));
	for (const char *at = text; *at && field < 3; at++) {
		if (*at >= '0')
			fields[field] = fields[field] * 10 + (*at - '0');
		else
			field++;
	}
	*times = (struct task_times){fields[0], fields[1]};
	/* A kernel that keeps no record shows no time slices either. */
	return fields[2] > 0;
}

bool task_parse_stat(const char *text, struct task_stat *stat)
{
	const char *name = NULL, *at = NULL;

	/* The name may hold any byte, so it ends at the last parenthesis. */
	for (; *text; text++) {
		name = !name && *text == '(' ? text + 1 : name;
		at = *text == ')' ? text : at;
	}
	if (!name || !at || !at[1] || !at[2])
		return false;
	*stat = (struct task_stat){.state = at[2]};
	for (size_t i = 0; name + i < at && i < sizeof(stat->name) - 1; i++)
		stat->name[i] = name[i];
	at++;
	for (int field = STAT_STATE; *at && field <= STAT_CPU; field++) {
		uint64_t number = 0;

		for (at++; *at > ' '; at++)
			number = number * 10 + (uint64_t)(*at - '0');
		if (field == STAT_PARENT)
			stat->parent = (pid_t)number;
		else if (field == STAT_FLAGS)
			stat->exiting = number & FLAG_EXITING;
		else if (field >= STAT_FIRST_TIME && field <= STAT_LAST_TIME)
			stat->cpu_ticks = (int64_t)((uint64_t)stat->cpu_ticks + number);
		else if (field == STAT_CPU)
			stat->cpu = (int)number;
	}
	return true;
}

static bool read_stat(pid_t thread, bool whole_process, struct task_stat *stat)
{
	char text[768] = {0};

	peek(thread, whole_process, "/stat", text, sizeof(text));
	return task_parse_stat(text, stat);
}

bool task_read_stat(pid_t thread, struct task_stat *stat)
{
	return read_stat(thread, false, stat);
}

bool process_read_stat(pid_t process, struct task_stat *stat)
{
	return read_stat(process, true, stat);
}

char task_state(pid_t thread)
{
	struct task_stat stat = {0};

	task_read_stat(thread, &stat);
	return stat.state;
}
