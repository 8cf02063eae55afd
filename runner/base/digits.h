/* Figures with as many digits as their reader needs. */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include "base/units.h"

/* The significant digits, from 4 to 12, at which two values read differently; 4 when none do. */
int digits_between(double value, double other, enum dimension dimension);

/* As quantity_text, with so many significant digits. */
struct quantity_text digits_text(double value, enum dimension dimension, int digits);

/* `value`, so that it cannot be taken for `other`: "10.0004 ms" beside a bound of 10 ms. */
struct quantity_text digits_beside(double value, double other, enum dimension dimension);

/* The size of a fraction: "5.2%", "0.004%". Only 0 gives "0.0%". */
struct quantity_text digits_percent(double fraction);

/* A fraction with its sign: "+10.0%". A change too small to show is "0.0%". */
struct quantity_text digits_change(double fraction);

#endif
