#include "format/ctest_listing.h"

#include "base/text.h"
#include "suite/python.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define AT(field) offsetof(struct ctest_properties, field)

enum kind {
	KIND_TEXT,
	KIND_LIST, /* a struct expressions starts with its list */
	KIND_NUMBER,
	KIND_FLAG,
	KIND_IDLE, /* it has no bearing on a run */
};

static const struct {
	const char *name;
	enum kind kind;
	size_t offset;
} known[] = {
	{"COST", KIND_NUMBER, AT(cost)},
	{"DEF_SOURCE_LINE", KIND_IDLE, 0},
	{"DEPENDS", KIND_LIST, AT(depends)},
	{"DISABLED", KIND_FLAG, AT(disabled)},
	{"ENVIRONMENT", KIND_LIST, AT(environment)},
	{"ENVIRONMENT_MODIFICATION", KIND_LIST, AT(modifications)},
	{"FAIL_REGULAR_EXPRESSION", KIND_LIST, AT(fail)},
	{"FIXTURES_CLEANUP", KIND_LIST, AT(cleans_up)},
	{"FIXTURES_REQUIRED", KIND_LIST, AT(requires)},
	{"FIXTURES_SETUP", KIND_LIST, AT(sets_up)},
	{"LABELS", KIND_LIST, AT(labels)},
	{"PASS_REGULAR_EXPRESSION", KIND_LIST, AT(pass)},
	{"PROCESSORS", KIND_NUMBER, AT(processors)},
	{"REQUIRED_FILES", KIND_LIST, AT(required_files)},
	{"RESOURCE_LOCK", KIND_LIST, AT(locks)},
	{"RUN_SERIAL", KIND_FLAG, AT(serial)},
	{"SKIP_REGULAR_EXPRESSION", KIND_LIST, AT(skip)},
	{"SKIP_RETURN_CODE", KIND_NUMBER, AT(skip_status)},
	{"TIMEOUT", KIND_NUMBER, AT(timeout_s)},
	{"WILL_FAIL", KIND_FLAG, AT(will_fail)},
	{"WORKING_DIRECTORY", KIND_TEXT, AT(folder)},
};

static void read_property(struct ctest_properties *properties, const json_t *property)
{
	const json_t *value = json_object_get(property, "value");
	char *name = python_text(json_object_get(property, "name"));
	size_t row = 0;

	while (row < COUNT_OF(known) && strcmp(known[row].name, name) != 0)
		row++;
	if (row == COUNT_OF(known)) {
		strlist_adopt(&properties->ignored, name);
		return;
	}
	void *field = (char *)properties + known[row].offset;

	if (known[row].kind == KIND_TEXT) {
		free(*(char **)field);
		*(char **)field = python_text(value);
	} else if (known[row].kind == KIND_LIST) {
		python_list(property, "value", field);
	} else if (known[row].kind == KIND_NUMBER) {
		*(double *)field = json_number_value(value);
	} else if (known[row].kind == KIND_FLAG) {
		*(bool *)field = json_is_true(value);
	}
	free(name);
}

/* In brackets a backslash is itself, and there are no named classes. Returns the last character. */
static const char *translate_brackets(struct buf *out, const char *at)
{
	buf_add_char(out, *at++);
	if (*at == '^')
		buf_add_char(out, *at++);
	for (const char *first = at; *at && (*at != ']' || at == first); at++) {
		if (strchr("\\[]:.=", *at))
			buf_add_char(out, '\\');
		buf_add_char(out, *at);
	}
	if (!*at)
		return at - 1;
	buf_add_char(out, ']');
	return at;
}

/* CMake knows no braces, and its backslash only makes the next character plain. */
static int compile(struct regex *regex, const char *text, struct error *err)
{
	struct buf pattern = {0};

	for (const char *at = text; *at; at++) {
		bool is_plain = *at == '{' || *at == '}' || (*at == '\\' && at[1] && at++);

		if (is_plain && !isalnum((unsigned char)*at))
			buf_add_char(&pattern, '\\');
		if (!is_plain && *at == '[')
			at = translate_brackets(&pattern, at);
		else
			buf_add_char(&pattern, *at);
	}
	int rc = regex_compile(regex, buf_text(&pattern), pattern.length,
			       PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY, err);

	buf_clear(&pattern);
	return rc;
}

static int compile_all(struct expressions *expressions, struct error *err)
{
	expressions->compiled = xcalloc(expressions->texts.count, sizeof(*expressions->compiled));
	for (size_t i = 0; i < expressions->texts.count; i++)
		if (compile(&expressions->compiled[i], expressions->texts.items[i], err) < 0)
			return -1;
	return 0;
}

int ctest_read_properties(struct ctest_properties *properties, const json_t *list,
			  struct error *err)
{
	*properties = (struct ctest_properties){.timeout_s = -1, .skip_status = -1};
	for (size_t i = 0; i < json_array_size(list); i++)
		read_property(properties, json_array_get(list, i));
	if (compile_all(&properties->pass, err) < 0)
		return error_wrap(err, "PASS_REGULAR_EXPRESSION");
	if (compile_all(&properties->fail, err) < 0)
		return error_wrap(err, "FAIL_REGULAR_EXPRESSION");
	return compile_all(&properties->skip, err) < 0 ? error_wrap(err, "SKIP_REGULAR_EXPRESSION")
						       : 0;
}

