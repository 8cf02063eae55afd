#include "record/json_in.h"

#include "base/buf.h"
#include "base/strlist.h"
#include "base/text.h"
#include "script/step.h"

#include <ctype.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
	DEPTH_LIMIT = 64,
	WORD_LIMIT = 400, /* characters of a number */
};

/* A string, number or literal. */
struct scalar {
	enum {
		SCALAR_BAD,
		SCALAR_NULL,
		SCALAR_BOOL,
		SCALAR_NUMBER,
		SCALAR_STRING,
	} kind;
	double number;    /* 1 for true */
	const char *text; /* of a string; valid until more is read */
	json_t *owner;    /* of the text, or NULL; the reader's to release */
};

void json_in_take_text(struct json_in *in, char *text, size_t length)
{
	in->at = text;
	in->end = text + length;
	in->depth = 0;
}

static bool refill(struct json_in *in)
{
	if (!in->file)
		return false;
	in->at = in->window;
	in->end = in->window + fread(in->window, 1, sizeof(in->window), in->file);
	return in->at < in->end;
}

/* The next character, left unread. */
static inline int current(struct json_in *in)
{
	return in->at != in->end || refill(in) ? (unsigned char)*in->at : EOF;
}

/* The same, past white space. */
static inline int peek(struct json_in *in)
{
	int next;

	for (; (next = current(in)) <= ' ' && isspace(next); in->at++)
		in->newlines += next == '\n';
	return next;
}

static bool accept(struct json_in *in, char wanted)
{
	if (peek(in) != (unsigned char)wanted)
		return false;
	in->at++;
	return true;
}

static int expected(struct json_in *in, const char *what)
{
	if (in->file && ferror(in->file))
		return error_errno(in->err, "cannot read it");
	if (peek(in) == EOF)
		return error_set(in->err, "the file ends early, where %s was expected", what);
	return error_set(in->err, "%s was expected", what);
}

/* From after its opening quote. */
static struct scalar read_any_string(struct json_in *in)
{
	struct buf text = {0};
	bool escaped = false;

	buf_add_char(&text, '"');
	for (int next; (next = current(in)) != EOF;) {
		buf_add_char(&text, *in->at++);
		if (next == '"' && !escaped)
			break;
		escaped = next == '\\' && !escaped;
	}
	json_t *value = json_loadb(text.data, text.length, JSON_DECODE_ANY, NULL);

	buf_clear(&text);
	return (struct scalar){value ? SCALAR_STRING : SCALAR_BAD, 0, json_string_value(value),
			       value};
}

/* A history has millions of plain ASCII strings, so those are used in place, without a copy. */
static struct scalar read_string(struct json_in *in)
{
	char *start = in->at, *at = start;

	while (at != in->end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
		at++;
	if (at == in->end || *at != '"')
		return read_any_string(in);
	*at = '\0';
	in->at = at + 1;
	return (struct scalar){.kind = SCALAR_STRING, .text = start};
}

static struct scalar read_scalar(struct json_in *in)
{
	char word[WORD_LIMIT], *end;
	size_t length = 0;

	if (accept(in, '"'))
		return read_string(in);
	for (int next; isalnum(next = current(in)) || next == '.' || next == '-' || next == '+';) {
		if (length == sizeof(word) - 1)
			return (struct scalar){0};
		word[length++] = *in->at++;
	}
	word[length] = '\0';
	if (strcmp(word, "null") == 0)
		return (struct scalar){.kind = SCALAR_NULL};
	if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
		return (struct scalar){.kind = SCALAR_BOOL, .number = word[0] == 't'};

	double number = strtod(word, &end);
	bool decimal = length && !*end && isfinite(number) && !strpbrk(word, "xX");

