# shellcheck shell=bash
# Completes commands and options from what --help lists, and anything else as a file name.
_troupe() {
  local typed=${COMP_WORDS[COMP_CWORD]} words=
  if ((COMP_CWORD == 1)); then
    words=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')
  elif [[ $typed == -* ]]; then
    words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}
complete -o default -F _troupe troupe
