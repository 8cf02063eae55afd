# Bash completion for lull. It asks `lull --help`, so it knows the flags of the lull being typed.
# shellcheck shell=bash

_lull() {
	local program=${1/#\~/$HOME} word=$2 flag=$3 commands help choices
	help=$("$program" --help 2>/dev/null) || return
	commands=$(sed -nE 's/^(usage:)? +lull ([a-z]+).*/\2/p' <<<"$help")
	if ((COMP_CWORD > 1)) && grep -qxFe "${COMP_WORDS[1]}" <<<"$commands"; then
		help=$("$program" "${COMP_WORDS[1]}" --help)
	fi
	# Each flag's line becomes " -j --workers N ".
	help=$(sed -nE '/^  -/{s/^ //; s/  .*//; s/, / /g; s/$/ /; p}' <<<"$help")

	# Bash makes a word of its own of the = in --flag=value.
	[[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $word == = ]] && word=
	if [[ $word == -* ]]; then
		choices=$(grep -oE ' -[^ ]+' <<<"$help")
	elif [[ $flag == -* ]]; then
		choices=$(grep -Fe " $flag " <<<"$help" | grep -oE '[a-z-]+(\|[a-z-]+)+' | tr '|' ' ')
	elif ((COMP_CWORD == 1)) && [[ $word && ! $(compgen -f -- "$word") ]]; then
		choices=$commands
	fi
	# With no reply, bash completes file names.
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _lull lull
