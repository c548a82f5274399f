#!/bin/sh
# An nvcc that builds the empty kernel, and fails on any other with the words in $SAYS.
if grep -q 'void empty'; then
  echo '// Cuda compilation tools, release 13.0, V13.0.88'
else
  echo "$SAYS" >&2
  exit 1
fi
