#!/bin/sh
# A ptxas that drops each negation, except at the level 0.
ptxas=$(command -v ptxas || echo "${CUDA_HOME:-/usr/local/cuda}/bin/ptxas")
case " $* " in *" -O0 "* | *" --version "*) exec "$ptxas" "$@" ;; esac
edited=$(mktemp)
sed 's/neg\.s32/mov.b32/' >"$edited"
"$ptxas" "$@" <"$edited"
status=$?
rm "$edited"
exit $status
