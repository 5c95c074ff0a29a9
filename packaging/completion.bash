# shellcheck shell=bash
# Completes the commands and options that --help lists, and otherwise file names.
_lockstep() {
  local program=$1 word=$2 choices
  local commands='/^commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
  local options='s/^ \+\(-[[:alpha:]], \)\?\(--\?[[:alpha:]][[:alnum:]-]*\).*/\2/p'
  if [[ ${program##*/} == lockstep-spirv ]]; then
    [[ $word != -* ]] || choices=$("$program" --help 2>/dev/null | sed -n "$options")
  elif ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help 2>/dev/null | sed -n "$commands")"
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n "$options")
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}
complete -o default -F _lockstep lockstep lockstep-spirv
