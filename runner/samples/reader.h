/* What the readers of each source share.
 *
 * A record is damaged when it was cut or other text ran into it. None of it is used, and that is a
 * fault only when most of a metric's records are so. A value that is whole but cannot be read is a
 * fault at once, since it may be the slow one.
 *
 * A function that returns -1 has found a fault, which `why` describes. */
#ifndef SAMPLES_READER_H
#define SAMPLES_READER_H

#include "samples/readings.h"
#include "samples/usage.h"

/* What reports a value. Two that differ cannot share a metric's name. */
struct origin {
	const char *kind; /* static, as in "the region" */
	const char *name;
};

struct reader {
	const struct step *step;
	const char *output;
	/* A copy of it that the reader may change: no BOM, no CRLF, no NUL but the last. */
	char *text;
	size_t length, output_length;
	char *rest;       /* what reader_next_line has not reached */
	size_t lines_cut; /* by reader_next_line */
	const char *record_start;
	uint32_t record;
	struct place {
		size_t number;              /* of the line; 0 at first */
		const char *in_text, *line; /* the latter in `output` */
	} described;

	struct readings *out;
	struct json_t *indexes; /* of `entries`, by name */
	struct entry *entries;
	size_t entry_count;
	size_t used_count; /* of out's values, those that the step uses */
	struct error why;  /* what is wrong with the current record */
	bool tool_failed;  /* the fault is an error that the tool reported */
	bool has_left_out; /* values, past a limit */
};

void reader_open(struct reader *reader, const struct step *step, const char *output, size_t length,
		 struct readings *out);
void reader_close(struct reader *reader);

/* Begins the next record, at that place in the text. */
void reader_begin(struct reader *reader, const char *start);

/* Adds a value to the record. `evidence` may be NULL. */
int reader_keep(struct reader *reader, const char *name, struct origin origin,
		struct quantity quantity, const struct region *evidence);

/* The record's value of that name cannot be read, for the reason in `why`. */
int reader_refuse(struct reader *reader, const char *name);

/* Puts the record's place and its line before `why`, and returns -1. */
int reader_fault(struct reader *reader);

/* Counts something as left out for the reason in `why`, which is no fault. */
void reader_note(struct reader *reader);

/* Counts the record for or against the metrics NAME and NAME.PART. If it is damaged, `why` says
 * how, and the caller notes it. */
void reader_tally(struct reader *reader, const char *name, bool damaged);

/* Call at the end. */
int reader_check_damage(struct reader *reader);

/* Cuts the next line out of the text, and begins a record there. NULL at the end. */
char *reader_next_line(struct reader *reader);

/* Refuses a later value of a metric with which the output stops, right after a digit at `end`, as
 * it would if it had been cut. */
int reader_check_ending(struct reader *reader, const char *name, const char *end);

int read_lines(struct reader *reader);
int read_pattern(struct reader *reader, const struct sample_source *source);
int read_google_benchmark(struct reader *reader);
int read_branch_stacks(struct reader *reader, const char *branch);

#endif
