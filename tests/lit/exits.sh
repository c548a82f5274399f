# exits.sh STATUS COMMAND...: runs the command, and fails unless it exits with that status.
expected=$1
shift
"$@"
status=$?
[ "$status" -eq "$expected" ] || { echo "exit status $status, not $expected" >&2; exit 1; }
