#include "history/history.h"

#include "base/text.h"
#include "console/explain.h"
#include "record/fields.h"
#include "record/json_in.h"
#include "record/json_out.h"
#include "record/legible.h"
#include "record/metrics.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct figure {
	char *key, *left;
	unsigned step; /* from 1; 0 in the records of earlier releases */
	enum dimension dimension;
	bool is_ratio;
	enum code code;
	double value, low, high, bound_low, bound_high;
};

/* One line of the file. */
struct entry {
	unsigned lull_history; /* the version */
	double time_unix_s;
	char *machine, *revision, *name;
	enum code code;
	double elapsed_s;
	unsigned reruns;
	char *excuse;
	double foreign_cpus;
	struct figure *figures;
	size_t figure_count;
};

#define RECORD struct figure
static const struct field figure_fields[] = {
	FIELD(key, TEXT, .required = true),
	FIELD(left, TEXT, .required = true),
	FIELD(step, UNSIGNED),
	FIELD(dimension, ENUM, .name_of = stored_dimension),
	FIELD(is_ratio, BOOL),
	FIELD(code, ENUM, .name_of = stored_code),
	FIELD(value, REAL, .absent = NAN),
	FIELD(low, REAL, .absent = -INFINITY),
	FIELD(high, REAL, .absent = INFINITY),
	FIELD(bound_low, REAL, .absent = -INFINITY),
	FIELD(bound_high, REAL, .absent = INFINITY),
};
static const struct shape figure_shape = SHAPE(figure_fields);
#undef RECORD

#define RECORD struct entry
static const struct field entry_fields[] = {
	FIELD(lull_history, UNSIGNED, .required = true),
	FIELD(time_unix_s, REAL),
	FIELD(machine, TEXT, .required = true),
	FIELD(revision, TEXT),
	FIELD(name, TEXT, .required = true),
	FIELD(code, ENUM, .name_of = stored_code, .required = true),
	FIELD(elapsed_s, REAL),
	FIELD(reruns, UNSIGNED),
	FIELD(excuse, TEXT),
	FIELD(foreign_cpus, REAL, .absent = NAN),
	ARRAY_FIELD(figures, figure_count, figure_shape),
};
static const struct shape entry_shape = SHAPE(entry_fields);
#undef RECORD

static unsigned reruns_of(const struct result *result)
{
	unsigned reruns = (unsigned)result_attempts(result) - 1;

	for (size_t i = 0; i < result->measurement_count; i++)
		reruns += result->measurements[i].rounds ? result->measurements[i].rounds - 1 : 0;
	return reruns;
}

static void put_entry(struct json_out *out, const struct run_record *run,
		      const struct result *result)
{
	struct metrics metrics = metrics_of(result);
	const struct cpu_use *load =
		result->load.cpus ? &result->load : &run->hosts[result->host].load;
	struct entry entry = {
		.lull_history = HISTORY_VERSION,
		.time_unix_s = round((run->started_unix_s + result->start_s) * 1e3) / 1e3,
		.machine = run->hosts[result->host].fingerprint,
		.revision = run->revision,
		.name = result_name(result),
		.code = result->code,
		.elapsed_s = result->elapsed_s,
		.reruns = reruns_of(result),
		.excuse = result_is_excused(result) ? (char *)explain_reason(result) : NULL,
		.foreign_cpus = load->cpus ? load->foreign_cpus : NAN,
	};

	for (const struct metric *metric = metrics.items; entry.figure_count < metrics.count;
	     metric++)
		*APPEND(entry.figures, entry.figure_count) = (struct figure){
			.key = metric->key,
			.left = metric->finding->left,
			.step = (unsigned)(metric->measurement - result->measurements) + 1,
			.dimension = metric_dimension(metric),
			.is_ratio = metric->is_ratio,
			.code = metric->finding->code,
			.value = metric->figure.value,
			.low = metric->figure.low,
			.high = metric->figure.high,
			.bound_low = metric->bound_low,
			.bound_high = metric->bound_high,
		};
	json_out_open(out, NULL, '{');
	json_out_fields(out, &entry_shape, 0, &entry);
	json_out_close(out, '}');
	json_out_end(out);
	free(entry.figures);
	free(entry.name);
	metrics_clear(&metrics);
}

