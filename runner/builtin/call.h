/* A call of a command that runs inside the shell. */
#ifndef BUILTIN_CALL_H
#define BUILTIN_CALL_H

#include "base/buf.h"
#include "base/strlist.h"
#include "exec/spawn.h"

struct builtin_call {
	/* The parts of the shell's state that it may change. */
	char **cwd;
	struct strlist *env, *folders; /* pushd's stack */
	struct shell_limits *limits;

	int argc;
	char **argv;
	struct buf out, errors; /* what it prints */
};

/* Returns the exit status, or -1 for a misuse, which ends the test. */
typedef int builtin_main(struct builtin_call *call, struct error *err);

#endif
