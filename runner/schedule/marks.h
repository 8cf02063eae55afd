/* Marks that all lull processes on a host can see, whoever runs them, and that vanish with their
 * owner. A mark is a read lock on one byte of a folder, which needs neither a file nor the right
 * to write. Read locks do not exclude each other: to own a thing, mark it and then see that nobody
 * else has.
 *
 * The layout is shared with every other version of lull. A byte's offset is ROW << 40 | COLUMN. */
#ifndef SCHEDULE_MARKS_H
#define SCHEDULE_MARKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	ROW_CPUS,    /* column: a reserved CPU */
	ROW_HOLDERS, /* column: the ID of a worker whose test has cores */
	ROW_NESTS,   /* column: the ID of a process with a lull below it that reserves cores */
	ROW_STALLS,  /* the same, with a lull that does nothing but wait for locks */
	ROW_FIRST_KEY = 16,

	/* In the row of a key, column 0 is the thing itself, and a column below this is the ID of
	 * the worker that has it. From here on are tickets: the time at which a wait began. */
	COLUMN_FIRST_TICKET = 1 << 23,
};

struct columns {
	int64_t start, end;
};

/* The row for a name. Two names share one with a chance of 1 in 4 million. */
uint32_t marks_key(const void *name, size_t length);

/* `folder_fd` is a descriptor of the folder. With -1 marks are not made and none is found. */
void marks_set(int folder_fd, uint32_t row, int64_t column, bool marked);

/* Whether another descriptor has marked one of the columns, which are then narrowed to a run of
 * marked ones. */
bool marks_find(int folder_fd, uint32_t row, struct columns *columns);

bool marks_has(int folder_fd, uint32_t row, int64_t column);

#endif
