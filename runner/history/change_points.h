/* Where a series moves to a new level and stays there. Pure.
 *
 * This is the penalised segmentation of Fearnhead and Rigaill, "Changepoint detection in the
 * presence of outliers" (2019), with their biweight loss: the square of a residual, capped so that
 * an outlier cannot pay for a level of its own. The levels are taken from a grid, which makes the
 * time linear in the series' length. */
#ifndef HISTORY_CHANGE_POINTS_H
#define HISTORY_CHANGE_POINTS_H

#include <stddef.h>

struct change_point {
	size_t at;            /* the first value of the new level */
	size_t slack;         /* it may as well lie so many values earlier or later */
	double before, after; /* the medians of the two levels */
};

/* In order. The caller frees `items`. */
struct change_points {
	struct change_point *items;
	size_t count;
};

/* The values are finite. */
struct change_points change_points_find(const double *values, size_t count);

#endif
