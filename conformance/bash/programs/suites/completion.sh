# Calls completion functions the way that a press of Tab does.
. /usr/share/bash-completion/bash_completion
. /usr/share/bash-completion/completions/git

offer() {
  COMP_LINE=$1 COMP_POINT=${#1} COMPREPLY=()
  read -ra COMP_WORDS <<<"$1"
  [[ $1 == *' ' ]] && COMP_WORDS+=('')
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  local command=${COMP_WORDS[0]} specification
  complete -p "$command" >/dev/null 2>&1 || __load_completion "$command"
  specification=$(complete -p "$command")
  [[ $specification =~ -F\ ([^ ]+) ]]
  "${BASH_REMATCH[1]}" "$command" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" 2>/dev/null
  echo "$1:"
  printf '  %s\n' "${COMPREPLY[@]}" | sort
}

offer 'git che'
offer 'git commit --am'
offer 'git add '
offer 'git config core.auto'
offer 'git log --pre'
offer 'tar --ext'
offer 'kill -s US'
offer 'ls --col'
offer 'cat no'
