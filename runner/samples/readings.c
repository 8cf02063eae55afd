#include "samples/readings.h"

#include <stdlib.h>

void readings_clear(struct readings *readings)
{
	strlist_clear(&readings->names);
	free(readings->items);
	free(readings->first_broken);
	*readings = (struct readings){0};
}
