#!/usr/bin/env bash
# layers.sh MANUAL FOLDER: holds the sources in FOLDER to the table under "## Layers" in MANUAL.
# The table names every subfolder and no other, a file includes none from a later row, and no
# modules (a .c file with its header) include each other in a circle.
set -euo pipefail

mapfile -t sources < <(cd "$2" && find . -name '*.[ch]' -printf '%P\n')
manual=$(realpath "$1")
cd "$2"

awk -v manual="$manual" '
function refuse(why) {
	print why > "/dev/stderr"
	failed = 1
}

function module(path) {
	sub(/\.[ch]"?$/, "", path)
	sub(/^"/, "", path)
	return path
}

FILENAME == manual {
	if (/^## /)
		in_table = $2 == "Layers"
	else if (in_table && split($0, cells, "`") > 2 && cells[1] == "| ")
		rank[cells[2]] = FNR
	next
}

FNR == 1 {
	split(FILENAME, path, "/")
	layer = path[1]
	if (!(layer in rank) && !(layer in seen))
		refuse(manual ": the table of layers lacks " layer)
	seen[layer] = 1
}

/^#include ".*\// && layer in rank {
	split($2, path, /["\/]/)
	if (!(path[2] in rank) || rank[path[2]] > rank[layer])
		refuse(FILENAME ":" FNR ": " layer " may not include " $2 ", which is of a later layer")
	print module(FILENAME), module($2)
}

END {
	for (layer in rank)
		if (!(layer in seen))
			refuse(manual ": the table of layers names " layer ", which holds no source")
	exit failed
}' "$manual" "${sources[@]}" | tsort >/dev/null
