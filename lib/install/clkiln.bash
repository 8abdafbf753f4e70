# Completion of clkiln for bash. Every word comes from the program's own help.

# The help of the command so far, with each flag on one line.
_clkiln_help() {
    ARGP_HELP_FMT=rmargin=2000 LC_ALL=C "$@" --help 2>/dev/null
}

_clkiln_names() {
    _clkiln_help "$@" | sed -n 's/^  \([a-z][a-z-]*\)  .*/\1/p'
}

_clkiln() {
    local program=$1 word=$2 flag=$3 words= command=("${COMP_WORDS[@]:1:1}") i
    [ "$command" != op ] || command+=("${COMP_WORDS[2]}")
    # In a chain, the flags are those of the step at the cursor.
    for ((i = 2; i < COMP_CWORD - 1; i++)); do
        [ "${COMP_WORDS[i]}" != --then ] || command=(op "${COMP_WORDS[i + 1]}")
        [ "${COMP_WORDS[i]}${COMP_WORDS[i + 1]}" != --then= ] || command=(op "${COMP_WORDS[i + 2]}")
    done
    [ "$word" != = ] || word=
    [ "$flag" != = ] || flag=${COMP_WORDS[COMP_CWORD - 2]}

    if [ "$COMP_CWORD" = 1 ]; then
        words="$(_clkiln_names "$program") --help --version"
    elif [[ $word == -* ]]; then
        words=$(_clkiln_help "$program" "${command[@]}" | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
        [ "$command" != tune ] || words+=' --then'
    elif [[ $COMP_CWORD$command == 2op || $flag == --op || $flag == --then || ($command == tune && $flag != --*) ]]; then
        words=$(_clkiln_names "$program" op)
    elif [ "$COMP_CWORD$command" = 2cache ]; then
        words=$(_clkiln_help "$program" cache | sed -n 's/^.*clkiln cache \[OPTION...\] \([a-z]*\).*/\1/p')
    elif [ "$flag" = --device ]; then
        words='gpu cpu'
    elif [[ $flag =~ ^--[a-z-]+$ ]]; then
        words=$(_clkiln_help "$program" "${command[@]}" |
            sed -n "/ $flag=NAME /{s/ (default.*//;s/ (such as.*//;s/.*=NAME *//;s/.*: //;s/,\| or / /g;p}")
    fi
    # With no word of ours, the shell offers files.
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _clkiln clkiln
