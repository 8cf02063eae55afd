#include "format/ctest_listing.h"

#include "base/text.h"
#include "format/cmake_regex.h"
#include "suite/python.h"

#include <stdlib.h>
#include <string.h>

#define AT(field) offsetof(struct ctest_properties, field)

enum kind {
	KIND_TEXT,
	KIND_LIST,
	KIND_EXPRESSIONS,
	KIND_AFTER_MATCH,
	KIND_NUMBER,
	KIND_FLAG,
	KIND_IGNORED, /* it has no bearing on a result */
};

static const struct {
	const char *name;
	enum kind kind;
	size_t offset;
} known[] = {
	{"ATTACHED_FILES", KIND_IGNORED, 0},
	{"ATTACHED_FILES_ON_FAIL", KIND_IGNORED, 0},
	{"COST", KIND_NUMBER, AT(cost)},
	{"DEF_SOURCE_LINE", KIND_IGNORED, 0},
	{"DEPENDS", KIND_LIST, AT(depends)},
	{"DISABLED", KIND_FLAG, AT(disabled)},
	{"ENVIRONMENT", KIND_LIST, AT(environment)},
	{"ENVIRONMENT_MODIFICATION", KIND_LIST, AT(modifications)},
	{"FAIL_REGULAR_EXPRESSION", KIND_EXPRESSIONS, AT(fail)},
	{"FIXTURES_CLEANUP", KIND_LIST, AT(cleans_up)},
	{"FIXTURES_REQUIRED", KIND_LIST, AT(requires)},
	{"FIXTURES_SETUP", KIND_LIST, AT(sets_up)},
	{"GENERATED_RESOURCE_SPEC_FILE", KIND_TEXT, AT(generated_resources)},
	{"LABELS", KIND_LIST, AT(labels)},
	{"MEASUREMENT", KIND_IGNORED, 0},
	{"PASS_REGULAR_EXPRESSION", KIND_EXPRESSIONS, AT(pass)},
	{"PROCESSORS", KIND_NUMBER, AT(processors)},
	{"PROCESSOR_AFFINITY", KIND_FLAG, AT(has_affinity)},
	{"REQUIRED_FILES", KIND_LIST, AT(required_files)},
	{"RESOURCE_GROUPS", KIND_FLAG, AT(has_resource_groups)},
	{"RESOURCE_LOCK", KIND_LIST, AT(locks)},
	{"RUN_SERIAL", KIND_FLAG, AT(serial)},
	{"SKIP_REGULAR_EXPRESSION", KIND_EXPRESSIONS, AT(skip)},
	{"SKIP_RETURN_CODE", KIND_NUMBER, AT(skip_status)},
	{"TIMEOUT", KIND_NUMBER, AT(timeout_s)},
	{"TIMEOUT_AFTER_MATCH", KIND_AFTER_MATCH, AT(after_match)},
	{"TIMEOUT_SIGNAL_GRACE_PERIOD", KIND_NUMBER, AT(grace_s)},
	{"TIMEOUT_SIGNAL_NAME", KIND_TEXT, AT(timeout_signal)},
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
		strlist_adopt(
			&properties->warnings,
			xasprintf("the CTest property %s is unknown, and has no effect", name));
		free(name);
		return;
	}
	void *field = (char *)properties + known[row].offset;

	if (known[row].kind == KIND_TEXT) {
		free(*(char **)field);
		*(char **)field = python_text(value);
	} else if (known[row].kind == KIND_LIST) {
		python_list(property, "value", field);
	} else if (known[row].kind == KIND_EXPRESSIONS) {
		python_list(property, "value", &((struct expressions *)field)->texts);
	} else if (known[row].kind == KIND_AFTER_MATCH) {
		python_list(value, "regex", &properties->after_match.texts);
		properties->after_match_s = json_number_value(json_object_get(value, "timeout"));
	} else if (known[row].kind == KIND_NUMBER) {
		*(double *)field = json_number_value(value);
	} else if (known[row].kind == KIND_FLAG) {
		*(bool *)field = json_is_true(value) || json_array_size(value);
	}
	free(name);
}

static struct expressions *expressions_in(struct ctest_properties *properties, size_t row)
{
	bool has_some = known[row].kind == KIND_EXPRESSIONS || known[row].kind == KIND_AFTER_MATCH;

	return has_some ? (void *)((char *)properties + known[row].offset) : NULL;
}

static int compile_all(struct ctest_properties *properties, size_t row, struct error *err)
{
	struct expressions *expressions = expressions_in(properties, row);
	unsigned group_limit = properties->version < 326 ? 9 : 31;
	int rc = 0;

	if (!expressions)
		return 0;
	expressions->compiled = xcalloc(expressions->texts.count, sizeof(*expressions->compiled));
	for (size_t i = 0; rc == 0 && i < expressions->texts.count; i++) {
		struct buf pattern = {0};
		const char *text = expressions->texts.items[i];
		const char *problem = cmake_regex_translate(&pattern, text, group_limit);

		if (problem)
			strlist_adopt(
				&properties->warnings,
				xasprintf("the %s '%s' never matches, since CMake cannot read "
					  "it: %s",
					  known[row].name, text, problem));
		else
			rc = regex_compile(&expressions->compiled[i], buf_text(&pattern),
					   pattern.length, PCRE2_DOTALL, err);
		buf_clear(&pattern);
	}
	return rc;
}

