#include "clock/programs.h"

#include "base/mem.h"

#include <string.h>

/* The clock's library comes after a test's own, which thus keep the first word. ASan would refuse
 * to come second among the libraries. */
static const struct {
	const char *start, *entry; /* NULL: the clock's path */
	bool is_list;
} variables[] = {
	{CLOCK_VARIABLE "=", NULL, false},
	{"LD_PRELOAD=", NULL, true},
	{"ASAN_OPTIONS=", "verify_asan_link_order=0", true},
};

static const char *entry_of(size_t variable, const char *clock_path)
{
	return variables[variable].entry ? variables[variable].entry : clock_path;
}

static const char *value_in(const char *entry, size_t variable)
{
	size_t length = strlen(variables[variable].start);

	return strncmp(entry, variables[variable].start, length) == 0 ? entry + length : NULL;
}

static const char *find_value(char *const *environment, size_t variable)
{
	for (; environment && *environment; environment++)
		if (value_in(*environment, variable))
			return value_in(*environment, variable);
	return NULL;
}

const char *programs_clock_path(char *const *environment)
{
	return find_value(environment, 0);
}

static size_t count_entries(char *const *environment)
{
	size_t count = 0;

	while (environment && environment[count])
		count++;
	return count;
}

size_t programs_environment_size(char *const *environment, const char *clock_path)
{
	size_t bytes = 0;

	for (size_t i = 0; i < COUNT_OF(variables); i++)
		bytes += strlen(variables[i].start) + strlen(find_value(environment, i) ?: "") +
			 strlen(entry_of(i, clock_path)) + 2;
	return count_entries(environment) + COUNT_OF(variables) + 2 + bytes / sizeof(char *);
}

static char *put_setting(char *text, size_t variable, const char *old, const char *clock_path)
{
	const char *entry = entry_of(variable, clock_path);

	old = variables[variable].is_list ? old : NULL;
	text = stpcpy(stpcpy(text, variables[variable].start), old ? old : "");
	if (!old || !strstr(old, entry))
		text = stpcpy(stpcpy(text, old ? ":" : ""), entry);
	return text + 1;
}

/* Each variable keeps its place, so that hiding the clock gives the same list again. */
char **programs_environment(char **room, char *const *environment, const char *clock_path)
{
	size_t count = count_entries(environment);
	char *text = (char *)(room + count + COUNT_OF(variables) + 1);

	for (size_t i = 0; i < count; i++)
		room[i] = environment[i];
	for (size_t variable = 0; variable < COUNT_OF(variables); variable++) {
		size_t at = 0;

		while (at < count && !value_in(room[at], variable))
			at++;
		const char *old = at < count ? value_in(room[at], variable) : NULL;

		count += at == count;
		room[at] = text;
		text = put_setting(text, variable, old, clock_path);
	}
	room[count] = NULL;
	return room;
}

char *programs_shell_settings(char *text, const char *clock_path)
{
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *start = variables[i].start;
		size_t length = strlen(start) - 1;

		text = stpcpy(text, start);
		if (variables[i].is_list) { /* ${NAME+$NAME:} */
			text = mempcpy(stpcpy(text, "${"), start, length);
			text = stpcpy(mempcpy(stpcpy(text, "+$"), start, length), ":}");
		}
		text = stpcpy(stpcpy(text, entry_of(i, clock_path)), " ");
	}
	return text;
}

/* The strings themselves stay as they are, for a sanitizer that reads them from /proc. */
static char *without_entry(char *setting, size_t variable, const char *clock_path)
{
	static char rooms[COUNT_OF(variables)][4096];
	const char *value = value_in(setting, variable), *entry = entry_of(variable, clock_path);
	size_t length = strlen(setting), tail = strlen(entry) + 1;

	if (strcmp(value, entry) == 0)
		return NULL;
	if (strlen(value) < tail || length >= sizeof(*rooms) || setting[length - tail] != ':' ||
	    strcmp(setting + length - tail + 1, entry) != 0)
		return setting;
	*(char *)mempcpy(rooms[variable], setting, length - tail) = '\0';
	return rooms[variable];
}

void programs_hide_clock(char **environment, const char *clock_path)
{
	size_t count = count_entries(environment), kept = 0;

	for (size_t i = 0; i < count; i++) {
		char *setting = environment[i];

		for (size_t variable = 0; setting && variable < COUNT_OF(variables); variable++)
			if (value_in(setting, variable))
				setting = without_entry(setting, variable, clock_path);
		environment[i] = NULL;
		if (setting)
			environment[kept++] = setting;
	}
}

static const char *last_part(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static bool is_named(const struct clock_program *program, const char *path)
{
	return strncmp(program->name, last_part(path), CLOCK_NAME_BYTES - 1) == 0;
}

void programs_note(struct clock_page *page, const char *path, enum bypass state)
{
	for (size_t i = 0; *path && i < CLOCK_PROGRAM_LIMIT; i++) {
		struct clock_program *program = &page->programs[i];
		enum bypass old = BYPASS_NONE;

		if (atomic_compare_exchange_strong(&program->state, &old, BYPASS_BUSY)) {
			strncpy(program->name, last_part(path), CLOCK_NAME_BYTES - 1);
			program->state = state;
			return;
		}
		if (old == state && state != BYPASS_UNLOADED && is_named(program, path))
			return;
	}
}

void programs_forget(struct clock_page *page, const char *path)
{
	for (size_t i = 0; i < CLOCK_PROGRAM_LIMIT; i++) {
		struct clock_program *program = &page->programs[i];
		enum bypass old = BYPASS_UNLOADED;

		if (program->state == old && is_named(program, path) &&
		    atomic_compare_exchange_strong(&program->state, &old, BYPASS_NONE))
			return;
	}
}
