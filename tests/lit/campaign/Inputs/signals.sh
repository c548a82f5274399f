# Disturbs campaigns with signals, and says what became of them.
set -u
fuzz=(tilefuzz fuzz --seed 1 --unguided --jobs 2 --executor sim)

children() { grep -ls "^PPid:\s*$1\$" /proc/[0-9]*/status | cut -d/ -f3; }
alive() { grep -qs '^State:\s*[^Z[:space:]]' "/proc/$1/status"; }

# Starts a campaign, waits until it compiles, and sets the ids of its processes.
start() {
  "${fuzz[@]}" "$@" &
  campaign=$!
  compilers=
  while [[ -z $compilers ]] && alive $campaign; do
    workers=$(children $campaign)
    compilers=$(for worker in $workers; do children "$worker"; done)
  done
}

# The totals that depend on every program of a night.
census() { sed -n '/"forms"/,/}/p; /"verdicts"/,/}/p; /programs"/p'; }

start --out out --count 1000000
kill -STOP $campaign
echo "== a second process"
"${fuzz[@]}" --out out
echo "status $?"

echo "== interrupted"
kill -INT $campaign
kill -CONT $campaign
wait $campaign
echo "status $?"

echo "== killed"
start --out out --count 1000000
sleep 0.7
kill -KILL $campaign
wait $campaign
for process in $workers $compilers; do
  while alive "$process"; do sleep 0.05; done
done
echo "no process is left"

echo "== resumed"
start --out out --count 1000000 --json >stopped.json
kill -TERM $campaign
wait $campaign
count=$(($(sed -n 's/.*"programs": \([0-9]*\).*/\1/p' stopped.json) + 40))
"${fuzz[@]}" --out out --count $count --json | census >resumed
"${fuzz[@]}" --out undisturbed --count $count --json | census >expected
[[ -s expected ]] && diff expected resumed && echo "the same programs as an undisturbed night"

echo "== the compiler crashes"
start --out crash --count 100
kill -SEGV "${compilers%%$'\n'*}"
wait $campaign
echo "status $?"
