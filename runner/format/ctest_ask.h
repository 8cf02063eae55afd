/* Asks ctest, and CMake's files, about a build folder. */
#ifndef FORMAT_CTEST_ASK_H
#define FORMAT_CTEST_ASK_H

#include "base/error.h"

#include <jansson.h>

/* The names of the two tests that stand for CTestCustom.cmake's commands. */
#define CTEST_PRE_TEST "CTEST_CUSTOM_PRE_TEST"
#define CTEST_POST_TEST "CTEST_CUSTOM_POST_TEST"
/* Their fixture, which every other test is to require. */
#define CTEST_CUSTOM_FIXTURE "CTestCustom.cmake"

/* The rest of the line that starts with `key` in a file of the folder, or NULL. */
char *ctest_read_setting(const char *folder, const char *name, const char *key);

/* The "tests" of `ctest --show-only=json-v1`, in which a character stands for a byte; or NULL with
 * an error. It runs none of the project's commands. `configuration` is for -C, or NULL. */
json_t *ctest_ask(const char *folder, const char *configuration, struct error *err);

#endif
