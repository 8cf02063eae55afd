#include "record/json_out.h"

#include "base/strlist.h"
#include "record/legible.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* `key` is one of ours, and needs no escapes. */
static void begin_value(struct json_out *out, const char *key)
{
	if (out->needs_comma)
		putc_unlocked(',', out->file);
	out->needs_comma = true;
	if (key) {
		putc_unlocked('"', out->file);
		fputs_unlocked(key, out->file);
		fputs_unlocked("\":", out->file);
	}
}

void json_out_open(struct json_out *out, const char *key, char bracket)
{
	begin_value(out, key);
	if (!key && bracket == '{' && out->depth && !out->one_line)
		putc_unlocked('\n', out->file);
	putc_unlocked(bracket, out->file);
	out->needs_comma = false;
	out->depth++;
}

void json_out_close(struct json_out *out, char bracket)
{
	putc_unlocked(bracket, out->file);
	out->needs_comma = true;
	out->depth--;
}

static int put_piece(const char *piece, size_t length, void *context)
{
	const struct json_out *out = context;

	for (const char *angle; out->in_html && (angle = memchr(piece, '<', length));) {
		size_t before = (size_t)(angle - piece);

		fwrite_unlocked(piece, 1, before, out->file);
		fputs_unlocked("\\u003c", out->file);
		piece += before + 1;
		length -= before + 1;
	}
	fwrite_unlocked(piece, 1, length, out->file);
	return 0;
}

void json_out_text(struct json_out *out, const char *key, const char *text)
{
	json_t *value = text ? json_string_nocheck(legible(&out->scratch, text, CONTROLS_ALL))
			     : json_null();

	begin_value(out, key);
	json_dump_callback(value, put_piece, out, JSON_ENCODE_ANY);
	json_decref(value);
}

/* With the fewer of 15 and 17 digits that reads back as the same number. */
void json_out_number(struct json_out *out, const char *key, double number)
{
	char digits[32] = "null";

	if (fabs(number) < 1e15 && number == floor(number)) {
		snprintf(digits, sizeof(digits), "%lld", (long long)number);
	} else if (isfinite(number)) {
		snprintf(digits, sizeof(digits), "%.15g", number);
		if (strtod(digits, NULL) != number)
			snprintf(digits, sizeof(digits), "%.17g", number);
	}
	begin_value(out, key);
	fputs_unlocked(digits, out->file);
}

void json_out_named_number(struct json_out *out, const char *name, double number)
{
	json_out_text(out, NULL, name);
	putc_unlocked(':', out->file);
	out->needs_comma = false;
	json_out_number(out, NULL, number);
}

void json_out_named_json(struct json_out *out, const char *name, const char *text)
{
	json_t *value = json_loads(text ? text : "", JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);

	json_out_text(out, NULL, name);
	putc_unlocked(':', out->file);
	json_dump_callback(value ? value : json_null(), put_piece, out,
			   JSON_ENCODE_ANY | JSON_COMPACT);
	json_decref(value);
}

static void put_object(struct json_out *out, const char *key, const struct shape *shape,
		       const void *record)
{
	json_out_open(out, key, '{');
	json_out_fields(out, shape, 0, record);
	json_out_close(out, '}');
}

static void put_list(struct json_out *out, const struct field *field, const void *record)
{
	if (field->kind == FIELD_CHECKS && !MEMBER(double *, record, field))
		return;
	json_out_open(out, field->key, '[');
	if (field->kind == FIELD_CHECKS) {
		for (size_t i = 0; i < out->check_count; i++)
			json_out_number(out, NULL, MEMBER(double *, record, field)[i]);
	} else if (field->kind == FIELD_ARRAY) {
		for (size_t i = 0; i < MEMBER_COUNT(record, field); i++)
			put_object(out, NULL, field->shape, field_item(field, record, i));
	} else {
		const struct strlist *list = &MEMBER(struct strlist, record, field);

		for (size_t i = 0; i < list->count; i++)
			json_out_text(out, NULL, list->items[i]);
		if (field->counts_checks)
			out->check_count = list->count;
	}
	json_out_close(out, ']');
}

static void put_field(struct json_out *out, const struct field *field, const void *record)
{
	switch (field->kind) {
	case FIELD_BOOL:
		begin_value(out, field->key);
		fputs_unlocked(MEMBER(bool, record, field) ? "true" : "false", out->file);
		break;
	case FIELD_UNSIGNED:
		json_out_number(out, field->key, MEMBER(unsigned, record, field));
		break;
	case FIELD_SIZE:
		json_out_number(out, field->key, (double)MEMBER(size_t, record, field));
		break;
	case FIELD_REAL:
		json_out_number(out, field->key, MEMBER(double, record, field));
		break;
	case FIELD_ENUM:
		json_out_text(out, field->key, field->name_of(MEMBER(unsigned, record, field)));
		break;
	case FIELD_TEXT:
		json_out_text(out, field->key, MEMBER(char *, record, field));
		break;
	case FIELD_OBJECT:
		if (!field->optional || MEMBER(unsigned, record, field))
			put_object(out, field->key, field->shape, &MEMBER(char, record, field));
		break;
	default:
		put_list(out, field, record);
	}
}

void json_out_fields(struct json_out *out, const struct shape *shape, size_t first,
		     const void *record)
{
	for (size_t i = first; i < shape->count; i++)
		put_field(out, &shape->fields[i], record);
}

void json_out_end(struct json_out *out)
{
	putc_unlocked('\n', out->file);
	out->needs_comma = false;
	buf_clear(&out->scratch);
}
