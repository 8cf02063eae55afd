# Refuses an #include, in the given files of runner/, that points to a higher layer.
BEGIN {
	order = "include base script check clock exec judge measure schedule suite record console history report run format cli"
	count = split(order, names)
	for (i = 1; i <= count; i++)
		rank[names[i]] = i
}

function refuse(why) {
	printf "%s:%d: %s; the layers, lowest first, are: %s\n", FILENAME, FNR, why, order
	failed = 1
}

FNR == 1 {
	split(FILENAME, path, "/")
	layer = path[2]
	if (!(layer in rank))
		refuse(layer " is no layer")
}

/^#include ".*\// {
	split($2, path, /["\/]/)
	if (!(path[2] in rank) || rank[path[2]] > rank[layer])
		refuse(layer " may not include " $2)
}

END {
	exit failed
}
