#!/bin/sh
# Installs a release of bashy for this user, if its archive matches SHA256SUMS.
#
#   sh install.sh [FOLDER | URL] [flags of "bashy self install"]
#
# The release is by default the folder that this script is in.
set -eu

fail() {
  printf 'install.sh: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

platform() {
  case $(uname -s) in
    Linux) system=linux ;;
    Darwin) system=darwin ;;
    *) fail 'this script is for Linux and macOS; on Windows, unzip the archive and run "bin\bashy self install"' ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) echo "$system-amd64" ;;
    aarch64 | arm64) echo "$system-arm64" ;;
    *) fail "there is no release for $(uname -m); build bashy from its source" ;;
  esac
}

# fetch NAME FILE: copy one of the release's files.
fetch() {
  case $release in
    http://* | https://*)
      if has curl; then
        curl --fail --silent --show-error --location --output "$2" "$release/$1"
      else
        wget -q -O "$2" "$release/$1"
      fi
      ;;
    *) cp "${release#file://}/$1" "$2" ;;
  esac || fail "cannot get $release/$1; give the folder or the URL that holds the release"
}

checksum() {
  if has sha256sum; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

# All is done in a function, so that half of a download does nothing.
main() {
  case ${1:--} in
    -*) release=$(dirname -- "$0") ;;
    *) release=${1%/} && shift ;;
  esac
  platform=$(platform)
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  trap 'exit 1' HUP INT TERM

  fetch SHA256SUMS "$scratch/sums"
  tr -d '\r' <"$scratch/sums" | grep " bashy-[^/ ]*-$platform\\.tar\\.gz\$" >"$scratch/line" ||
    fail "$release/SHA256SUMS lists no archive for $platform; build bashy from its source"
  read -r listed archive <"$scratch/line"
  fetch "$archive" "$scratch/archive"
  found=$(checksum "$scratch/archive")
  [ "$found" = "$listed" ] ||
    fail "$archive does not match its checksum, so nothing was installed; get it again (listed: $listed, found: $found)"

  tar -xzf "$scratch/archive" -C "$scratch"
  "$scratch/${archive%.tar.gz}/bin/bashy" self install "$@"
}

main "$@"
