#include "snippet/snippet_source.h"

#include "base/strlist.h"
#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ANNOTATION "LLVM-EXEGESIS-"
#define SETUP "setup:"

enum {
	VALUE_BYTES = 64,
	/* Instructions in a short kernel. The long loop fits a micro-op cache, and the long
	 * duplicate an instruction cache while the short one overfills a reorder buffer. */
	LOOP_INSTRUCTIONS = 100,
	DUPLICATE_INSTRUCTIONS = 600,
};

/* How a register is loaded from the value at the label 9999f. The first match counts. */
static const struct loader {
	const char *names;          /* a glob */
	size_t bytes;               /* that the register holds */
	const char *before, *after; /* the name; without `after` it is not written */
} loaders[] = {
	{"@(r[a-d]x|r[sd]i|rbp|r[89]|r1[0-5])", 8, "mov 9999f(%rip), %", ""},
	{"@(e[a-d]x|e[sd]i|ebp|r[89]d|r1[0-5]d)", 4, "mov 9999f(%rip), %", ""},
	{"@([a-d]x|[sd]i|bp|r[89]w|r1[0-5]w)", 2, "mov 9999f(%rip), %", ""},
	{"@([a-d]l|[sd]il|bpl|r[89]b|r1[0-5]b)", 1, "mov 9999f(%rip), %", ""},
	{"xmm@([0-9]|1[0-5])", 16, "movdqu 9999f(%rip), %", ""},
	{"ymm@([0-9]|1[0-5])", 32, "vmovdqu 9999f(%rip), %", ""},
	{"xmm+([0-9])", 16, "vmovdqu64 9999f(%rip), %", ""},
	{"ymm+([0-9])", 32, "vmovdqu64 9999f(%rip), %", ""},
	{"zmm+([0-9])", 64, "vmovdqu64 9999f(%rip), %", ""},
	{"mm[0-7]", 8, "movq 9999f(%rip), %", ""},
	{"k[0-7]", 8, "kmovq 9999f(%rip), %", ""},
	{"eflags", 4, "pushq 9999f(%rip); popfq", NULL},
	{"mxcsr", 4, "ldmxcsr 9999f(%rip)", NULL},
	{"[xd]+([0-9])", 8, "ldr ", ", 9999f"},
	{"[ws]+([0-9])", 4, "ldr ", ", 9999f"},
	{"q+([0-9])", 16, "ldr ", ", 9999f"},
};

struct value {
	unsigned char bytes[VALUE_BYTES]; /* the least significant first */
	size_t size;                      /* as written, leading zeros included */
};

struct memory {
	char *name;
	long size;
	struct value pattern;
};

struct translation {
	struct snippet_source *out;
	struct memory *memories;
	size_t memory_count;
	size_t instructions;
	unsigned line;
};

static int parse_value(const char *text, struct value *out, struct error *err)
{
	const char *digits = text + (strncasecmp(text, "0x", 2) == 0 ? 2 : 0);
	size_t length = strlen(digits);

	if (!length || length > 2 * VALUE_BYTES ||
	    strspn(digits, "0123456789abcdefABCDEF") != length)
		return error_set(err, "'%.40s' is not a hexadecimal value of up to %d digits", text,
				 2 * VALUE_BYTES);
	*out = (struct value){.size = (length + 1) / 2};
	for (size_t i = 0; i < length; i++) {
		char digit[] = {digits[length - 1 - i], '\0'};

		out->bytes[i / 2] |= strtoul(digit, NULL, 16) << (i % 2 * 4);
	}
	return 0;
}

static void add_bytes(struct buf *out, const struct value *value)
{
	for (size_t i = 0; i < VALUE_BYTES; i++)
		buf_printf(out, "%s%u", i ? "," : ".byte ", value->bytes[i]);
}

