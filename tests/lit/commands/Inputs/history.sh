#!/bin/sh
# Makes the repository `compiler`, whose build is a tilefuzz with the faults that a submodule lists.
# Commit 3 does not build, 5 brings a bug, and 8 fixes it.
set -eu
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid

git init -q settings
: >settings/faults
git -C settings add faults
git -C settings commit -qm start

git init -q compiler
cd compiler
git -c protocol.file.allow=always submodule -q add ../settings settings
cat >make.sh <<'MAKE'
set -e
echo built >>"$BUILDS"
test ! -e broken
mkdir -p out
printf '#!/bin/sh\nexec tilefuzz "$@" %s\n' "$(cat settings/faults)" >out/tilefuzz
chmod +x out/tilefuzz
MAKE
for number in 1 2 3 4 5 6 7 8 9; do
  case $number in
    3) touch broken ;;
    4) rm broken ;;
    5) echo --fault eager-ternary >settings/faults ;;
    8) : >settings/faults ;;
  esac
  git -C settings commit -qam "settings $number" --allow-empty
  git add -A
  git commit -qm "change $number"
  git tag "v$number"
done
echo unsaved >>make.sh
