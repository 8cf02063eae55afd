#include "cli/show.h"

#include "suite/probe.h"

#include <stdlib.h>
#include <string.h>

/* Sorts the list, prints each item once, and empties it. */
static void print_sorted(const char *heading, struct strlist *list, const char *separator)
{
	fputs(heading, stdout);
	strlist_sort_unique(list);
	for (size_t i = 0; i < list->count; i++)
		printf("%s%s", i ? separator : "", list->items[i]);
	putchar('\n');
	strlist_clear(list);
}

static void show_suite(const struct known_suite *known, size_t test_count)
{
	const struct config *config = &known->root->config;
	struct strlist list = {0};

	printf("  %s - %zu tests\n    Source Root: %s\n    Exec Root  : %s\n", known->suite.name,
	       test_count, known->suite.source_root, known->suite.exec_root);
	strlist_add_all(&list, &config->features);
	print_sorted("    Available Features: ", &list, " ");
	for (size_t i = 0; i < known->root->probe_count; i++)
		strlist_add(&list, known->root->probes[i]->feature);
	if (list.count)
		print_sorted("    Probed Features: ", &list, " ");
	for (size_t i = 0; i < config->substitution_count; i++)
		strlist_adopt(&list, xasprintf("%s => %s", config->substitutions[i].pattern,
					       config->substitutions[i].replacement));
	print_sorted("    Available Substitutions: ", &list, "\n                             ");
}

void show_suites(const struct catalog *catalog)
{
	const struct test *tests = catalog->tests;

	puts("-- Test Suites --");
	for (size_t first = 0, end = 0; first < catalog->count; first = end) {
		while (end < catalog->count &&
		       tests[end].config->suite == tests[first].config->suite)
			end++;
		show_suite(known_suite_of(tests[first].config), end - first);
	}
}

/* As lit orders them: folder by folder, so "io/a" comes before "io-extra". */
static int compare_components(const void *left, const void *right)
{
	const struct test *a = left, *b = right;
	size_t at = 0;

	if (strcmp(a->config->suite->name, b->config->suite->name) != 0 || a->rank != b->rank)
		return test_compare_names(a, b);
	while (a->path[at] && a->path[at] == b->path[at])
		at++;
	if (a->path[at] && b->path[at] && (a->path[at] == '/' || b->path[at] == '/'))
		return a->path[at] == '/' ? -1 : 1;
	return test_compare_names(a, b);
}

void show_tests(const struct catalog *catalog)
{
	struct test *tests = xcalloc(catalog->count, sizeof(*tests));

	memcpy(tests, catalog->tests, catalog->count * sizeof(*tests));
	qsort(tests, catalog->count, sizeof(*tests), compare_components);
	puts("-- Available Tests --");
	for (size_t i = 0; i < catalog->count; i++)
		printf("  %s :: %s\n", tests[i].config->suite->name, tests[i].path);
	free(tests);
}

void show_used_features(const struct catalog *catalog)
{
	struct strlist features = {0};

	for (size_t i = 0; i < catalog->count; i++)
		probe_used_features(&catalog->tests[i], &features);
	print_sorted("", &features, " ");
}
