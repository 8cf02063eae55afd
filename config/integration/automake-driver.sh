#!/bin/sh
# An Automake test driver for lull. Each entry of TESTS, a test or a folder of them, gives one
# result for every test that lull ran. In Makefile.am:
#
#   TEST_LOG_DRIVER = $(LULL_DRIVER)
#   TEST_LOG_COMPILER = $(LULL)
set -eu

fail() {
	echo "$0: $1" >&2
	exit 2
}

name='' log='' trs='' color=no expect_failure=no hard_errors=yes
while [ $# -gt 1 ] && [ "$1" != -- ]; do
	case $1 in
	--*=*) option=${1%%=*} value=${1#*=} ;;
	*) option=$1 value=$2 && shift ;;
	esac
	shift
	case $option in
	--test-name) name=$value ;;
	--log-file) log=$value ;;
	--trs-file) trs=$value ;;
	--color-tests) color=$value ;;
	--expect-failure) expect_failure=$value ;;
	--enable-hard-errors) hard_errors=$value ;;
	--collect-skipped-logs) ;; # a skip's log holds its reason, so it is always collected
	*) fail "unknown option $option" ;;
	esac
done
if [ -z "$name" ] || [ -z "$log" ] || [ -z "$trs" ] || [ $# -lt 3 ]; then
	fail "needs --test-name, --log-file and --trs-file, then: -- LULL [FLAG...] TEST"
fi
lull=$2
shift 2

json=$log.json
trap 'rm -f "$json"' EXIT
trap 'rm -f "$log" "$trs"; exit 130' HUP INT TERM
rm -f "$json"
status=0
"$lull" --show-all --no-progress-bar "$@" -o "$json" >"$log" 2>&1 || status=$?

strictness='' previous=''
for word; do
	case $previous$word in
	--inconclusive=* | --flaky=*) strictness="$strictness $previous$word" ;;
	esac
	case $word in
	--inconclusive | --flaky) previous=$word= ;;
	*) previous='' ;;
	esac
done

# The results are read back without the tests' own output, which could look like one.
# shellcheck disable=SC2086 # each flag is one word
{ [ ! -s "$json" ] || NO_COLOR=1 "$lull" merge $strictness "$json" 2>>"$log"; } |
	name=$name trs=$trs awk -v status="$status" -v color="$color" \
		-v expect_failure="$expect_failure" -v hard_errors="$hard_errors" '
	function report(result, text) {
		if (result == "ERROR" && hard_errors == "no")
			result = "FAIL"
		if (expect_failure == "yes")
			result = result == "PASS" ? "XPASS" : result == "FAIL" ? "XFAIL" : result
		seen[result] = 1
		print ":test-result: " result " " text >ENVIRON["trs"]
		if (color == "yes")
			result = "\033[" (result ~ /^(PASS|XFAIL)/ ? 32 : result == "SKIP" ? 34 : 31) \
				"m" result "\033[m"
		print result ": " text
	}
	BEGIN {
		count = split("PASS=PASS FLAKYPASS=PASS XFAIL=XFAIL XPASS=XPASS FAIL=FAIL " \
			"TIMEOUT=FAIL UNRESOLVED=ERROR UNSUPPORTED=SKIP INCONCLUSIVE=FAIL", words, /[ =]/)
		for (i = 1; i < count; i += 2)
			results[words[i] ":"] = words[i + 1]
	}
	/^[A-Z]+: .* \([0-9]+ of [0-9]+.*\)$/ && $1 in results {
		result = results[$1]
		if (/, counts as [a-z]+\)$/)
			result = $NF == "passed)" ? "PASS" : $NF == "skipped)" ? "SKIP" : "FAIL"
		code = substr($1, 1, length($1) - 1)
		sub(/^[A-Z]+: /, "")
		sub(/ \([0-9]+ of [0-9]+[^(]*\)$/, "")
		report(result, $0 (code == result ? "" : " (" tolower(code) ")"))
		reported = 1
		failed = failed || result ~ /^(FAIL|XPASS|ERROR)/
	}
	END {
		if (!reported || status > 1 || (status && !failed))
			report(status == 1 ? "FAIL" : "ERROR",
				ENVIRON["name"] " (lull exited with " status ")")
		count = split("ERROR FAIL XPASS PASS XFAIL SKIP", words)
		for (worst = 1; !(words[worst] in seen); worst++)
			continue
		quiet = words[worst] == "PASS" && !("SKIP" in seen) && !("XFAIL" in seen)
		print ":global-test-result: " words[worst] >ENVIRON["trs"]
		print ":recheck: " (worst <= 3 ? "yes" : "no") >ENVIRON["trs"]
		print ":copy-in-global-log: " (quiet ? "no" : "yes") >ENVIRON["trs"]
	}'
