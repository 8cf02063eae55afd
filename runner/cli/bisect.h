/* --bisect: exit statuses for `git bisect run`, which takes nearly any failure for a bad commit. */
#ifndef CLI_BISECT_H
#define CLI_BISECT_H

#include "cli/flags.h"

struct run_record;

flag_setter flag_bisect;

/* Looks for the flag ahead of the parser, which may give up before it. */
void bisect_look_for_flag(int argc, char **argv);

void bisect_note_run(const struct run_record *run);
void bisect_note_broken_build(void);

/* The status to exit with, in place of the usual one. */
int bisect_status(int usual);

#endif
