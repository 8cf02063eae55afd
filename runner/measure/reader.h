/* What the readers of each source share. A reader offers the values of one record, then keeps or
 * drops the record whole, so that nothing of a broken one is ever used. */
#ifndef MEASURE_READER_H
#define MEASURE_READER_H

#include "measure/readings.h"

#include <search.h>

struct offer {
	char *name; /* owned */
	struct quantity quantity;
	struct region_evidence evidence;
};

struct reader {
	/* A copy of the output that the reader may change: no BOM, no CRLF, no NUL but the last. */
	char *text;
	size_t length;
	char *rest;       /* what reader_next_line has not reached */
	size_t lines_cut; /* by reader_next_line */

	struct readings *out;
	struct hsearch_data indexes; /* of out->names */
	struct offer *offers;
	size_t offer_count;
	uint32_t record;
	struct error why; /* what is wrong with the current record */
};

/* Takes ownership of name. The offer is valid until the next call. */
struct offer *reader_offer(struct reader *reader, char *name, struct quantity quantity);

/* Fails past a limit. */
int reader_keep(struct reader *reader, struct error *err);

/* Counts the record that starts at `start` as broken, for the reason in `why`. */
void reader_drop(struct reader *reader, const char *start);

/* Whether a kept record had a value of this name. */
bool reader_has_seen(struct reader *reader, const char *name);

/* Reads a number, which counts `unit` unless it names its own. Sets `why` on failure. */
int reader_quantity(struct reader *reader, const char *text, struct quantity unit,
		    struct quantity *out);

/* Cuts the next line out of the text. NULL at the end. */
char *reader_next_line(struct reader *reader);

/* Whether the output stops at `end`, right after a digit, as it would if it had been cut. */
bool reader_stops_in_number(const struct reader *reader, const char *end);

/* Whether EXPECT accepts the character in a metric's name. */
bool is_metric_character(char c);

int read_lines(struct reader *reader, struct error *err);
int read_pattern(struct reader *reader, const struct source *source, struct error *err);
int read_google_benchmark(struct reader *reader, struct error *err);
int read_branch_stacks(struct reader *reader, const char *branch, struct error *err);

#endif
