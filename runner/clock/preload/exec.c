/* Starting another program, which gets the clock whatever its environment was to be. */
#include "clock/preload/library.h"

#include "clock/programs.h"

#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

typedef int exec_function(const char *, char *const *, char *const *);
typedef int spawn_function(pid_t *, const char *, const posix_spawn_file_actions_t *,
			   const posix_spawnattr_t *, char *const *, char *const *);

static int exec_with_clock(exec_function *next, const char *path, char *const *argv,
			   char *const *environment)
{
	if (!attached())
		return next(path, argv, environment);
	char *room[programs_environment_size(environment, page_path)];

	timers_before_exec();
	programs_note(page, path, BYPASS_UNLOADED);
	next(path, argv, programs_environment(room, environment, page_path));
	programs_forget(page, path);
	return -1;
}

WRAPPER int execve(const char *path, char *const argv[], char *const environment[])
{
	return exec_with_clock(NEXT(execve), path, argv, environment);
}

WRAPPER int execvpe(const char *name, char *const argv[], char *const environment[])
{
	return exec_with_clock(NEXT(execvpe), name, argv, environment);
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
	while (va_arg(counted, char *))
		count++;
	va_end(counted);
	char *argv[count + 1];

	argv[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		argv[i] = va_arg(list, char *);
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
	if (!attached())
		return next(child, path, actions, attributes, argv, environment);
	char *room[programs_environment_size(environment, page_path)];
	pid_t started = 0;

	programs_note(page, path, BYPASS_UNLOADED);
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
