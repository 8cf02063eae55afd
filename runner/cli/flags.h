/* Command lines, read by tables that also give --help.
 *
 * The forms are those of Python's argparse, which lit's users type: --name=VALUE, --name VALUE,
 * -j4, -sv, an unambiguous start of a long name, and `--` before operands. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "base/error.h"
#include "base/strlist.h"

#include <stddef.h>

/* One appearance of a flag. */
struct flag_use {
	void *field;       /* the group's target, plus the flag's offset */
	const char *name;  /* in full, with its dashes; valid during the call */
	const char *value; /* points into argv; NULL for a flag that takes none */
};

/* The parser puts the flag's name before an error. */
typedef int flag_setter(const struct flag_use *use, struct error *err);

struct flag {
	const char *names; /* separated by ", ": "-j, --workers" */
	const char *value; /* what --help calls its value, or NULL when it takes none */
	flag_setter *set;
	size_t offset;    /* of its field in the group's target */
	const char *help; /* NULL leaves it out of --help */
};

flag_setter flag_on, flag_off; /* bool */
flag_setter flag_text;         /* const char * */
flag_setter flag_append;       /* struct strlist */
flag_setter flag_count;        /* unsigned, from 1 */
flag_setter flag_seconds;      /* double, from 0; a unit of time may follow the number */
flag_setter flag_slowdown;     /* double: "5%" as a fraction */
flag_setter flag_folder;       /* char *, which the caller frees: made absolute */

/* For a setter: the position of the value among `choices`, or -1 with an error that lists them. */
int flag_choose(const struct flag_use *use, const char *const *choices, size_t count,
		struct error *err);

struct flag_group {
	const char *title;
	const struct flag *flags;
	size_t count;
	void *target;
};

#define FLAG_GROUP(title, flags, target)                                                           \
	((struct flag_group){title, flags, COUNT_OF(flags), target})

struct syntax {
	const char *usage; /* the start of --help: "usage: lull ...\n\nWhat it does." */
	const struct flag_group *groups;
	size_t group_count;
	bool command_follows; /* the first operand ends the flags */
};

enum flags_result {
	FLAGS_BAD = -1,
	FLAGS_READ,
	FLAGS_HELP, /* -h or --help */
};

/* Applies argv[1] onwards in order, and adds what is not a flag to `operands`. */
enum flags_result flags_read(const struct syntax *syntax, int argc, char **argv,
			     struct strlist *operands, struct error *err);

/* flags_read for a subcommand. False when it has printed the help or an error, and the subcommand
 * should return *status. */
bool flags_parse(const struct syntax *syntax, int argc, char **argv, struct strlist *operands,
		 int *status);

#endif