static int define_register(struct translation *state, char **words, struct error *err)
{
	const struct loader *loader = loaders;
	struct buf *out = &state->out->setup;
	char *name = words[0] + (words[0][0] == '%');
	struct value value;

	for (char *c = name; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	if (name[0] == 'v')
		name[0] = 'q';
	while (strlen(name) > strlen("eflags") || fnmatch(loader->names, name, FNM_EXTMATCH) != 0)
		if (++loader == loaders + COUNT_OF(loaders))
			return error_set(err, "DEFREG cannot set '%.40s'; use a '" SETUP "' line",
					 words[0]);
	if (parse_value(words[1], &value, err) < 0)
		return -1;
	for (size_t i = loader->bytes; i < VALUE_BYTES; i++)
		if (value.bytes[i])
			return error_set(err, "%s does not fit the %zu bits of %s", words[1],
					 8 * loader->bytes, name);
	buf_printf(out, "%s%s%s; .pushsection .text, 1; .p2align 4; 9999: ", loader->before,
		   loader->after ? name : "", loader->after ? loader->after : "");
	add_bytes(out, &value);
	buf_add_text(out, "; .popsection");
	return 0;
}

static int define_memory(struct translation *state, char **words, struct error *err)
{
	struct memory *memory = APPEND(state->memories, state->memory_count);

	memory->name = xstrdup(words[0]);
	if (!text_to_long(words[1], 1, SNIPPET_MEMORY_LIMIT, &memory->size))
		return error_set(err, "'%.40s' is not a decimal size from 1 to %d", words[1],
				 SNIPPET_MEMORY_LIMIT);
	return parse_value(words[2], &memory->pattern, err);
}

/* Adds one struct mapping of harness/main.c. */
static int map_memory(struct translation *state, char **words, struct error *err)
{
	long address;

	if (!text_to_long(words[1], 1, LONG_MAX, &address) || address % 4096)
		return error_set(err, "'%.40s' is not a decimal address that starts a page",
				 words[1]);
	for (size_t i = 0; i < state->memory_count; i++) {
		const struct memory *memory = &state->memories[i];

		if (strcmp(memory->name, words[0]) == 0) {
			buf_printf(&state->out->data, ".quad %ld, %ld, %zu\n", address,
				   memory->size, memory->pattern.size);
			add_bytes(&state->out->data, &memory->pattern);
			buf_add_char(&state->out->data, '\n');
			return 0;
		}
	}
	return error_set(err, "no MEM-DEF above this line defines '%.40s'", words[0]);
}

static const struct annotation {
	const char *name, *arguments;
	size_t argument_count;
	/* NULL where nothing is needed: the scratch register is always set, and the loop has none.
	 */
	int (*apply)(struct translation *state, char **words, struct error *err);
} annotations[] = {
	{"DEFREG", "REGISTER HEX-VALUE", 2, define_register},
	{"MEM-DEF", "NAME SIZE HEX-VALUE", 3, define_memory},
	{"MEM-MAP", "NAME ADDRESS", 2, map_memory},
	{"LIVEIN", "REGISTER", 1, NULL},
	{"LOOP-REGISTER", "REGISTER", 1, NULL},
};

static int annotate(struct translation *state, const struct strlist *words, struct error *err)
{
	const char *name = words->items[0] + strlen(ANNOTATION);

	for (size_t i = 0; i < COUNT_OF(annotations); i++) {
		const struct annotation *known = &annotations[i];

		if (strcasecmp(name, known->name) != 0)
			continue;
		if (words->count != 1 + known->argument_count)
			return error_set(err, "write " ANNOTATION "%s %s", known->name,
					 known->arguments);
		return known->apply ? known->apply(state, words->items + 1, err) : 0;
	}
	return error_set(err,
			 "lull has no annotation " ANNOTATION "%.40s; it has DEFREG, MEM-DEF, "
			 "MEM-MAP, LIVEIN and LOOP-REGISTER",
			 name);
}

/* A rough count, which only sizes the kernels. */
static size_t count_instructions(const char *line)
{
	size_t count = 0;

	for (; *(line += strspn(line, "; \t")); line += strcspn(line, ";")) {
		if (*line == '#' || text_after(line, "//"))
			break;
		if (text_after(line, ".rept") || text_after(line, ".irp"))
			count += LOOP_INSTRUCTIONS;
		else
			count += *line != '.' || text_after(line, ".byte") ||
				 text_after(line, ".inst");
	}
	return count;
}

static int translate_line(struct translation *state, const char *line, struct error *err)
{
	const char *comment = line + strspn(line, "#/ \t");
	struct buf *out = &state->out->body;

	if (strncasecmp(comment, ANNOTATION, strlen(ANNOTATION)) == 0) {
		struct strlist words = {0};

		strlist_split(&words, comment, " \t");

		int rc = annotate(state, &words, err);

		strlist_clear(&words);
		return rc;
	}
	if (strstr(line, ANNOTATION))
		return error_set(err, "put the " ANNOTATION " annotation on a line of its own");
	if (strncasecmp(line, SETUP, strlen(SETUP)) == 0) {
		line += strlen(SETUP);
		out = &state->out->setup;
	} else {
		state->instructions += count_instructions(line);
	}
	buf_add_text(out, line);
	return 0;
}

static int translate_lines(struct translation *state, const char *text, struct error *err)
{
	for (unsigned first = state->line;; state->line++) {
		size_t length = strcspn(text, "\n");

		if (state->line - first == SNIPPET_LINE_LIMIT)
			return error_set(err,
					 "a snippet may have %d lines; measure a program instead",
					 SNIPPET_LINE_LIMIT);

		char *line = text_trimmed(text, length);
		int rc = translate_line(state, line, err);

		free(line);
		buf_add_char(&state->out->body, '\n');
		buf_add_char(&state->out->setup, '\n');
		if (rc < 0 || !text[length])
			return rc;
		text += length + 1;
	}
}

int snippet_translate(struct snippet_source *out, const char *text, unsigned *line,
		      struct error *err)
{
	struct translation state = {.out = out, .line = *line};

	buf_add_text(&out->data,
		     ".section .rodata\n.globl lull_mappings\n.p2align 3\nlull_mappings:\n");

	int rc = translate_lines(&state, text, err);

	if (rc < 0)
		*line = state.line;
	else if (state.instructions == 0)
		rc = error_set(err, "the snippet has no instruction to measure");
	else
		buf_printf(&out->data,
			   ".quad 0, 0\n.set LOOP_COPIES, %zu\n.set DUPLICATE_COPIES, %zu\n",
			   MAX(1, LOOP_INSTRUCTIONS / state.instructions),
			   MAX(1, DUPLICATE_INSTRUCTIONS / state.instructions));
	for (size_t i = 0; i < state.memory_count; i++)
		free(state.memories[i].name);
	free(state.memories);
	return rc;
}

void snippet_source_clear(struct snippet_source *source)
{
	buf_clear(&source->body);
	buf_clear(&source->setup);
	buf_clear(&source->data);
}
