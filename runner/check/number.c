#include "check/number.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
	PRECISION_LIMIT = 255,
	WIDE_INT_DIGITS = 39,
};

static int radix_of(struct number_format format)
{
	return tolower(format.conversion) == 'x' ? 16 : 10;
}

int number_format_parse(const char **at, struct number_format *format, struct error *err)
{
	*format = (struct number_format){0};
	if (!text_take_token(at, "%"))
		return error_set(err, "a format such as %%x must come before the comma");
	format->prefixed = text_take(at, "#");
	if (text_take(at, ".")) {
		char *end = NULL;
		long precision = isdigit((unsigned char)**at) ? strtol(*at, &end, 10) : -1;

		if (precision < 0 || precision > PRECISION_LIMIT)
			return error_set(err, "a format's precision is from 0 to %d",
					 PRECISION_LIMIT);
		format->precision = (int)precision;
		*at = end;
	}
	if (**at && strchr("udxX", **at))
		format->conversion = *(*at)++;
	if (format->prefixed && radix_of(*format) != 16)
		return error_set(err, "only the formats %%x and %%X take a #");
	return 0;
}

bool number_format_equal(struct number_format a, struct number_format b)
{
	return a.conversion == b.conversion && a.prefixed == b.prefixed &&
	       a.precision == b.precision;
}

void number_format_add_regex(struct buf *out, struct number_format format)
{
	const char *letters = radix_of(format) == 10     ? ""
			      : format.conversion == 'x' ? "a-f"
							 : "A-F";

	buf_add_text(out, format.conversion == 'd' ? "-?" : format.prefixed ? "0x" : "");
	if (format.precision)
		buf_printf(out, "(?:[1-9%s][0-9%s]*)?[0-9%s]{%d}", letters, letters, letters,
			   format.precision);
	else
		buf_printf(out, "[0-9%s][0-9%s]*", letters, letters);
}

static int digit_value(char c)
{
	if (isdigit((unsigned char)c))
		return c - '0';
	return isalpha((unsigned char)c) ? tolower(c) - 'a' + 10 : 36;
}

static int take_radix(const char **at)
{
	if (text_take(at, "0x") || text_take(at, "0X"))
		return 16;
	if (text_take(at, "0b") || text_take(at, "0B"))
		return 2;
	return text_take(at, "0o") || **at == '0' ? 8 : 10;
}

int number_parse(const char **at, int radix, wide_int *value, struct error *err)
{
	const char *start = *at;
	int sign = text_take(at, "-") ? -1 : 1;

	if (!radix)
		radix = take_radix(at);
	if (digit_value(**at) >= radix)
		return error_set(err, "expected a number or a variable at '%.40s'", start);
	for (*value = 0; digit_value(**at) < radix; ++*at)
		if (__builtin_mul_overflow(*value, (wide_int)radix, value) ||
		    __builtin_add_overflow(*value, (wide_int)sign * digit_value(**at), value))
			return error_set(err, "the number '%.60s' is past the limit of 128 bits",
					 start);
	return 0;
}

int number_read(const char *text, struct number_format format, wide_int *value, struct error *err)
{
	text += format.prefixed ? strlen("0x") : 0;
	return number_parse(&text, radix_of(format), value, err);
}

int number_write(struct buf *out, wide_int value, struct number_format format, struct error *err)
{
	const char *symbols = format.conversion == 'x' ? "0123456789abcdef" : "0123456789ABCDEF";
	char digits[PRECISION_LIMIT + WIDE_INT_DIGITS];
	int radix = radix_of(format), count = 0;

	if (value < 0 && format.conversion != 'd')
		return error_set(err, "the value is negative, but its format is unsigned; use %%d");
	buf_add_text(out, value < 0 ? "-" : format.prefixed ? "0x" : "");
	do {
		digits[count++] = symbols[abs((int)(value % radix))];
		value /= radix;
	} while (value || count < format.precision);
	while (count)
		buf_add_char(out, digits[--count]);
	return 0;
}
