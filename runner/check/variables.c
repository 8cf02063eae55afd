#include "check/variables.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

size_t variable_name_length(const char *text)
{
	size_t length = *text == '$' || *text == '@';

	if (!isalpha((unsigned char)text[length]) && text[length] != '_')
		return 0;
	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct variable *)a)->name, ((const struct variable *)b)->name);
}

static void free_variable(void *item)
{
	struct variable *variable = item;

	free(variable->name);
	buf_clear(&variable->text);
	free(variable);
}

struct variable *variables_get(struct variables *variables, const char *name, size_t length)
{
	struct variable *fresh = xcalloc(1, sizeof(*fresh));

	fresh->name = xstrndup(name, length);

	struct variable **stored = tsearch(fresh, &variables->tree, compare_names);

	if (!stored)
		abort();
	if (*stored != fresh)
		free_variable(fresh);
	return *stored;
}

void variables_clear(struct variables *variables)
{
	tdestroy(variables->tree, free_variable);
	*variables = (struct variables){0};
}

void variable_mark_set(const struct variables *variables, struct variable *variable)
{
	variable->scope = variables->scope + 1;
}

int variable_require(const struct variables *variables, const struct variable *variable,
		     bool as_string, struct error *err)
{
	const char *name = variable->name;

	if (!variable->scope)
		return error_set(err, "undefined variable: %s", name);
	if (as_string != variable->is_string)
		return error_set(err, "undefined variable: %s is a %s; write [[%s%s]]", name,
				 as_string ? "number" : "string", as_string ? "#" : "", name);
	if (name[0] != '$' && variable->scope <= variables->scope)
		return error_set(err, "undefined variable: %s ended at a label; $%s would last",
				 name, name);
	return 0;
}
