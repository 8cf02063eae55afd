/* The phrases about a history that the console and the page share. */
#ifndef HISTORY_WORDING_H
#define HISTORY_WORDING_H

#include "history/track.h"

/* "2026-01-05 03:10 UTC", and then the start of its revision, if it has one: " (0123456789ab)". */
void history_add_when(struct buf *out, const struct past_run *run);

/* A point's figure: "12.53 ms", or "1.012 x baseline (83 ms)". */
void history_add_figure(struct buf *out, const struct trend *trend,
			const struct trend_point *point);

/* "+10.0% (10 ms to 11 ms) on 2026-01-05 03:10 UTC, between 0123456789ab and 123456789abc". */
void history_add_change(struct buf *out, const struct track *track, const struct trend *trend,
			const struct change_point *change);

/* "failing since WHEN; last passed WHEN". Nothing unless it is failing and has passed before. */
void history_add_failing(struct buf *out, const struct track *track);

/* "excused in 3 of 50 runs, last on WHEN". Nothing if it was excused in none. */
void history_add_excuses(struct buf *out, const struct track *track);

#endif
