/* The built-in FileCheck, for tests that have none on their PATH. */
#ifndef CHECK_FILECHECK_H
#define CHECK_FILECHECK_H

#include "check/options.h"
#include "check/source.h"

enum filecheck_status {
	FILECHECK_MATCHED,
	FILECHECK_MISMATCHED,
	FILECHECK_INVALID, /* bad usage, a bad check file, or no input */
};

/* Acts as the program does, on descriptors 0 to 2 and `environ`, and returns its exit status. */
int filecheck_main(int argc, char **argv);

/* The same without I/O, on sources that are not yet prepared. Appends what it has to say. */
enum filecheck_status filecheck_run(const struct check_options *options, struct source *file,
				    struct source *input, struct buf *messages);

#endif
