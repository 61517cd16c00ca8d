# Substitutions and small tools, as in a release script.
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
for minor in $(seq 120); do
  tag=$(printf 'v1.%d.0' "$minor")
  echo "version = $tag" >"$stage/config"
  cp "$stage/config" "$stage/$(sed 's/.*= v//' "$stage/config" | tr . -).txt"
done
find "$stage" -name '*.txt' | xargs cat | sort -V | tail -n 1
