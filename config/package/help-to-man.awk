# Turns the --help of `command` (empty for lull itself) into sections of a man page.

function roff(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	return "\\&" text
}

NR == 1 {
	print command ? ".SH LULL " toupper(command) : ".SH SYNOPSIS"
	print ".nf"
	in_usage = 1
}

in_usage && /^$/ {
	print ".fi"
	print command ? ".PP" : ".SH DESCRIPTION"
	in_usage = 0
	next
}

/^$/ {
	after_blank = 1
	next
}

# A flag. Its help follows after two or more blanks, or on the next lines.
/^  -/ {
	split(substr($0, 3), parts, /  +/)
	print ".TP\n\\fB" roff(parts[1]) "\\fR"
	$0 = substr($0, 3 + length(parts[1]))
	after_blank = 0
}

after_blank && /^[^ ].*:$/ {
	print ".SS " roff(substr($0, 1, length($0) - 1))
	after_blank = 0
	next
}

{
	if (after_blank)
		print ".PP"
	after_blank = 0
	sub(/^(usage:)? +/, "")
	if ($0 != "")
		print roff($0)
}
