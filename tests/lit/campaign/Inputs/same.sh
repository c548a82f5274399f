# same.sh FOLDER FOLDER says whether two campaigns have the same programs and findings.
set -eu
digest() { python3 "$(dirname "$0")/digest.py" "$1"; }
first=$(digest "$1")
second=$(digest "$2")
diff <(echo "$first") <(echo "$second")
echo "$2 is the same as $1, with $(ls "$1/findings" | wc -l) findings"
