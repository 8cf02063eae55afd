/* SAMPLES: perf-brstack FROM-TO. Each line of `perf script -F ip,brstack` is a record: an address,
 * then entries 0xFROM/0xTO/PREDICTED/TRANSACTION/ABORT/CYCLES[/MORE...], the newest first. */
#include "samples/reader.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define BLANKS " \t"
#define WARNING "Warning:"
#define METRIC "branch-cycles"

enum {
	CYCLES_SATURATED = 0xffff, /* the kernel's field has 16 bits */
	STRAIGHT_LINE_LIMIT = 16 << 20,
};

struct branch {
	uint64_t from, to;
};

/* Each take_ function moves *cursor past what it accepts. */
static bool take_address(const char **cursor, uint64_t *address)
{
	const char *digits = *cursor + (strncasecmp(*cursor, "0x", 2) == 0 ? 2 : 0);
	size_t length = strspn(digits, HEX_DIGITS);

	*address = strtoull(digits, NULL, 16);
	*cursor = digits + length;
	return length >= 1 && length <= 16;
}

static bool take_one(const char **cursor, const char *characters)
{
	if (!**cursor || !strchr(characters, **cursor))
		return false;
	++*cursor;
	return true;
}

static bool take_flags(const char **cursor)
{
	if (!take_one(cursor, "/") || !take_one(cursor, "MP-"))
		return false;
	take_one(cursor, "N");
	return take_one(cursor, "/") && take_one(cursor, "X-") && take_one(cursor, "/") &&
	       take_one(cursor, "A-") && take_one(cursor, "/");
}

static bool take_entry(const char **cursor, struct branch *branch, unsigned long *cycles)
{
	char *end;

	if (!text_after(*cursor, "0x") || !take_address(cursor, &branch->from) ||
	    !take_one(cursor, "/") || !text_after(*cursor, "0x") ||
	    !take_address(cursor, &branch->to) || !take_flags(cursor) ||
	    !isdigit((unsigned char)**cursor))
		return false;
	*cycles = strtoul(*cursor, &end, 10);
	*cursor = end;
	if (**cursor == '/')
		*cursor += strspn(*cursor, "/_-ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
	return !**cursor || strchr(BLANKS, **cursor);
}

/* Skips the sample's own address, which `-F brstack` leaves out. */
static const char *first_entry(const char *line)
{
	line += strspn(line, BLANKS);

	size_t digits = strspn(line, HEX_DIGITS);

	return digits <= 16 && strspn(line + digits, BLANKS) ? text_skip_space(line + digits)
							     : line;
}

static bool is_well_formed(const char *line)
{
	struct branch branch;
	unsigned long cycles;

	for (line = first_entry(line); *line; line += strspn(line, BLANKS))
		if (!take_entry(&line, &branch, &cycles))
			return false;
	return true;
}

static int check_stack(struct reader *reader, const char *line, struct branch wanted)
{
	const char *first = first_entry(line), *cursor = first;
	struct branch branch, newer = {0};
	unsigned long cycles;

	for (; *cursor; cursor += strspn(cursor, BLANKS), newer = branch) {
		const char *entry = cursor;

		if (!take_entry(&cursor, &branch, &cycles))
			return error_set(&reader->why, "'%.60s' is not a branch entry", entry);
		/* From one branch's target the CPU ran straight on to the next branch. */
		if (entry != first &&
		    (branch.to > newer.from || newer.from - branch.to > STRAIGHT_LINE_LIMIT))
			return error_set(&reader->why, "the range 0x%jx-0x%jx is impossible",
					 (uintmax_t)branch.to, (uintmax_t)newer.from);

		bool is_wanted = branch.from == wanted.from && branch.to == wanted.to;

		if (cycles > CYCLES_SATURATED || (is_wanted && cycles == CYCLES_SATURATED))
			return error_set(&reader->why, "a count of %lu cycles has overflowed",
					 cycles);
		if (is_wanted && cycles == 0)
			return error_set(&reader->why, "the CPU recorded no cycles for the branch");
	}
	if (cursor == reader->text + reader->length && isdigit((unsigned char)cursor[-1]))
		return error_set(&reader->why, "the last entry may be cut: no newline follows it");
	return 0;
}

/* A broken stack is the processor's or perf's doing, and tells nothing of the branch's cost. */
static void drop_stack(struct reader *reader)
{
	reader_tally(reader, METRIC, true);
	reader_note(reader);
}

static int read_stack(struct reader *reader, const char *line, struct branch wanted)
{
	struct branch branch;
	unsigned long cycles;

	if (check_stack(reader, line, wanted) < 0) {
		drop_stack(reader);
		return 0;
	}
	reader_tally(reader, METRIC, false);
	for (line = first_entry(line); take_entry(&line, &branch, &cycles);
	     line += strspn(line, BLANKS))
		if (branch.from == wanted.from && branch.to == wanted.to &&
		    reader_keep(reader, METRIC, (struct origin){"the branch", METRIC},
				(struct quantity){(double)cycles, DIMENSION_CYCLES}, NULL) < 0)
			return -1;
	return 0;
}

/* Blank lines, comments, mappings and the text of warnings. */
static bool is_prose(const char *line)
{
	if (!*text_skip_space(line) || *line == '#' || strstr(line, "PERF_RECORD_"))
		return true;
	return !strstr(line, "0x") && strpbrk(line, "ghijklmnopqrstuvwyz");
}

/* perf writes a warning wherever its buffered output has got to, and the rest of that record some
 * lines later. The rest can look like a record, but is known by completing `head`. */
static bool completes(const char *head, const char *line)
{
	char *joined = xasprintf("%s%s", head, line);
	bool whole = is_well_formed(joined);

	free(joined);
	return whole;
}

int read_branch_stacks(struct reader *reader, const char *branch)
{
	const char *rest = branch, *head = NULL;
	char *line;
	struct branch wanted;

	if (!take_address(&rest, &wanted.from) || !take_one(&rest, "-") ||
	    !take_address(&rest, &wanted.to) || *rest)
		return error_set(&reader->why,
				 "'%.60s' is not a branch; write FROM-TO in hexadecimal", branch);
	while ((line = reader_next_line(reader))) {
		char *warning = strstr(line, WARNING);

		if (warning && warning != line) {
			*warning = '\0';
			head = line;
			error_format(&reader->why, "a warning is spliced into the record");
			drop_stack(reader);
		} else if (!warning && !is_prose(line)) {
			bool is_remainder = head && completes(head, line);

			head = NULL;
			if (is_remainder || !strstr(line, "0x"))
				continue;
			if (read_stack(reader, line, wanted) < 0)
				return -1;
		}
	}
	return 0;
}