static bool extend(struct strlist *env, const char *name, const char *operation)
{
	static const char *const kinds[][2] = {
		{"string_", ""}, {"path_list_", ":"}, {"cmake_list_", ";"}};
	const char *old = env_get(env, name) ? env_get(env, name) : "";

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		const char *rest = text_after(operation, kinds[i][0]);
		const char *last = rest ? text_after(rest, "append:") : NULL;
		const char *first = rest ? text_after(rest, "prepend:") : NULL;

		if (!first && !last)
			continue;
		char *value = xasprintf("%s%s%s", first ? first : old, *old ? kinds[i][1] : "",
					first ? old : last);

		env_set(env, name, value);
		free(value);
		return true;
	}
	return false;
}

static bool modify(struct strlist *env, const struct strlist *before, const char *name,
		   const char *operation)
{
	const char *value = text_after(operation, "set:");

	if (text_after(operation, "reset:"))
		value = env_get(before, name);
	else if (!value && !text_after(operation, "unset:"))
		return extend(env, name, operation);
	if (value)
		env_set(env, name, value);
	else
		env_unset(env, name);
	return true;
}

int ctest_change_environment(const struct ctest_properties *properties, struct strlist *env,
			     struct error *err)
{
	struct strlist before = {0};
	int rc = 0;

	for (size_t i = 0; i < properties->environment.count; i++) {
		const char *entry = properties->environment.items[i], *end = strchrnul(entry, '=');
		char *name = xstrndup(entry, (size_t)(end - entry));

		if (*end)
			env_set(env, name, end + 1);
		else
			env_unset(env, name);
		free(name);
	}
	strlist_add_all(&before, env);
	for (size_t i = 0; rc == 0 && i < properties->modifications.count; i++) {
		const char *entry = properties->modifications.items[i];
		char *name = xstrndup(entry, strcspn(entry, "="));

		if (!entry[strlen(name)] || !modify(env, &before, name, entry + strlen(name) + 1))
			rc = error_set(err,
				       "ENVIRONMENT_MODIFICATION: expected NAME=OPERATION:VALUE "
				       "with one of CMake's operations, not '%s'",
				       entry);
		free(name);
	}
	strlist_clear(&before);
	return rc;
}

/* The output as CTest searches it: every line ends in a bare line feed. */
struct subject {
	struct buf text;
	bool too_hard;
	struct error *err;
};

static const char *first_match(const struct expressions *expressions, struct subject *subject)
{
	for (size_t i = 0; i < expressions->texts.count && !subject->too_hard; i++) {
		int found = regex_search(&expressions->compiled[i], buf_text(&subject->text),
					 subject->text.length, 0, subject->err);

		subject->too_hard = found < 0;
		if (found > 0)
			return expressions->texts.items[i];
	}
	return NULL;
}

static enum code decide(const struct ctest_properties *properties, int status,
			struct subject *subject, struct error *why)
{
	const char *skip = first_match(&properties->skip, subject);
	const char *pass = first_match(&properties->pass, subject);
	const char *fail = first_match(&properties->fail, subject);
	bool succeeded = !fail && (properties->pass.texts.count ? pass != NULL : status == 0);

	if (subject->too_hard)
		return CODE_UNRESOLVED;
	if (status == properties->skip_status) {
		error_format(why, "it exited with its SKIP_RETURN_CODE, %d", status);
		return CODE_UNSUPPORTED;
	}
	if (skip) {
		error_format(why, "its output matches the SKIP_REGULAR_EXPRESSION '%s'", skip);
		return CODE_UNSUPPORTED;
	}
	if (succeeded != properties->will_fail)
		return CODE_PASS;
	if (succeeded)
		error_format(why, "it succeeded, but has WILL_FAIL");
	else if (fail)
		error_format(why, "its output matches the FAIL_REGULAR_EXPRESSION '%s'", fail);
	else if (properties->pass.texts.count)
		error_format(why, "its output matches no PASS_REGULAR_EXPRESSION, such as '%s'",
			     properties->pass.texts.items[0]);
	return CODE_FAIL;
}

enum code ctest_judge(const struct ctest_properties *properties, int status, const char *output,
		      size_t length, struct error *why)
{
	struct subject subject = {.err = why};

	for (size_t i = 0; i < length; i++)
		if (output[i] != '\r' || i + 1 == length || output[i + 1] != '\n')
			buf_add_char(&subject.text, output[i]);
	if (length && output[length - 1] != '\n')
		buf_add_char(&subject.text, '\n');
	enum code code = decide(properties, status, &subject, why);

	buf_clear(&subject.text);
	return code;
}

static void expressions_clear(struct expressions *expressions)
{
	for (size_t i = 0; expressions->compiled && i < expressions->texts.count; i++)
		regex_clear(&expressions->compiled[i]);
	free(expressions->compiled);
}

void ctest_properties_clear(struct ctest_properties *properties)
{
	expressions_clear(&properties->pass);
	expressions_clear(&properties->fail);
	expressions_clear(&properties->skip);
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (known[i].kind == KIND_LIST)
			strlist_clear((void *)((char *)properties + known[i].offset));
	strlist_clear(&properties->ignored);
	free(properties->folder);
	*properties = (struct ctest_properties){0};
}
