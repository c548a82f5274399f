# same.sh FILE COMMENT COMMAND… passes if the command, with a file as its last argument, prints the
# same and exits alike for FILE and for each way of saving it.
set -e
file=$1
python3 "$(dirname "$0")/resave.py" "$file" "$2"
shift 2
outcome() {
  "$@" > output 2>&1 && status=0 || status=$?
  head -n 1 output
  echo "status $status"
}
outcome "$@" "$file" | tee expected
for saved in "saved as"/*."${file##*.}"; do
  outcome "$@" "$saved" | diff expected - || { echo "with $saved" >&2; exit 1; }
done
