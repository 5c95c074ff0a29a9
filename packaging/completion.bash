# shellcheck shell=bash
# Completes the commands, options and values that --help lists, and otherwise file names.

# _lockstep_options COMMAND...: each option on a line, with what follows it, as in "--check a|b".
_lockstep_options() {
  "$@" --help 2>/dev/null | sed -n 's/^  \(-[[:alpha:]-]\)/\1/p' | sed 's/  .*//; s/, -/\n-/g'
}

# _lockstep_values OPTION COMMAND...: its choices. Words in capitals, such as N|NAME, are not.
_lockstep_values() {
  _lockstep_options "${@:2}" | sed -n "s/^$1[ =]\(.*|.*\)/\1/p" | tr '|' '\n' |
    grep -v '^[A-Z]*\(=.*\)\?$'
}

_lockstep() {
  local program=$1 word=$2 option=$3 choices='' command=("$1")
  # bash takes --name=value as three words.
  [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
  [[ ${program##*/} != lockstep ]] || command+=("${COMP_WORDS[1]}")

  if [[ ${program##*/} == lockstep ]] && ((COMP_CWORD == 1)); then
    choices=$("$program" --help 2>/dev/null | sed -n '/^commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    [[ $word != -* ]] || choices='--help --version'
  elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* && $option != -- ]]; then
    : # the arguments of the program that exec runs
  elif [[ $option == -- || $option == --translator ]]; then
    [[ $word == */* ]] || choices=$(compgen -c -- "$word")
  elif [[ $word == -* ]]; then
    choices=$(_lockstep_options "${command[@]}" | sed 's/[[ =].*//')
  elif [[ $option =~ ^--[a-z-]+$ ]]; then
    choices=$(_lockstep_values "$option" "${command[@]}")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _lockstep lockstep lockstep-spirv lockstep-llc
