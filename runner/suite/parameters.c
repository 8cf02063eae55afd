#include "suite/parameters.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* `reference` is NAME or NAME:-FALLBACK. */
static void add_variable(struct buf *out, const struct strlist *env, char *reference)
{
	char *fallback = strstr(reference, ":-");

	if (fallback)
		*fallback = '\0';
	const char *value = env_get(env, reference);

	if (!value)
		value = getenv(reference);
	buf_add_text(out, value && *value ? value : fallback ? fallback + 2 : "");
}

static void add_folder(struct buf *out, const struct ini *ini, bool quoted)
{
	char *folder = path_folder(ini->path);

	(quoted ? text_add_quoted : buf_add_text)(out, folder);
	free(folder);
}

char *parameters_expand(const struct strlist *parameters, const struct strlist *env,
			const struct ini *ini, const struct ini_entry *entry, struct error *err)
{
	bool command = entry->section == INI_SUBSTITUTIONS || entry->section == INI_FEATURES ||
		       entry->section == INI_DEFAULTS;
	const char *rest = entry->value, *open, *close;
	struct buf out = {0};
	int rc = 0;

	while (rc == 0 && (open = strstr(rest, "%{")) && (close = strchr(open, '}'))) {
		char *name = xstrndup(open + 2, (size_t)(close - open - 2));
		const char *value = env_get(parameters, name);

		buf_add(&out, rest, (size_t)(open - rest));
		rest = close + 1;
		if (value)
			buf_add_text(&out, value);
		else if (text_after(name, "env:"))
			add_variable(&out, env, name + strlen("env:"));
		else if (strcmp(name, "config-dir") == 0)
			add_folder(&out, ini, command);
		else if (command)
			buf_add(&out, open, (size_t)(rest - open));
		else
			rc = error_set(
				err,
				"no parameter '%s'; add it to [parameters], or give -D %s=VALUE",
				name, name);
		if (rc == 0)
			rc = ini_check_length(out.length, err);
		free(name);
	}
	if (rc < 0) {
		error_prefix(err, "%s:%u", ini->path, entry->line);
		buf_clear(&out);
		return NULL;
	}
	buf_add_text(&out, rest);
	return buf_detach(&out);
}

static void set_given(struct strlist *parameters, const struct strlist *given)
{
	for (size_t i = 0; i < given->count; i++) {
		size_t length = strcspn(given->items[i], "=");
		char *name = xstrndup(given->items[i], length);

		env_set(parameters, name, given->items[i] + length + 1);
		free(name);
	}
}

int parameters_gather(struct strlist *parameters, const struct ini *const *inis, size_t count,
		      const struct strlist *given, struct error *err)
{
	set_given(parameters, given);
	for (size_t i = 0; i < count; i++) {
		for (size_t e = 0; e < inis[i]->count; e++) {
			const struct ini_entry *entry = &inis[i]->entries[e];

			if (entry->section != INI_PARAMETERS || env_get(given, entry->key))
				continue;
			char *value = parameters_expand(parameters, &(struct strlist){0}, inis[i],
							entry, err);

			if (!value)
				return -1;
			env_set(parameters, entry->key, value);
			free(value);
		}
	}
	return 0;
}
