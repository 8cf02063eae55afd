/* Starting another program, which gets the clock whatever its environment was to be. */
#include "clock/preload/library.h"

#include "clock/programs.h"

#include <fcntl.h>
#include <paths.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef int exec_function(const char *, char *const *, char *const *);
typedef int spawn_function(pid_t *, const char *, const posix_spawn_file_actions_t *,
			   const posix_spawnattr_t *, char *const *, char *const *);

/* The loader would complain of a library that it cannot open: after lull has left, or once the
 * process has become another user's. */
static bool can_hand_on(void)
{
	return attached() && !page->has_ended && KERNEL(faccessat, AT_FDCWD, page_path, R_OK) == 0;
}

/* It may run in the child of a vfork, and so changes nothing of the process's own. */
static void note_exec(const char *path, bool has_failed)
{
	int cause = errno;
	struct clock_task *self = page ? page_find_task(page, (pid_t)KERNEL(gettid)) : NULL;

	if (!page)
		return;
	if (self)
		self->has_library = has_failed;
	if (library_vfork_parent()) {
		tasks_note_spawn(library_vfork_parent());
		tasks_enter_process((pid_t)KERNEL(getpid));
	}
	if (has_failed) {
		programs_forget(page, path);
		signal_timers_after_exec(true);
	} else {
		programs_note(page, path, BYPASS_UNLOADED);
		signal_timers_before_exec();
	}
	errno = cause;
}

/* The body of a wrapper, in which `call` takes `handed` for its environment. */
#define EXEC(path, call)                                                                           \
	bool hands_on = can_hand_on();                                                             \
	char *room[hands_on ? programs_environment_size(environment, page_path) : 1];              \
	char *const *handed =                                                                      \
		hands_on ? programs_environment(room, environment, page_path) : environment;       \
	note_exec(path, false);                                                                    \
	(call);                                                                                    \
	note_exec(path, true);                                                                     \
	return -1

/* The new program goes by the name of a descriptor, which is not known here. */
WRAP(int, fexecve, int fd, char *const *argv, char *const *environment)
{
	EXEC("", NEXT_WRAPPED(fexecve)(fd, argv, handed));
}

WRAP(int, execveat, int fd, const char *path, char *const *argv, char *const *environment,
     int flags)
{
	EXEC(path, NEXT_WRAPPED(execveat)(fd, path, argv, handed, flags));
}

WRAPPER int execve(const char *path, char *const argv[], char *const environment[])
{
	EXEC(path, NEXT(execve)(path, argv, handed));
}

WRAPPER int execvpe(const char *name, char *const argv[], char *const environment[])
{
	EXEC(name, NEXT(execvpe)(name, argv, handed));
}

WRAPPER int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

WRAPPER int execvp(const char *name, char *const argv[])
{
	return execvpe(name, argv, environ);
}

static int exec_list(exec_function *exec, const char *path, const char *first, va_list list,
		     bool has_environment)
{
	size_t count = 1;
	va_list counted;

	va_copy(counted, list);
	while (first && va_arg(counted, char *))
		count++;
	va_end(counted);
	char *argv[count + 1];

	argv[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		argv[i] = first ? va_arg(list, char *) : NULL;
	return exec(path, argv, has_environment ? va_arg(list, char **) : environ);
}

#define EXEC_LIST(name, exec, has_environment)                                                     \
	WRAPPER int name(const char *path, const char *first, ...)                                 \
	{                                                                                          \
		va_list list;                                                                      \
		va_start(list, first);                                                             \
		int result = exec_list(exec, path, first, list, has_environment);                  \
		va_end(list);                                                                      \
		return result;                                                                     \
	}

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)

static int spawn_with_clock(spawn_function *next, pid_t *child, const char *path,
			    const posix_spawn_file_actions_t *actions,
			    const posix_spawnattr_t *attributes, char *const *argv,
			    char *const *environment)
{
	if (!can_hand_on())
		return next(child, path, actions, attributes, argv, environment);
	char *room[programs_environment_size(environment, page_path)];
	pid_t started = 0;

	programs_note(page, path, BYPASS_UNLOADED);
	tasks_note_spawn(library_self());
	int result = next(&started, path, actions, attributes, argv,
			  programs_environment(room, environment, page_path));

	if (result) {
		programs_forget(page, path);
		return result;
	}
	tasks_enter_process(started);
	if (child)
		*child = started;
	return 0;
}

WRAPPER int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
			const posix_spawnattr_t *attributes, char *const argv[],
			char *const environment[])
{
	return spawn_with_clock(NEXT_VERSION(posix_spawn, "GLIBC_2.15"), child, path, actions,
				attributes, argv, environment);
}

WRAPPER int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
			 const posix_spawnattr_t *attributes, char *const argv[],
			 char *const environment[])
{
	return spawn_with_clock(NEXT_VERSION(posix_spawnp, "GLIBC_2.15"), child, name, actions,
				attributes, argv, environment);
}

/* These two start a shell by themselves, with the program's own environment. That shell hands the
 * clock to a second one. A longer command gets none, since it could pass the kernel's limit. */
enum {
	LONGEST_COMMAND = 16 << 10,
	PREFIX_BYTES = 512,
};

static size_t command_size(const char *command)
{
	return command && strlen(command) <= LONGEST_COMMAND && can_hand_on()
		       ? PREFIX_BYTES + 4 * strlen(command)
		       : 1;
}

static const char *with_clock(const char *command, char *room, size_t size)
{
	if (size == 1)
		return command;
	char *at = stpcpy(programs_shell_settings(room, page_path), "exec " _PATH_BSHELL " -c '");

	for (; *command; command++)
		at = stpcpy(at, *command == '\'' ? "'\\''" : (char[]){*command, '\0'});
	stpcpy(at, "' sh");
	return room;
}

WRAP(int, system, const char *command)
{
	char room[command_size(command)];

	return NEXT_WRAPPED(system)(with_clock(command, room, sizeof(room)));
}

WRAP(FILE *, popen, const char *command, const char *mode)
{
	char room[command_size(command)];

	return NEXT_WRAPPED(popen)(with_clock(command, room, sizeof(room)), mode);
}
