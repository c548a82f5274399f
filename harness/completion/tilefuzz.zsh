#compdef tilefuzz
_tilefuzz() {
  local -a offers
  offers=(${(f)"$(${~words[1]} complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  case $offers[1] in
    :files) compset -P '--*='; _files ;;
    :folders) compset -P '--*='; _files -/ ;;
    *) offers=("${(@)offers/$'\t'/:}"); _describe tilefuzz offers ;;
  esac
}
if [[ $funcstack[1] == _tilefuzz ]]; then _tilefuzz "$@"; else compdef _tilefuzz tilefuzz; fi
