#include "record/json_in.h"

#include "base/strlist.h"
#include "script/step.h"

#include <ctype.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum {
	DEPTH_LIMIT = 64,
	WORD_LIMIT = 400, /* characters of a number */
};

/* The next character that is not white space, left unread. */
static int peek(struct json_in *in)
{
	int next;

	while (isspace(next = getc_unlocked(in->file)))
		in->newlines += next == '\n';
	return ungetc(next, in->file);
}

static bool accept(struct json_in *in, char wanted)
{
	return peek(in) == wanted && getc_unlocked(in->file) == wanted;
}

static int expected(struct json_in *in, const char *what)
{
	if (ferror(in->file))
		return error_errno(in->err, "cannot read it");
	if (peek(in) == EOF)
		return error_set(in->err, "the file ends early, where %s was expected", what);
	return error_set(in->err, "%s was expected", what);
}

/* Jansson reads past the end of a bare word, so it gets a copy of that. NULL on an error. */
static json_t *read_scalar(struct json_in *in)
{
	const size_t flags = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL;
	char word[WORD_LIMIT];
	size_t length = 0;
	int next = peek(in);

	if (next == '"')
		return json_loadf(in->file, flags | JSON_DISABLE_EOF_CHECK, NULL);
	while (isalnum(next = getc_unlocked(in->file)) || next == '.' || next == '-' ||
	       next == '+') {
		if (length == sizeof(word))
			return NULL;
		word[length++] = (char)next;
	}
	ungetc(next, in->file);
	return json_loadb(word, length, flags, NULL);
}

static int read_member(struct json_in *in, json_visitor *visit, void *context)
{
	json_t *key = read_scalar(in);
	int rc = json_is_string(key) && accept(in, ':') ? visit(in, json_string_value(key), context)
							: expected(in, "a key and a colon");

	json_decref(key);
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

	json_t *value = read_scalar(in);
	int rc = value ? 0 : expected(in, "a value");

	json_decref(value);
	return rc;
}

int json_in_number(struct json_in *in, double *out)
{
	json_t *value = read_scalar(in);
	int rc = json_is_real(value) || json_is_null(value) ? 0 : expected(in, "a number");

	*out = json_is_real(value) ? json_real_value(value) : NAN;
	json_decref(value);
	return rc;
}

void json_in_skip_mark(struct json_in *in)
{
	for (const char *byte = "\xef\xbb\xbf"; *byte && peek(in) == (unsigned char)*byte; byte++)
		getc_unlocked(in->file);
}

int json_in_end(struct json_in *in)
{
	return peek(in) == EOF ? 0 : expected(in, "the end of the file");
}

static bool is_count(const json_t *value, double limit)
{
	double number = json_real_value(value);

	return json_is_real(value) && number >= 0 && number <= limit && number == floor(number);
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
static bool store_scalar(const struct field *field, void *record, const json_t *value)
{
	switch (field->kind) {
	case FIELD_BOOL:
		MEMBER(bool, record, field) = json_is_true(value);
		return json_is_boolean(value);
	case FIELD_UNSIGNED:
		if (!is_count(value, UINT_MAX))
			return false;
		MEMBER(unsigned, record, field) = (unsigned)json_real_value(value);
		return true;
	case FIELD_SIZE:
		if (!is_count(value, 0x1p53))
			return false;
		MEMBER(size_t, record, field) = (size_t)json_real_value(value);
		return true;
	case FIELD_REAL:
		MEMBER(double, record, field) =
			json_is_real(value) ? json_real_value(value) : field->absent;
		return json_is_real(value) || json_is_null(value);
	case FIELD_ENUM:
		return store_name(field, record, json_string_value(value));
	default:
		if (!json_is_string(value))
			return json_is_null(value) && !field->required;
		if (field->kind == FIELD_TEXTS)
			strlist_add(&MEMBER(struct strlist, record, field),
				    json_string_value(value));
		else
			MEMBER(char *, record, field) = xstrdup(json_string_value(value));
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
	json_t *value = read_scalar(in);
	bool stored = store_scalar(slot->field, slot->record, value);

	json_decref(value);
	if (stored)
		return 0;
	if (feof(in->file))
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
		if (strcmp(key, reading->shape->fields[i].key) != 0)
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
