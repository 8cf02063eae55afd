#include "format/ctest_ask.h"

#include "base/draft.h"
#include "base/file.h"
#include "base/text.h"
#include "format/child.h"
#include "suite/host.h"
#include "suite/paths.h"
#include "suite/python.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	SETTINGS_SIZE_LIMIT = 64 << 20
};

/* Most versions of ctest run the custom commands even when they only list. So a build that has any
 * is listed from another folder, whose two files turn the commands into tests. */
static const char *const outer_files[][2] = {
	{"CTestCustom.cmake", "include(\"$ENV{LULL_CTEST_CUSTOM}\")\n"
			      "unset(" CTEST_PRE_TEST ")\n"
			      "unset(" CTEST_POST_TEST ")\n"},
	{"CTestTestfile.cmake",
	 "include(\"$ENV{LULL_CTEST_CUSTOM}\")\n"
	 "function(lull_add name)\n"
	 "  if(NOT \"${${name}}\" STREQUAL \"\")\n"
	 "    add_test(${name} /bin/sh ${${name}})\n"
	 "    set_tests_properties(${name} PROPERTIES TIMEOUT 0 ${ARGN}\n"
	 "                         WORKING_DIRECTORY \"$ENV{LULL_CTEST_BUILD}\")\n"
	 "  endif()\n"
	 "endfunction()\n"
	 "lull_add(" CTEST_PRE_TEST " FIXTURES_SETUP " CTEST_CUSTOM_FIXTURE
	 " FIXTURES_SETUP " CTEST_PRE_TEST ")\n"
	 "if(NOT \"${" CTEST_PRE_TEST "}${" CTEST_POST_TEST "}\" STREQUAL \"\")\n"
	 "  subdirs(\"$ENV{LULL_CTEST_BUILD}\")\n"
	 "endif()\n"
	 "lull_add(" CTEST_POST_TEST " FIXTURES_CLEANUP " CTEST_CUSTOM_FIXTURE
	 " FIXTURES_REQUIRED " CTEST_PRE_TEST ")\n"}};

char *ctest_read_setting(const char *folder, const char *name, const char *key)
{
	char *path = path_join(folder, name), *line = xasprintf("\n%s", key);
	struct buf text = {0};
	struct error ignored;

	buf_add_char(&text, '\n');
	file_read(path, SETTINGS_SIZE_LIMIT, &text, &ignored);
	const char *found = strstr(buf_text(&text), line);
	const char *rest = found ? found + strlen(line) : NULL;
	char *value = rest ? text_trimmed(rest, strcspn(rest, "\n")) : NULL;

	buf_clear(&text);
	free(line);
	free(path);
	return value;
}

static json_t *list_in(const char *folder, const struct strlist *argv, const struct strlist *env,
		       struct error *err)
{
	struct buf text = {0}, wide = {0};
	json_t *listing = NULL;

	if (child_ask(argv, env, folder, &text, err) == 0) {
		/* Scripts that it includes may print first. */
		const char *start = strstr(buf_text(&text), "{\n  \"backtraceGraph\"");

		listing = json_loads(start ? start : buf_text(&text), JSON_DISABLE_EOF_CHECK, NULL);
		error_format(err, "ctest printed no list; CMake 3.14 or later is needed");
	}
	/* python_text wants a character for each byte, so ctest's UTF-8 is widened. */
	char *compact = json_dumps(json_object_get(listing, "tests"), JSON_COMPACT);

	json_decref(listing);
	python_widen(&wide, compact, compact ? strlen(compact) : 0);
	listing = json_loads(buf_text(&wide), 0, NULL);
	free(compact);
	buf_clear(&wide);
	buf_clear(&text);
	return listing;
}

static json_t *list_from_outside(const struct strlist *argv, const struct strlist *env,
				 struct error *err)
{
	char *folder = path_join(host_temporary_folder(env), "lull-XXXXXX");
	int rc = mkdtemp(folder) ? 0 : error_errno(err, "cannot create %s", folder);

	for (size_t i = 0; rc == 0 && i < COUNT_OF(outer_files); i++) {
		char *path = path_join(folder, outer_files[i][0]);

		rc = draft_replace(path, outer_files[i][1], strlen(outer_files[i][1]), err);
		free(path);
	}
	json_t *tests = rc == 0 ? list_in(folder, argv, env, err) : NULL;

	path_remove(folder, &(struct error){0});
	free(folder);
	return tests;
}

/* A word is all that a pair of quotes holds, or else runs up to a blank that has no backslash. */
static const char *add_word(struct buf *script, const char *at)
{
	bool is_quoted = *at == '"' || *at == '\'';
	const char *ends = !is_quoted ? " \t" : *at++ == '"' ? "\"" : "'";
	struct buf word = {0};

	for (; *at && !strchr(ends, *at); at++)
		if (is_quoted || *at != '\\' || at[1])
			buf_add_char(&word, *(!is_quoted && *at == '\\' ? ++at : at));
	buf_add_char(script, ' ');
	text_add_quoted(script, buf_text(&word));
	buf_clear(&word);
	return at + (is_quoted && *at);
}

/* ctest starts each command without a shell, and stops at the first that fails. */
static void make_script(json_t *test)
{
	const char *name = json_string_value(json_object_get(test, "name"));
	struct strlist commands = {0}, argv = {0};
	struct buf script = {0};

	if (!name || (strcmp(name, CTEST_PRE_TEST) != 0 && strcmp(name, CTEST_POST_TEST) != 0))
		return;
	python_list(test, "command", &commands);
	for (size_t i = 1; i < commands.count; i++) {
		buf_add_text(&script, i > 1 ? " && (exec" : "(exec");
		for (const char *at = commands.items[i]; *(at += strspn(at, " \t"));)
			at = add_word(&script, at);
		buf_add_char(&script, ')');
	}
	strlist_split(&argv, "/bin/sh -c", " ");
	strlist_adopt(&argv, buf_detach(&script));
	json_object_set_new(test, "command", python_strings(&argv));
	strlist_clear(&argv);
	strlist_clear(&commands);
}

static char *find_custom_file(const char *folder)
{
	static const char *const names[] = {"CTestCustom.cmake", "CTestCustom.ctest"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		char *path = path_join(folder, names[i]);

		if (access(path, F_OK) == 0)
			return path;
		free(path);
	}
	return NULL;
}

/* With the ctest of the CMake that made the folder, where that is still there. */
json_t *ctest_ask(const char *folder, const char *configuration, struct error *err)
{
	char *own = ctest_read_setting(folder, "CMakeCache.txt", "CMAKE_CTEST_COMMAND:INTERNAL=");
	char *custom = find_custom_file(folder);
	struct strlist argv = {0}, env = {0};
	json_t *tests = NULL;

	strlist_add(&argv, own && access(own, X_OK) == 0 ? own : "ctest");
	strlist_add(&argv, "--show-only=json-v1");
	if (configuration) {
		strlist_add(&argv, "-C");
		strlist_add(&argv, configuration);
	}
	host_add_missing_variables(&env);
	if (custom) {
		env_set(&env, "LULL_CTEST_CUSTOM", custom);
		env_set(&env, "LULL_CTEST_BUILD", folder);
		tests = list_from_outside(&argv, &env, err);
	}
	for (size_t i = 0; i < json_array_size(tests); i++)
		make_script(json_array_get(tests, i));
	if (!custom || (tests && !json_array_size(tests))) {
		json_decref(tests);
		tests = list_in(folder, &argv, &env, err);
	}
	strlist_clear(&env);
	strlist_clear(&argv);
	free(custom);
	free(own);
	return tests;
}
