#include "kernel/proc.h"

#include "kernel/syscall.h"

#include <dirent.h>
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

struct proc_path proc_path(pid_t thread, const char *name, int number)
{
	struct proc_path path;
	char *at = put_number(put_text(path.text, "/proc/"), thread);

	at = put_text(put_number(put_text(at, "/task/"), thread), name);
	if (number >= 0)
		put_number(at, number);
	return path;
}

bool proc_read(const char *path, char *text, size_t size)
{
	long fd = KERNEL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), got = 0;

	for (size_t i = 0; i < size; i++)
		text[i] = '\0';
	if (fd >= 0) {
		got = KERNEL(read, fd, text, size - 1);
		KERNEL(close, fd);
	}
	return got > 0;
}

uint64_t proc_take_number(const char **text, unsigned base)
{
	const char *at = *text;
	uint64_t number = 0;

	while (*at == ' ' || *at == '\t')
		at++;
	if (at[0] == '0' && at[1] == 'x') {
		at += 2;
		base = 16;
	}
	for (;; at++) {
		unsigned digit = *at >= 'a' ? *at - 'a' + 10 : *at <= '9' ? *at - '0' : -1;

		if (digit >= base)
			break;
		number = number * base + digit;
	}
	*text = at;
	return number;
}

const char *proc_after(const char *text, const char *label)
{
	for (; *text; text++) {
		size_t length = 0;

		while (label[length] && text[length] == label[length])
			length++;
		if (!label[length])
			return text + length;
	}
	return NULL;
}

void proc_list(const char *folder, void (*visit)(int number, void *context), void *context)
{
	_Alignas(struct dirent64) char entries[2048] = {0};
	long fd = KERNEL(openat, AT_FDCWD, folder, O_RDONLY | O_CLOEXEC), got;

	if (fd < 0)
		return;
	while ((got = KERNEL(getdents64, fd, entries, sizeof(entries))) > 0) {
		for (char *at = entries; at < entries + got;
		     at += ((struct dirent64 *)at)->d_reclen) {
			const char *name = ((struct dirent64 *)at)->d_name;

			if (*name != '.')
				visit((int)proc_take_number(&name, 10), context);
		}
	}
	KERNEL(close, fd);
}

static struct proc_path process_path(pid_t process, const char *name)
{
	struct proc_path path;

	put_text(put_number(put_text(path.text, "/proc/"), process), name);
	return path;
}

void process_list_threads(pid_t process, void (*visit)(int thread, void *context), void *context)
{
	proc_list(process_path(process, "/task").text, visit, context);
}

bool task_read_times(pid_t thread, struct task_times *times)
{
	char text[96];
	const char *at = text;

	proc_read(proc_path(thread, "/schedstat", -1).text, text, sizeof(text));
	times->run_ns = (int64_t)proc_take_number(&at, 10);
	times->delay_ns = (int64_t)proc_take_number(&at, 10);
	/* A kernel that keeps no record shows no time slices either. */
	return proc_take_number(&at, 10) > 0;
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

static bool read_stat(struct proc_path path, struct task_stat *stat)
{
	char text[768];

	proc_read(path.text, text, sizeof(text));
	return task_parse_stat(text, stat);
}

bool task_read_stat(pid_t thread, struct task_stat *stat)
{
	return read_stat(proc_path(thread, "/stat", -1), stat);
}

bool process_read_stat(pid_t process, struct task_stat *stat)
{
	return read_stat(process_path(process, "/stat"), stat);
}

char task_state(pid_t thread)
{
	struct task_stat stat = {0};

	task_read_stat(thread, &stat);
	return stat.state;
}

bool task_read_call(pid_t thread, struct system_call *call)
{
	char text[192];
	const char *at = text;

	if (!proc_read(proc_path(thread, "/syscall", -1).text, text, sizeof(text))) {
		char state = task_state(thread);

		*call = (struct system_call){.number = -1};
		return state && state != 'R';
	}
	if (*at == 'r')
		return false;
	*call = (struct system_call){.number = *at == '-' ? -1 : (long)proc_take_number(&at, 10)};
	for (size_t i = 0; call->number >= 0 && i < 6; i++)
		call->arguments[i] = proc_take_number(&at, 16);
	return true;
}

static uint64_t mask_after(const char *text, const char *label)
{
	const char *at = proc_after(text, label);

	return at ? proc_take_number(&at, 16) : 0;
}

struct task_signals task_read_signals(pid_t thread)
{
	char text[2048];

	proc_read(proc_path(thread, "/status", -1).text, text, sizeof(text));
	bool is_alive = *text && !proc_after(text, "State:\tZ");

	return (struct task_signals){mask_after(text, "SigPnd:") | mask_after(text, "ShdPnd:"),
				     is_alive ? mask_after(text, "SigBlk:") : ~UINT64_C(0)};
}
