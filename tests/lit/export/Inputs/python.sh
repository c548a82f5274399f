#!/bin/sh
# Runs the Python of an installed release: python.sh NAME@VERSION ARGUMENT…
cache=${TILEFUZZ_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tilefuzz}
release=$1
shift
TVM_FFI_DISABLE_TORCH_C_DLPACK=1 exec "$cache/environments/$release/bin/python" "$@"
