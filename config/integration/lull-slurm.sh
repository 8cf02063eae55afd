#!/bin/bash
# Submits the shards of a lull run as a Slurm job array, and a job that merges their results.
# Slurm runs a copy of this script for each, with --shard-job or --merge-job first.
set -euo pipefail

usage() {
	cat <<'END'
usage: lull-slurm [-n SHARDS] [-d FOLDER] [-t TIMES] [-s OPTION]... [-m FLAG]... [-b]
                  -- [lull's flags] PATH...

  -n SHARDS   how many jobs share the tests (default 4)
  -d FOLDER   a new folder for the logs and for results.{json,xml,html}
              (default lull-results.XXXXXX)
  -t TIMES    a file of test times by which to balance the shards
  -s OPTION   an option for sbatch, for the shards: -s --exclusive
  -m FLAG     a flag for lull merge: -m --inconclusive=fail
  -b          submit and return, printing the merge's job id; otherwise wait, show the
              results and exit as the merge does

Every node must see lull, the tests and FOLDER at the same paths. LULL names another lull
than the one on PATH. sbatch's own variables, such as SBATCH_PARTITION, apply to all jobs.
The shards get this environment, unless -s --export says otherwise.
END
}

fail() {
	echo "lull-slurm: error: $1" >&2
	exit 2
}

case ${1-} in
--shard-job)
	LULL=$2 folder=$3 shards=$4
	shift 4
	exec "$LULL" "$@" --num-shards "$shards" --run-shard "$SLURM_ARRAY_TASK_ID" \
		-o "$folder/shard-$SLURM_ARRAY_TASK_ID.json"
	;;
--merge-job)
	LULL=$2 folder=$3
	shift 3
	exec "$LULL" merge --succinct --verbose -o "$folder/results.json" \
		--junit "$folder/results.xml" --html "$folder/results.html" "$@"
	;;
--help) set -- -h ;;
esac

shards=4 folder='' times='' wait=(--wait) shard_options=() merge_arguments=()
while getopts n:d:t:s:m:bh option; do
	case $option in
	n) shards=$OPTARG ;;
	d) folder=$OPTARG ;;
	t) times=$OPTARG ;;
	s) shard_options+=("$OPTARG") ;;
	m) merge_arguments+=("$OPTARG") ;;
	b) wait=() ;;
	h) usage && exit 0 ;;
	*) fail "lull's own flags go after --; see lull-slurm -h" ;;
	esac
done
shift $((OPTIND - 1))
[[ $shards =~ ^[1-9][0-9]*$ ]] || fail "-n takes a number from 1, not '$shards'"
(($#)) || fail "name the tests to run; see lull-slurm -h"
[[ -z $times || -r $times ]] || fail "cannot read $times"
command -v sbatch >/dev/null || fail "sbatch is not on PATH"
LULL=$(command -v "${LULL:-lull}") || fail "lull is not on PATH; install it, or set LULL"

# A mistyped flag or path is refused here, not after a wait in the queue.
"$LULL" --show-tests "$@" >/dev/null

# In a new folder, no shard of an earlier run can stand in for one that is lost.
if [[ $folder ]]; then
	mkdir -- "$folder" || fail "-d needs a folder that does not exist yet"
else
	folder=$(mktemp -d lull-results.XXXXXX)
fi
folder=$(realpath -- "$folder")
if [[ $times ]]; then
	cp -- "$times" "$folder/times" # so that all shards read the same, however long they queue
	set -- --shard-times "$folder/times" "$@"
fi
for ((shard = 1; shard <= shards; shard++)); do
	merge_arguments+=("$folder/shard-$shard.json")
done

# Whatever the site's SBATCH_EXPORT says, tests need this shell's modules and LIT_OPTS.
submit=(sbatch --parsable --export=ALL)
logs=${folder//%/%%} # sbatch expands % in these names
array=$("${submit[@]}" --job-name=lull --array="1-$shards" --output="$logs/shard-%a.log" \
	"${shard_options[@]}" "$0" --shard-job "$LULL" "$folder" "$shards" "$@")
array=${array%%;*}
echo "lull-slurm: job array $array; results will be in $folder" >&2

# The merge follows failed shards too, and refuses to go on without a result from each.
status=0
merge=$("${submit[@]}" --job-name=lull-merge --dependency="afterany:$array" \
	--output="$logs/merge.log" "${wait[@]}" "$0" --merge-job "$LULL" "$folder" \
	"${merge_arguments[@]}") || status=$?
if [[ -z $merge ]]; then
	scancel "$array"
	fail "the merge could not be submitted, so the shards were cancelled"
fi
if ((${#wait[@]})); then cat "$folder/merge.log"; else echo "${merge%%;*}"; fi
exit "$status"
