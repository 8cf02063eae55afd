#include "history/history.h"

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
	struct figure *figures;
	size_t figure_count;
};

#define RECORD struct figure
static const struct field figure_fields[] = {
	FIELD(key, TEXT, .required = true),
	FIELD(left, TEXT, .required = true),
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
	ARRAY_FIELD(figures, figure_count, figure_shape),
};
static const struct shape entry_shape = SHAPE(entry_fields);
#undef RECORD

static void put_entry(struct json_out *out, const struct run_record *run,
		      const struct result *result)
{
	struct metrics metrics = metrics_of(result);
	struct entry entry = {
		.lull_history = HISTORY_VERSION,
		.time_unix_s = round((run->started_unix_s + result->start_s) * 1e3) / 1e3,
		.machine = run->hosts[result->host].fingerprint,
		.revision = run->revision,
		.name = result_name(result),
		.code = result->code,
		.elapsed_s = result->elapsed_s,
	};

	for (const struct metric *metric = metrics.items; entry.figure_count < metrics.count;
	     metric++)
		*APPEND(entry.figures, entry.figure_count) = (struct figure){
			.key = metric->key,
			.left = metric->finding->left,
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

/* Makes room at the end of a full window. */
static void slide(void *items, size_t *count, size_t size)
{
	if (*count == HISTORY_WINDOW)
		memmove(items, (char *)items + size, --*count * size);
}

/* Finds an item's position by a key, or gives it the position `count`. */
static size_t place_of(json_t *places, char *key, size_t count)
{
	const json_t *known = json_object_get(places, key);

	if (!known)
		json_object_set_new_nocheck(places, key, json_integer((json_int_t)count));
	free(key);
	return known ? (size_t)json_integer_value(known) : count;
}

static void add_figure(struct track *track, json_t *places, const struct entry *entry,
		       const struct figure *figure)
{
	size_t place = place_of(places,
				xasprintf("trend %zu %zu %s%s%s %u", strlen(entry->machine),
					  strlen(entry->name), entry->machine, entry->name,
					  figure->key, figure->dimension),
				track->trend_count);

	if (place == track->trend_count)
		*APPEND(track->trends, track->trend_count) = (struct trend){
			.key = xstrdup(figure->key),
			.left = xstrdup(figure->left),
			.dimension = figure->dimension,
			.is_ratio = figure->is_ratio,
		};

	struct trend *trend = &track->trends[place];

	slide(trend->points, &trend->count, sizeof(*trend->points));

	struct trend_point *point = APPEND(trend->points, trend->count);

	*point = (struct trend_point){
		.time_unix_s = entry->time_unix_s,
		.figure = {figure->value, figure->low, figure->high},
		.bound_low = figure->bound_low,
		.bound_high = figure->bound_high,
		.code = figure->code,
	};
	snprintf(point->revision, sizeof(point->revision), "%s",
		 entry->revision ? entry->revision : "");
}

static void add_entry(struct history *history, json_t *places, const struct entry *entry)
{
	size_t place = place_of(
		places, xasprintf("%zu %s%s", strlen(entry->machine), entry->machine, entry->name),
		history->count);

	if (place == history->count)
		*APPEND(history->tracks, history->count) = (struct track){
			.machine = xstrdup(entry->machine), .name = xstrdup(entry->name)};

	struct track *track = &history->tracks[place];

	/* The same result again, as when both a shard and the merge record it. */
	if (track->count && fabs(track->last_unix_s - entry->time_unix_s) < 0.002 &&
	    track->last_elapsed_s == entry->elapsed_s)
		return;
	track->last_unix_s = entry->time_unix_s;
	track->last_elapsed_s = entry->elapsed_s;
	slide(track->codes, &track->count, 1);
	track->codes[track->count++] = entry->code;
	for (size_t i = 0; i < entry->figure_count; i++)
		if (isfinite(entry->figures[i].value))
			add_figure(track, places, entry, &entry->figures[i]);
}

static bool parse_entry(char *line, size_t length, struct entry *entry)
{
	struct error ignored;
	struct json_in in = {.file = fmemopen(line, length, "r"), .err = &ignored};
	struct json_record reading = {.shape = &entry_shape, .record = entry};

	if (!in.file)
		return false;
	json_in_skip_mark(&in);

	bool whole = json_in_object(&in, json_in_member, &reading) == 0 && json_in_end(&in) == 0 &&
		     json_in_complete(&in, &reading) == 0;

	fclose(in.file);
	return whole;
}

static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = left, *b = right;
	int order = strcmp(a->machine, b->machine);

	return order ? order : strcmp(a->name, b->name);
}

void history_read(struct history *history, FILE *file)
{
	json_t *places = json_object();
	char *line = NULL;
	size_t capacity = 0, number = 0;

	for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;) {
		struct entry entry = {0};

		number++;
		if (strspn(line, " \t\r\n") == (size_t)length)
			continue;

		bool whole = parse_entry(line, (size_t)length, &entry);

		if (entry.lull_history > HISTORY_VERSION)
			history->too_new++;
		else if (whole)
			add_entry(history, places, &entry);
		else if (!history->broken++)
			history->first_broken_line = number;
		shape_clear(&entry_shape, &entry);
	}
	free(line);
	json_decref(places);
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
	for (size_t i = 0; i < history->count; i++) {
		struct track *track = &history->tracks[i];

		for (size_t j = 0; j < track->trend_count; j++) {
			free(track->trends[j].key);
			free(track->trends[j].left);
			free(track->trends[j].points);
		}
		free(track->trends);
		free(track->machine);
		free(track->name);
	}
	free(history->tracks);
	*history = (struct history){0};
}

bool track_is_flaky(const struct track *track)
{
	size_t changes = 0, streak = 0;
	bool failing = false;

	for (size_t i = 0; i < track->count; i++) {
		bool failed = code_is_failure(track->codes[i]);

		if (track->codes[i] == CODE_FLAKYPASS)
			return true;
		if (track->codes[i] == CODE_INCONCLUSIVE)
			continue;
		if (streak && failed != failing) {
			if (failing && streak == 1 && changes)
				return true;
			changes++;
			streak = 0;
		}
		failing = failed;
		streak++;
	}
	return changes >= 3;
}

bool track_is_often_inconclusive(const struct track *track)
{
	size_t count = 0;

	for (size_t i = 0; i < track->count; i++)
		count += track->codes[i] == CODE_INCONCLUSIVE;
	return count >= 2 && 5 * count >= track->count;
}
