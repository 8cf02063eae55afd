#include "report/case_names.h"

#include "base/file.h"
#include "record/legible.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Dashboards split a class name at its dots, so the user's dots are replaced as lit does. */
static char *without_dots(const char *text, char replacement)
{
	char *copy = legible_copy(text);

	for (char *dot = copy; (dot = strchr(dot, '.'));)
		*dot = replacement;
	return copy;
}

static struct case_name lit_name(const struct result *result)
{
	const char *name = result->file ? path_name(result->path) : result->path;
	char *suite = without_dots(result->suite, '-'), *folder = path_folder(result->path);
	char *package = name == result->path ? xstrdup(suite) : without_dots(folder, '_');
	struct case_name out = {suite, xasprintf("%s.%s", suite, package), legible_copy(name)};

	free(package);
	free(folder);
	return out;
}

/* Counts `more` uses of a name, and returns how many there are. */
static json_int_t count_uses(json_t *uses, const struct case_name *name, int more)
{
	char *key = xasprintf("%s\n%s", name->class_name, name->name);
	json_int_t count = json_integer_value(json_object_get(uses, key)) + more;

	json_object_set_new_nocheck(uses, key, json_integer(count));
	free(key);
	return count;
}

/* The test's whole name tells it from the others, unless two suites have one name. */
static void set_apart(json_t *uses, struct case_name *name, const struct result *result)
{
	char *whole = result_name(result), *shown = legible_copy(whole), *plain = name->name;

	name->name = xasprintf("%s (%s)", plain, shown);
	for (json_int_t count; (count = count_uses(uses, name, 1)) > 1;) {
		free(plain);
		plain = name->name;
		name->name = xasprintf("%s #%lld", plain, (long long)count);
	}
	free(plain);
	free(shown);
	free(whole);
}

struct case_name *case_names_of(const struct run_record *run)
{
	struct case_name *names = xcalloc(run->count, sizeof(*names));
	const struct result **sorted = run_record_sorted(run);
	json_t *uses = json_object();

	for (size_t i = 0; i < run->count; i++) {
		names[i] = lit_name(&run->results[i]);
		count_uses(uses, &names[i], 1);
	}
	for (size_t i = 0; i < run->count; i++) {
		struct case_name *name = &names[sorted[i] - run->results];

		if (count_uses(uses, name, 0) > 1)
			set_apart(uses, name, sorted[i]);
	}
	json_decref(uses);
	free(sorted);
	return names;
}

void case_names_free(struct case_name *names, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		free(names[i].suite);
		free(names[i].class_name);
		free(names[i].name);
	}
	free(names);
}
