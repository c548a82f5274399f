_tilefuzz() {
  local offers words=("${COMP_WORDS[@]:1:COMP_CWORD}")
  # Bash makes words of the = and the @ in --target=triton@3.6.0, and replaces only the last.
  local joined=() word glue= last=${COMP_WORDS[COMP_CWORD]}
  for word in "${words[@]}"; do
    if [[ ${#joined[@]} -gt 0 && ($glue || $word == [=@]) ]]; then joined[-1]+=$word; else joined+=("$word"); fi
    [[ $word == [=@] ]] && glue=1 || glue=
  done
  local kept=${joined[-1]%"${last#=}"}
  kept=${kept%@}
  mapfile -t offers < <("${COMP_WORDS[0]/#\~/$HOME}" complete "${joined[@]}" 2>/dev/null | cut -f1)
  COMPREPLY=()
  case ${offers[0]-} in
    :files) compopt -o default ;;
    :folders) compopt -o dirnames ;;
    *) COMPREPLY=("${offers[@]#"$kept"}") ;;
  esac
}
complete -F _tilefuzz tilefuzz
