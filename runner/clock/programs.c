#include "clock/programs.h"

#include "base/mem.h"

#include <string.h>

/* Each list gets an entry at its front. ASan would refuse to come second among the libraries. */
static const struct {
	const char *start, *entry; /* NULL: the clock's path */
	bool is_list;
} variables[] = {
	{CLOCK_VARIABLE "=", NULL, false},
	{"LD_PRELOAD=", NULL, true},
	{"ASAN_OPTIONS=", "verify_asan_link_order=0", true},
};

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
	return "";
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
		bytes += strlen(variables[i].start) + strlen(find_value(environment, i)) +
			 strlen(variables[i].entry ? variables[i].entry : clock_path) + 2;
	return count_entries(environment) + COUNT_OF(variables) + 2 + bytes / sizeof(char *);
}

char **programs_environment(char **room, char *const *environment, const char *clock_path)
{
	size_t count = count_entries(environment), used = 0;
	char *text = (char *)(room + count + COUNT_OF(variables) + 1);

	for (size_t i = 0; i < count; i++) {
		bool replaced = false;

		for (size_t variable = 0; variable < COUNT_OF(variables); variable++)
			replaced |= value_in(environment[i], variable) != NULL;
		if (!replaced)
			room[used++] = environment[i];
	}
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *entry = variables[i].entry ? variables[i].entry : clock_path;
		const char *old = variables[i].is_list ? find_value(environment, i) : "";

		room[used++] = text;
		text = stpcpy(text, variables[i].start);
		if (!strstr(old, entry))
			text = stpcpy(stpcpy(text, entry), *old ? ":" : "");
		text = stpcpy(text, old) + 1;
	}
	room[used] = NULL;
	return room;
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
	for (size_t i = 0; i < CLOCK_PROGRAM_LIMIT; i++) {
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
