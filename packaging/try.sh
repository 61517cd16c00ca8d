#!/usr/bin/env bash
# Builds a release for this machine, and runs the tour from each way of
# installing bashy, outside the checkout and in an empty home.
#
#   packaging/try.sh [RELEASE]
#
# RELEASE is a folder that holds a release of HEAD already. As root, and if
# bashy's Debian package is not installed, that is installed and removed again.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
release=$(realpath "${1:-$scratch/release}")
cd "$(dirname "$0")/.."
checkout=$PWD commit=$(git rev-parse HEAD)
(($#)) || go run ./packaging "$release" "$(go env GOOS)/$(go env GOARCH)"

# as NAME COMMAND...: run it as a user who has only the home of that name.
as() {
  local home=$scratch/$1
  shift
  mkdir -p "$home"
  (cd "$home" && env -i HOME="$home" PATH="$home/.local/bin:/usr/bin:/bin" "$@")
}

# tour NAME EXAMPLES: that user's bashy knows its commit, has the defaults and tree-sitter, and runs the tour.
tour() {
  as "$1" bashy version | grep -F "$commit"
  as "$1" bashy standup
  as "$1" bashy ast symbols "$2/tour.sh" | grep -w chapter
  as "$1" bashy "$2/tour.sh" >"$scratch/log" 2>&1 || { cat "$scratch/log"; return 1; }
  tail -n 1 "$scratch/log"
}

echo "== the archive"
as archive sh "$release/install.sh"
tour archive .local/share/bashy/examples

echo "== a git URL"
git clone --quiet "file://$checkout" "$scratch/clone"
git -C "$scratch/clone" checkout --quiet "$commit"
GOBIN=$scratch/gobin go -C "$scratch/clone" install -buildvcs=true ./cmd/bashy
as source "$scratch/gobin/bashy" self install --from "file://$checkout"
tour source .bashy/src/bashy/examples

if ((EUID != 0)) || ! command -v dpkg >/dev/null || dpkg --status bashy >/dev/null 2>&1; then
  echo "== the Debian package is not tried: that needs root, dpkg, and no bashy installed"
  exit
fi
echo "== the Debian package"
trap 'dpkg --purge bashy; rm -rf "$scratch"' EXIT
dpkg --install "$release"/bashy_*_"$(dpkg --print-architecture)".deb
as debian bashy self install
test ! -e "$scratch/debian/.local/bin/bashy"
tour debian /usr/share/bashy/examples
