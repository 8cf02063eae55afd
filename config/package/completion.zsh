#compdef lull
# Zsh completion for lull. It asks `lull --help`, so it knows the flags of the lull being typed.

local program=${~words[1]} help line name value text action operands='*:file:_files'
local -a subcommands specs parts match mbegin mend

help=$($program --help 2>/dev/null) || return
subcommands=(${(f)"$(sed -nE 's/^(usage:)? +lull ([a-z]+).*/\2/p' <<<$help)"})
if ((CURRENT > 2 && ${subcommands[(Ie)$words[2]]})); then
	help=$($program $words[2] --help)
	shift words
	((CURRENT--))
elif ((CURRENT == 2)); then
	specs=("1: : _alternative 'commands:command:($subcommands)' files:file:_files")
fi

# With its wrapped lines joined, a flag reads "  -j, --workers N  what it does".
help=${help//(#b)$'\n'   ( #)/  }
for line in ${(M)${(f)help}:#  -*}; do
	line=${line#  }
	parts=(${=${line%%  *}//, / })
	text=${${${line#*  }## #}//  / }
	text=${text//(#b)([][:\\])/\\$match[1]}
	value=${(j: :)${parts:#-*}}
	case $value in
	'') action= ;;
	*\|*) action=":value:(${value//\|/ })" ;;
	*) action=":${value//:/\\:}:_files" ;;
	esac
	for name in ${(M)parts:#-*}; do
		[[ -n $value ]] && { [[ $name == --* ]] && name+== || name+=+ }
		specs+=("*${name}[$text]$action")
	done
done
_arguments -s -S $specs $operands
