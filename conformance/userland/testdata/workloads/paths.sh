# Functions, patterns and associative arrays: sorting names by kind.
declare -A kinds
classify() {
  local base=${1##*/}
  case $base in *_test.go) kind=test ;; *.*) kind=${base##*.} ;; *) kind=other ;; esac
}
for i in {1..6000}; do
  for name in "src/p$i/a.go" "src/p$i/a_test.go" "doc/$i.md" "bin/t$i"; do
    classify "$name"
    kinds[$kind]=$((${kinds[$kind]:-0} + ${#name}))
  done
done
echo "${kinds[go]} ${kinds[test]} ${kinds[md]} ${kinds[other]}"
