/* The flags that `lull compare`, `lull diff` and `lull measure` share. */
#ifndef CLI_GATE_FLAGS_H
#define CLI_GATE_FLAGS_H

#include "cli/flags.h"

flag_setter flag_slowdown; /* double: "5%" as a fraction */
flag_setter flag_folder;   /* char *, which the caller frees: made absolute */

#endif