/* A stress run's deliberate load would distort the trends. */
void history_write(FILE *file, const struct run_record *run)
{
	struct json_out out = {.file = file, .one_line = true};
	const struct result **results = run_record_sorted(run);

	for (size_t i = 0; i < run->count; i++)
		if (results[i]->code > CODE_UNSUPPORTED && !results[i]->tally.runs)
			put_entry(&out, run, results[i]);
	free(results);
}

struct reading {
	struct history *history;
	json_t *places; /* of tracks, trends and texts, by `key` */
	struct buf key;
	struct json_in in;
};

/* Finds the position of the item that a kind and two texts name, or gives it the position `count`.
 * The kind is spelt in letters, since this runs for every figure and printf is slow. */
static size_t place_of(struct reading *reading, size_t kind, const char *first, const char *second,
		       size_t count)
{
	struct buf *key = &reading->key;

	buf_truncate(key, 0);
	for (kind++; kind; kind /= 16)
		buf_add_char(key, (char)('a' + kind % 16));
	buf_add_char(key, ':');
	buf_add_text(key, first);
	buf_add_char(key, '\xff'); /* which no JSON text holds */
	buf_add_text(key, second);

	const json_t *known = json_object_get(reading->places, key->data);

	if (!known)
		json_object_set_new_nocheck(reading->places, key->data,
					    json_integer((json_int_t)count));
	return known ? (size_t)json_integer_value(known) : count;
}

enum {
	KIND_TEXT,
	KIND_TRACK,
	KIND_TREND, /* plus its track's position */
};

static struct trend *trend_of(struct reading *reading, struct track *track,
			      const struct figure *figure)
{
	size_t place = place_of(reading, KIND_TREND + (size_t)(track - reading->history->tracks),
				figure->key, dimension_name(figure->dimension), track->trend_count);

	if (place == track->trend_count)
		*APPEND(track->trends, track->trend_count) = (struct trend){
			.key = xstrdup(figure->key),
			.left = xstrdup(figure->left),
			.dimension = figure->dimension,
			.is_ratio = figure->is_ratio,
		};
	return &track->trends[place];
}

/* A comparison is stored as the command's own figure, which nothing judged, and then the ratio. */
static bool leads_to_ratio(const struct figure *figure, const struct figure *end)
{
	const char *rest = figure + 1 < end ? text_after(figure[1].key, figure->key) : NULL;

	return rest && *rest == '/' && figure[1].is_ratio && !figure->is_ratio;
}

/* Whether two lines of one step bound the same figure, which then has one trend. */
static bool is_same_figure(const struct figure *a, const struct figure *b)
{
	const char *divisor = strrchr(a->key, '/');

	return strcmp(a->left, b->left) == 0 && a->is_ratio == b->is_ratio &&
	       (a->step ? a->step == b->step : a->value == b->value) &&
	       (!a->is_ratio || (divisor && text_ends_with(b->key, divisor)));
}

static const struct figure *first_of(const struct entry *entry, const struct figure *figure)
{
	const struct figure *end = entry->figures + entry->figure_count;

	for (const struct figure *at = entry->figures; strchr(figure->key, '#') && at < figure;
	     at++)
		if (isfinite(at->value) && !leads_to_ratio(at, end) && is_same_figure(at, figure))
			return at;
	return figure;
}