	return (struct scalar){.kind = decimal ? SCALAR_NUMBER : SCALAR_BAD, .number = number};
}

static int read_member(struct json_in *in, json_visitor *visit, void *context)
{
	struct scalar key = read_scalar(in);

	if (key.text && !key.owner && in->file) { /* reading the value may refill the window */
		key.owner = json_string_nocheck(key.text);
		key.text = json_string_value(key.owner);
	}
	int rc = key.text && accept(in, ':') ? visit(in, key.text, context)
					     : expected(in, "a key and a colon");

	json_decref(key.owner);
	return rc;
}

static int read_container(struct json_in *in, const char *brackets, json_visitor *visit,
			  void *context)
{
	bool object = brackets[0] == '{';

	if (!accept(in, brackets[0]))
		return expected(in, object ? "a JSON object" : "an array");
	if (accept(in, brackets[1]))
		return 0;
	if (++in->depth > DEPTH_LIMIT)
		return error_set(in->err, "values are nested more than %d deep", DEPTH_LIMIT);
	do {
		if ((object ? read_member(in, visit, context) : visit(in, NULL, context)) < 0)
			return -1;
	} while (accept(in, ','));
	in->depth--;
	return accept(in, brackets[1]) ? 0 : expected(in, "a comma or a closing bracket");
}

int json_in_object(struct json_in *in, json_visitor *visit, void *context)
{
	return read_container(in, "{}", visit, context);
}

int json_in_array(struct json_in *in, json_visitor *visit, void *context)
{
	return read_container(in, "[]", visit, context);
}

int json_in_skip(struct json_in *in, const char *key, void *context)
{
	(void)key;
	if (peek(in) == '{')
		return json_in_object(in, json_in_skip, context);
	if (peek(in) == '[')
		return json_in_array(in, json_in_skip, context);

	struct scalar value = read_scalar(in);

	json_decref(value.owner);
	return value.kind != SCALAR_BAD ? 0 : expected(in, "a value");
}

bool json_in_at_number(struct json_in *in)
{
	int next = peek(in);

	return next == '-' || (next >= '0' && next <= '9');
}

int json_in_number(struct json_in *in, double *out)
{
	struct scalar value = read_scalar(in);

	json_decref(value.owner);
	*out = value.kind == SCALAR_NUMBER ? value.number : NAN;
	return value.kind == SCALAR_NUMBER || value.kind == SCALAR_NULL ? 0
									: expected(in, "a number");
}

void json_in_skip_mark(struct json_in *in)
{
	for (const char *byte = BYTE_ORDER_MARK; *byte && accept(in, *byte);)
		byte++;
}

int json_in_end(struct json_in *in)
{
	return peek(in) == EOF ? 0 : expected(in, "the end of the file");
}

static bool is_count(const struct scalar *value, double limit)
{
	double number = value->number;

	return value->kind == SCALAR_NUMBER && number >= 0 && number <= limit &&
	       number == floor(number);
}

static bool store_name(const struct field *field, void *record, const char *name)
{
	for (unsigned value = 0; name && field->name_of(value); value++) {
		if (strcmp(name, field->name_of(value)) == 0) {
			MEMBER(unsigned, record, field) = value;
			return true;
		}
	}
	return false;
}

/* False when the value does not suit the field. */
static bool store_scalar(const struct field *field, void *record, const struct scalar *value)
{
	switch (field->kind) {
	case FIELD_BOOL:
		MEMBER(bool, record, field) = value->number == 1;
		return value->kind == SCALAR_BOOL;
	case FIELD_UNSIGNED:
		if (!is_count(value, UINT_MAX))
			return false;
		MEMBER(unsigned, record, field) = (unsigned)value->number;
		return true;
	case FIELD_SIZE:
		if (!is_count(value, 0x1p53))
			return false;
		MEMBER(size_t, record, field) = (size_t)value->number;
		return true;
	case FIELD_REAL:
		MEMBER(double, record, field) =
			value->kind == SCALAR_NUMBER ? value->number : field->absent;
		return value->kind == SCALAR_NUMBER || value->kind == SCALAR_NULL;
	case FIELD_ENUM:
		return store_name(field, record, value->text);
	default:
		if (!value->text)
			return value->kind == SCALAR_NULL && !field->required;
		if (field->kind == FIELD_TEXTS)
			strlist_add(&MEMBER(struct strlist, record, field), value->text);
		else
			MEMBER(char *, record, field) = xstrdup(value->text);
		return true;
	}
}

/* A field that is being read. */
struct slot {
	const struct field *field;
	void *record;
	size_t checks;
};

static int read_into(struct json_in *in, const struct slot *slot)
{
	struct scalar value = read_scalar(in);
	bool stored = store_scalar(slot->field, slot->record, &value);

	json_decref(value.owner);
	if (stored)
		return 0;
	if (current(in) == EOF)
		return expected(in, "a value");
	return error_set(in->err, "\"%s\" has a value that it cannot take", slot->field->key);
}

static int read_record(struct json_in *in, const struct shape *shape, void *record)
{
	struct json_record reading = {.shape = shape, .record = record};

	if (json_in_object(in, json_in_member, &reading) < 0)
		return -1;
	return json_in_complete(in, &reading);
}

static int read_item(struct json_in *in, const char *key, void *context)
{
	struct slot *slot = context;
	const struct field *field = slot->field;

	(void)key;
	if (field->kind == FIELD_TEXTS)
		return read_into(in, slot);
	if (field->kind == FIELD_CHECKS) {
		if (slot->checks == VALIDATION_LIMIT)
			return error_set(in->err, "a sample has over %d checks", VALIDATION_LIMIT);
		return json_in_number(in, &MEMBER(double *, slot->record, field)[slot->checks++]);
	}
	size_t index = MEMBER_COUNT(slot->record, field)++;

	MEMBER(char *, slot->record, field) =
		array_grow(MEMBER(char *, slot->record, field), index, field->shape->size);
	return read_record(in, field->shape, field_item(field, slot->record, index));
}

static int read_field(struct json_in *in, const struct field *field, void *record)
{
	struct slot slot = {.field = field, .record = record};

	if (field->kind == FIELD_OBJECT)
		return read_record(in, field->shape, &MEMBER(char, record, field));
	if (field->kind == FIELD_CHECKS) {
		/* The step's VALIDATE lines may come later in the file. */
		double *checks = xcalloc(VALIDATION_LIMIT, sizeof(double));

		for (size_t i = 0; i < VALIDATION_LIMIT; i++)
			checks[i] = NAN;
		MEMBER(double *, record, field) = checks;
	} else if (field->kind != FIELD_ARRAY && field->kind != FIELD_TEXTS) {
		return read_into(in, &slot);
	}
	return json_in_array(in, read_item, &slot);
}

int json_in_member(struct json_in *in, const char *key, void *context)
{
	struct json_record *reading = context;

	for (size_t i = 0; i < reading->shape->count; i++) {
		if (*key != *reading->shape->fields[i].key ||
		    strcmp(key, reading->shape->fields[i].key) != 0)
			continue;
		if (reading->seen >> i & 1)
			return error_set(in->err, "\"%s\" is given twice", key);
		reading->seen |= UINT64_C(1) << i;
		return read_field(in, &reading->shape->fields[i], reading->record);
	}
	return json_in_skip(in, key, NULL);
}

int json_in_complete(struct json_in *in, const struct json_record *reading)
{
	for (size_t i = 0; i < reading->shape->count; i++) {
		const struct field *field = &reading->shape->fields[i];

		if (reading->seen >> i & 1)
			continue;
		if (field->required)
			return error_set(in->err, "an object lacks \"%s\"", field->key);
		if (field->kind == FIELD_REAL)
			MEMBER(double, reading->record, field) = field->absent;
	}
	return 0;
}
