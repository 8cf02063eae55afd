/* Questions to git. None of them writes to a repository. */
#ifndef EXEC_GIT_H
#define EXEC_GIT_H

#include "base/buf.h"

#include <stdbool.h>

/* Removes the variables that name a repository, as a git hook has them, from this process. */
void git_forget_repository(void);

/* The real path of the checkout that holds the folder, which the caller frees; or NULL. */
char *git_find_top(const char *folder);

/* The commit that is checked out there, which the caller frees; or NULL. */
char *git_find_head(const char *folder);

/* Runs git in the repository at TOP/.git and no other, with arguments that end in NULL. Appends
 * what it prints to `out`, and tells whether it succeeded. */
bool git_run(const char *top, const char *const *arguments, struct buf *out);

/* The first line that it prints, which the caller frees; NULL if it fails. */
char *git_line(const char *top, const char *const *arguments);

#define GIT_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Whether a tracked file differs from HEAD, or git cannot tell. */
bool git_has_changes(const char *top);

#endif