static void add_figures(struct reading *reading, struct track *track, const struct entry *entry)
{
	for (size_t i = 0; i < entry->figure_count; i++) {
		const struct figure *figure = &entry->figures[i], *own = NULL;

		if (leads_to_ratio(figure, entry->figures + entry->figure_count)) {
			own = figure;
			figure = &entry->figures[++i];
		}
		if (!isfinite(figure->value))
			continue;
		const struct figure *first = first_of(entry, figure);
		struct trend *trend = trend_of(reading, track, first);

		if (first != figure && trend->count) {
			struct trend_point *point = &trend->points[trend->count - 1];

			point->bound_low = fmax(point->bound_low, figure->bound_low);
			point->bound_high = fmin(point->bound_high, figure->bound_high);
			point->code = code_combine(point->code, figure->code);
			continue;
		}
		if (own)
			trend->own_dimension = own->dimension;
		*APPEND(trend->points, trend->count) = (struct trend_point){
			.value = figure->value,
			.bound_low = figure->bound_low,
			.bound_high = figure->bound_high,
			.own = own ? own->value : NAN,
			.run = (uint32_t)(track->count - 1),
			.code = figure->code,
		};
	}
}

static const char *keep_text(struct reading *reading, const char *text)
{
	struct strlist *texts = &reading->history->texts;

	if (!text || !*text)
		return NULL;
	size_t place = place_of(reading, KIND_TEXT, text, "", texts->count);

	if (place == texts->count)
		strlist_add(texts, text);
	return texts->items[place];
}

static void add_entry(struct reading *reading, const struct entry *entry)
{
	struct history *history = reading->history;
	size_t place = place_of(reading, KIND_TRACK, entry->machine, entry->name, history->count);

	if (place == history->count)
		*APPEND(history->tracks, history->count) = (struct track){
			.machine = xstrdup(entry->machine), .name = xstrdup(entry->name)};

	struct track *track = &history->tracks[place];

	*APPEND(track->runs, track->count) = (struct past_run){
		.time_unix_s = entry->time_unix_s,
		.elapsed_s = entry->elapsed_s,
		.revision = keep_text(reading, entry->revision),
		.excuse = keep_text(reading, entry->excuse),
		.foreign_cpus = fabs(entry->foreign_cpus) < 1e6 ? (float)entry->foreign_cpus : NAN,
		.reruns = entry->reruns,
		.code = entry->code,
	};
	add_figures(reading, track, entry);
}

static bool parse_entry(struct json_in *in, char *line, size_t length, struct entry *entry)
{
	struct json_record record = {.shape = &entry_shape, .record = entry};

	json_in_take_text(in, line, length);
	json_in_skip_mark(in);
	return json_in_object(in, json_in_member, &record) == 0 && json_in_end(in) == 0 &&
	       json_in_complete(in, &record) == 0;
}

static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = left, *b = right;
	int order = strcmp(a->machine, b->machine);

	return order ? order : strcmp(a->name, b->name);
}

void history_read(struct history *history, FILE *file)
{
	struct error ignored;
	struct reading reading = {.history = history, .places = json_object(), .in.err = &ignored};
	char *line = NULL;
	size_t capacity = 0, number = 0;

	for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;) {
		struct entry entry = {0};

		number++;
		if (strspn(line, " \t\r\n") == (size_t)length)
			continue;

		bool whole = parse_entry(&reading.in, line, (size_t)length, &entry);

		if (entry.lull_history > HISTORY_VERSION)
			history->too_new++;
		else if (whole)
			add_entry(&reading, &entry);
		else if (!history->broken++)
			history->first_broken_line = number;
		shape_clear(&entry_shape, &entry);
	}
	free(line);
	json_decref(reading.places);
	buf_clear(&reading.key);
	for (size_t i = 0; i < history->count; i++)
		track_settle(&history->tracks[i]);
	if (history->count)
		qsort(history->tracks, history->count, sizeof(struct track), compare_tracks);
}

const struct track *history_find(const struct history *history, const char *machine,
				 const char *name)
{
	if (!history->count)
		return NULL;

	struct buf stored = {0};
	struct track key = {.machine = (char *)machine,
			    .name = (char *)legible(&stored, name, CONTROLS_ALL)};
	const struct track *track =
		bsearch(&key, history->tracks, history->count, sizeof(key), compare_tracks);

	buf_clear(&stored);
	return track;
}

void history_clear(struct history *history)
{
	for (size_t i = 0; i < history->count; i++)
		track_clear(&history->tracks[i]);
	free(history->tracks);
	strlist_clear(&history->texts);
	*history = (struct history){0};
}