int ctest_read_properties(struct ctest_properties *properties, const json_t *list, unsigned version,
			  struct error *err)
{
	*properties = (struct ctest_properties){
		.version = version, .timeout_s = -1, .skip_status = -1, .grace_s = 1};
	for (size_t i = 0; i < json_array_size(list); i++)
		read_property(properties, json_array_get(list, i));
	for (size_t row = 0; row < COUNT_OF(known); row++)
		if (compile_all(properties, row, err) < 0)
			return error_wrap(err, "%s", known[row].name);
	return 0;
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

/* Before 4.4, CTest extends a variable that it has just unset from the value that it had before. */
static bool modify(struct strlist *env, const struct strlist *before, const char *name,
		   const char *operation, unsigned version)
{
	const char *value = text_after(operation, "set:");

	if (text_after(operation, "reset:")) {
		value = env_get(before, name);
	} else if (!value && !text_after(operation, "unset:")) {
		if (version < 404 && !env_get(env, name) && env_get(before, name))
			env_set(env, name, env_get(before, name));
		return extend(env, name, operation);
	}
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

		if (!entry[strlen(name)] ||
		    !modify(env, &before, name, entry + strlen(name) + 1, properties->version))
			rc = error_set(err,
				       "ENVIRONMENT_MODIFICATION: expected NAME=OPERATION:VALUE "
				       "with one of CMake's operations, not '%s'",
				       entry);
		free(name);
	}
	strlist_clear(&before);
	return rc;
}

/* CTest takes such a line out of the output. */
static bool has_tag(const char *line, const char *opening, const char *closing)
{
	const char *start = strstr(line, opening);

	return start && strstr(start, closing);
}

static void end_line(struct ctest_output *output)
{
	const char *line = buf_text(&output->line);

	if (!has_tag(line, "<CTestLabel>", "</CTestLabel>") &&
	    !has_tag(line, "<CTestDetails>", "</CTestDetails>")) {
		buf_add(&output->text, line, output->line.length);
		buf_add_char(&output->text, '\n');
	}
	buf_truncate(&output->line, 0);
}

size_t ctest_output_add(struct ctest_output *output, const char *bytes, size_t length)
{
	struct buf *line = &output->line;
	size_t taken = 0;

	while (taken < length && bytes[taken] && bytes[taken] != '\n')
		taken++;
	buf_add(line, bytes, taken);
	if (taken == length)
		return length;
	while (line->length && line->data[line->length - 1] == '\r')
		buf_truncate(line, line->length - 1);
	end_line(output);
	return taken + 1;
}

void ctest_output_clear(struct ctest_output *output)
{
	buf_clear(&output->text);
	buf_clear(&output->line);
}

const char *ctest_match(const struct expressions *expressions, const struct buf *text,
			struct error *err)
{
	for (size_t i = 0; i < expressions->texts.count && !err->text[0]; i++)
		if (expressions->compiled[i].code &&
		    regex_search(&expressions->compiled[i], buf_text(text), text->length, 0, err) >
			    0)
			return expressions->texts.items[i];
	return NULL;
}

static enum code decide(const struct ctest_properties *properties, int status,
			const struct buf *text, struct error *why)
{
	struct error trouble = {0};
	const char *skip = ctest_match(&properties->skip, text, &trouble);
	const char *pass = ctest_match(&properties->pass, text, &trouble);
	const char *fail = ctest_match(&properties->fail, text, &trouble);
	bool succeeded = !fail && (properties->pass.texts.count ? pass != NULL : status == 0);

	if (trouble.text[0]) {
		*why = trouble;
		return CODE_UNRESOLVED;
	}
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
	struct ctest_output lines = {0};

	for (size_t at = 0; at < length;)
		at += ctest_output_add(&lines, output + at, length - at);
	if (lines.line.length)
		end_line(&lines);
	enum code code = decide(properties, status, &lines.text, why);

	ctest_output_clear(&lines);
	return code;
}

static void expressions_clear(struct expressions *expressions)
{
	for (size_t i = 0; expressions->compiled && i < expressions->texts.count; i++)
		regex_clear(&expressions->compiled[i]);
	free(expressions->compiled);
	strlist_clear(&expressions->texts);
}

void ctest_properties_clear(struct ctest_properties *properties)
{
	for (size_t row = 0; row < COUNT_OF(known); row++) {
		void *field = (char *)properties + known[row].offset;

		if (expressions_in(properties, row))
			expressions_clear(field);
		else if (known[row].kind == KIND_LIST)
			strlist_clear(field);
		else if (known[row].kind == KIND_TEXT)
			free(*(char **)field);
	}
	strlist_clear(&properties->warnings);
	*properties = (struct ctest_properties){0};
}
