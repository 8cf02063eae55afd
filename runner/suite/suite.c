#include "suite/suite.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

char *test_source(const struct test *test)
{
	return path_join(test->config->suite->source_root, test->file ? test->file : test->path);
}

char *test_exec_folder(const struct test *test)
{
	char *file = path_join(test->config->suite->exec_root, test->path);
	char *folder = path_folder(file);

	free(file);
	return folder;
}

char *test_tmp_base(const struct test *test)
{
	const struct suite *suite = test->config->suite;
	const char *name = path_name(test->path);

	return xasprintf("%s/%.*sOutput/%s",
			 suite->output_root ? suite->output_root : suite->exec_root,
			 (int)(name - test->path), test->path, name);
}

char *test_name(const struct test *test)
{
	return xasprintf("%s :: %s", test->config->suite->name, test->path);
}

int test_compare_names(const void *a, const void *b)
{
	const struct test *first = a, *second = b;
	const struct suite *one = first->config->suite, *other = second->config->suite;
	int order = one == other ? 0 : strcmp(one->name, other->name);

	if (!order)
		order = (first->rank > second->rank) - (first->rank < second->rank);
	if (!order)
		order = strcmp(first->path, second->path);
	if (!order)
		order = strcmp(one->source_root, other->source_root);
	return order ? order : strcmp(one->exec_root, other->exec_root);
}
