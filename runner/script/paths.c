#include "script/paths.h"

#include "base/file.h"
#include "base/text.h"
#include "script/shell_syntax.h"

#include <stdlib.h>
#include <string.h>

enum form {
	FORM_WHOLE,
	FORM_NAME,
	FORM_STEM, /* the name without .tmp */
	FORM_REAL,
	FORM_RELATIVE,
	FORM_SED, /* safe on the right side of s@...@...@ */
	FORM_FIXED,
};

/* A ? stands for one of the letters s, S, p, t and T. The forms with a slash differ from the plain
 * ones on Windows only. */
static const struct standard_name {
	const char *name;
	enum form form;
	const char *subject; /* the letter where the name has none, or the fixed value */
} names[] = {
	{"%?", FORM_WHOLE, NULL},
	{"%/?", FORM_WHOLE, NULL},
	{"%/et", FORM_WHOLE, "t"},
	{"%:?", FORM_RELATIVE, NULL},
	{"%{?:real}", FORM_REAL, NULL},
	{"%{/?:real}", FORM_REAL, NULL},
	{"%{/?:regex_replacement}", FORM_SED, NULL},
	{"%{s:basename}", FORM_NAME, "s"},
	{"%{t:stem}", FORM_STEM, "t"},
	{"%basename_t", FORM_STEM, "t"},
	{"%{pathsep}", FORM_FIXED, ":"},
	{"%{fs-src-root}", FORM_FIXED, "/"},
	{"%{fs-tmp-root}", FORM_FIXED, "/"},
	{"%{fs-sep}", FORM_FIXED, "/"},
};

static const struct standard_name *find_name(const char *text)
{
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *name = names[i].name, *at = text;

		while (*name && *at && (*name == '?' ? !!strchr("sSptT", *at) : *name == *at))
			name++, at++;
		if (!*name)
			return &names[i];
	}
	return NULL;
}

size_t path_name_length(const char *text)
{
	const struct standard_name *found = find_name(text);

	return found ? strlen(found->name) : 0;
}

static char *path_of_letter(char letter, const struct plan_context *context)
{
	if (letter == 's')
		return xstrdup(context->source);
	if (letter == 't')
		return xasprintf("%s.tmp", context->tmp_base);
	return path_folder(letter == 'T' ? context->tmp_base : context->source);
}

/* Resolves the links in as much of the path as exists. */
static char *resolve(const char *path)
{
	char *real = realpath(path, NULL);

	if (real || !strchr(path, '/'))
		return real ? real : xstrdup(path);

	char *folder = path_folder(path);
	char *real_folder = resolve(folder);

	real = path_join(real_folder, path_name(path));
	free(real_folder);
	free(folder);
	return real;
}

static char *in_form(const char *path, enum form form)
{
	struct buf escaped = {0};

	switch (form) {
	case FORM_NAME:
		return xstrdup(path_name(path));
	case FORM_STEM:
		return xstrndup(path_name(path), strlen(path_name(path)) - strlen(".tmp"));
	case FORM_REAL:
		return resolve(path);
	case FORM_RELATIVE:
		return xstrdup(path + (*path == '/'));
	case FORM_SED:
		for (; *path; path++)
			buf_printf(&escaped, "%s%c", strchr("@&", *path) ? "\\" : "", *path);
		return buf_detach(&escaped);
	default:
		return xstrdup(path);
	}
}

char *path_value(const char *text, const struct plan_context *context)
{
	const struct standard_name *found = find_name(text);

	if (!found || found->form == FORM_FIXED)
		return xstrdup(found ? found->subject : "");

	const char *letter = found->subject ? found->subject : text + strcspn(found->name, "?");
	char *path = path_of_letter(*letter, context);
	char *value = in_form(path, found->form);

	free(path);
	return value;
}

/* Quotes the path. A quote also breaks up any %{readfile: in it, so the shell leaves that alone. */
static void add_quoted(struct buf *command, const char *path)
{
	for (const char *mark; (mark = strstr(path, READFILE_OPENING)); path = mark + 1) {
		char *start = xstrndup(path, (size_t)(mark + 1 - path));

		text_add_quoted(command, start);
		free(start);
	}
	text_add_quoted(command, path);
}

void path_add_to_command(struct buf *command, struct quoting *quoting, const char *path)
{
	if (!strpbrk(path, " \t\r\n'\"\\$`&|;<>()*?[{#")) {
		buf_add_text(command, path);
		return;
	}
	for (; quoting->seen < command->length; quoting->seen++) {
		char c = command->data[quoting->seen];

		if (c == '\\' && quoting->open != '\'')
			quoting->seen++;
		else if (c == quoting->open)
			quoting->open = 0;
		else if (!quoting->open && (c == '\'' || c == '"'))
			quoting->open = c;
	}
	if (quoting->open && !strpbrk(path, quoting->open == '"' ? "\"\\$`" : "'") &&
	    !strstr(path, READFILE_OPENING)) {
		buf_add_text(command, path);
	} else {
		buf_add(command, &quoting->open, quoting->open != 0);
		add_quoted(command, path);
		buf_add(command, &quoting->open, quoting->open != 0);
	}
	quoting->seen = command->length;
}
