# kills.sh KILLS MILLISECONDS OPTION... kills a campaign in the folder "killed" so often, each time
# at a random moment within that time, and then lets it end. It stops early if the night does.
set -u
kills=$1 longest=$2
shift 2
for ((killed = 0; killed < kills; ++killed)); do
  tilefuzz fuzz --out killed "$@" >/dev/null 2>&1 &
  sleep "$((RANDOM % longest))e-3"
  kill -KILL $! 2>/dev/null
  wait $! 2>/dev/null
  finished=$(python3 -c 'import sqlite3
print(*sqlite3.connect("killed/store.sqlite").execute("SELECT finished FROM nights").fetchone())' \
    2>/dev/null)
  [[ $finished != 1 ]] || break
done
echo "killed $killed times"
[[ $finished == 1 ]] || tilefuzz fuzz --out killed "$@" >/dev/null
exit 0
