/* The table of builtins, and those that change the shell's state. */
#include "builtin/builtin.h"

#include "base/file.h"
#include "base/text.h"
#include "builtin/echo.h"
#include "builtin/files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char **builtin_edit_env(struct strlist *env, char **words)
{
	for (; *words; words++) {
		const char *equals = strchr(*words, '=');

		if (strcmp(*words, "-i") == 0) {
			strlist_clear(env);
		} else if (strcmp(*words, "-u") == 0) {
			if (words[1])
				env_unset(env, *++words);
		} else if (equals) {
			char *name = xstrndup(*words, (size_t)(equals - *words));

			env_set(env, name, equals + 1);
			free(name);
		} else {
			break;
		}
	}
	return words;
}

static int want_one_argument(const struct builtin_call *call, struct error *err)
{
	return call->argc == 2 ? 0 : error_set(err, "'%s' takes one argument", call->argv[0]);
}

/* As in lit, a missing folder is the next command's failure. */
static int builtin_cd(struct builtin_call *call, struct error *err)
{
	if (want_one_argument(call, err) < 0)
		return -1;
	char *path = path_join(*call->cwd, call->argv[1]);
	char *resolved = call->argv[1][0] == '/' ? NULL : realpath(path, NULL);

	free(*call->cwd);
	*call->cwd = resolved ? resolved : xstrdup(path);
	free(path);
	return 0;
}

static int builtin_pushd(struct builtin_call *call, struct error *err)
{
	strlist_add(call->folders, *call->cwd);
	return builtin_cd(call, err);
}

static int builtin_popd(struct builtin_call *call, struct error *err)
{
	struct strlist *folders = call->folders;

	if (call->argc != 1)
		return error_set(err, "'popd' takes no arguments");
	if (!folders->count)
		return error_set(err, "'popd' has no 'pushd' to undo");
	free(*call->cwd);
	*call->cwd = folders->items[--folders->count];
	folders->items[folders->count] = NULL;
	return 0;
}

static int builtin_export(struct builtin_call *call, struct error *err)
{
	if (want_one_argument(call, err) < 0)
		return -1;
	builtin_edit_env(call->env, call->argv + 1);
	return 0;
}

static int builtin_umask(struct builtin_call *call, struct error *err)
{
	struct shell_limits *limits = call->limits;
	char *end;

	if (want_one_argument(call, err) < 0)
		return -1;
	unsigned long mask = strtoul(call->argv[1], &end, 8);

	if (*end || end == call->argv[1] || mask > 07777)
		return error_set(err, "'umask' takes an octal number, not '%s'", call->argv[1]);
	limits->has_umask = true;
	limits->umask = (mode_t)mask;
	return 0;
}

static int builtin_ulimit(struct builtin_call *call, struct error *err)
{
	static const struct {
		const char *option;
		int resource;
		rlim_t unit;
	} known[] = {
		{"-v", RLIMIT_AS, 1024},
		{"-s", RLIMIT_STACK, 1024},
		{"-n", RLIMIT_NOFILE, 1},
		{"-f", RLIMIT_FSIZE, 1},
	};
	struct shell_limits *limits = call->limits;
	long amount = 0;

	if (call->argc != 3)
		return error_set(err, "'ulimit' takes an option and a limit");
	bool unlimited = strcmp(call->argv[2], "unlimited") == 0;

	if (!unlimited && !text_to_long(call->argv[2], 0, LONG_MAX / 1024, &amount))
		return error_set(err, "'ulimit' takes a number or 'unlimited', not '%s'",
				 call->argv[2]);
	for (size_t i = 0; i < COUNT_OF(known); i++) {
		if (strcmp(call->argv[1], known[i].option) != 0)
			continue;
		limits->has_limit[known[i].resource] = true;
		limits->limit[known[i].resource] =
			unlimited ? RLIM_INFINITY : (rlim_t)amount * known[i].unit;
		return 0;
	}
	return error_set(err, "'ulimit' takes -v, -s, -n or -f, not '%s'", call->argv[1]);
}

static int builtin_colon(struct builtin_call *call, struct error *err)
{
	(void)call;
	(void)err;
	return 0;
}

builtin_main *builtin_find(const char *name)
{
	static const struct {
		const char *name;
		builtin_main *main;
	} builtins[] = {
		{":", builtin_colon},       {"cd", builtin_cd},       {"echo", builtin_echo},
		{"export", builtin_export}, {"mkdir", builtin_mkdir}, {"popd", builtin_popd},
		{"pushd", builtin_pushd},   {"rm", builtin_rm},       {"ulimit", builtin_ulimit},
		{"umask", builtin_umask},
	};

	for (size_t i = 0; i < COUNT_OF(builtins); i++)
		if (strcmp(name, builtins[i].name) == 0)
			return builtins[i].main;
	return NULL;
}
