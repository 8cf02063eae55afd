/* What an EXPECT or VALIDATE line says beyond its bounds. The records keep that only as text. */
#ifndef RECORD_LINE_FORM_H
#define RECORD_LINE_FORM_H

#include "script/expectation.h"

struct line_form {
	bool strict; /* the bound itself does not satisfy it */
	enum dimension dimension;
	enum statistic statistic;
};

struct line_form line_form_read(const char *text);

#endif
