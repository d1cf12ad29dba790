# shellcheck shell=bash
# Completion for weir. It reads the flags from `weir COMMAND --help`.

# Prints a line for each name of each flag: the name, and what value it takes, if any.
_weir_flags() {
  "$1" "$2" --help 2>/dev/null | awk '/^ +-/ {
    sub(/^ +/, ""); gsub(/, +-/, ",-"); sub(/  .*/, "")
    for (i = split($1, names, ","); i > 0; i--) print names[i], $2
  }'
}

_weir_offer() { mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur"); }

_weir() {
  # shellcheck disable=SC2034 # bash-completion sets them all.
  local cur prev words cword split
  _init_completion -s || return

  if ((cword == 1)); then
    _weir_offer 'run http status --help --version'
    return
  fi

  local at
  for ((at = 2; at < COMP_CWORD; at++)); do
    if [[ ${COMP_WORDS[1]} == run && ${COMP_WORDS[at]} == -- ]]; then
      _command_offset $((at + 1))
      return
    fi
  done

  local name value names='' wanted=''
  while read -r name value; do
    names+=" $name"
    [[ $name != "$prev" ]] || wanted=$value
  done < <(_weir_flags "${1/#\~\//$HOME/}" "${words[1]}")

  if [[ $wanted == FILE* ]]; then
    _filedir
  elif [[ $wanted == [[:lower:]]*'|'* ]]; then
    _weir_offer "${wanted//|/ }"
  elif [[ -n $wanted ]]; then
    return
  elif [[ $cur == -* ]]; then
    _weir_offer "$names"
  elif [[ ${words[1]} == status ]]; then
    _filedir
  fi
}

complete -F _weir weir
