#!/usr/bin/env bash
# Runs real programs under Bash and under bashy, and compares what they do.
#
#   conformance/bash/real-programs.sh PATH_TO_BASHY [CHECK...]
#
# Needs Debian's bats, shunit2, autoconf, automake, libtool, bash-completion,
# git, gzip, make and a C compiler. Set BASHY_USERLAND=on to use bashy's tools.
set -u

here=$(cd "$(dirname "$0")" && pwd)
bashy=$(realpath "${1:?usage: $0 PATH_TO_BASHY [CHECK...]}")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bash" "$work/bashy"
ln -s "$(command -v bash)" "$work/bash/bash"
ln -s "$bashy" "$work/bashy/bash"

# Each check runs in a fresh directory, where "bash" is the shell under test.

check_bats() {
  bash /usr/bin/bats --tap "$here/programs/suites/sample.bats"
}

check_shunit2() {
  bash "$here/programs/suites/shunit2.sh"
}

check_configure() {
  if [[ ! -d $work/project ]]; then
    cp -r "$here/programs/project" "$work/project"
    (cd "$work/project" && autoreconf --install >/dev/null 2>&1) || return
  fi
  CONFIG_SHELL=$work/bin/bash bash "$work/project/configure" || return
  cat config.h
  make >make.log 2>&1 || cat make.log
  ./greet
}

check_zdiff() {
  seq 1 10 | gzip >one.gz
  seq 2 11 | gzip >two.gz
  bash /usr/bin/zdiff one.gz two.gz
  echo "status $?"
  bash /usr/bin/zdiff --brief one.gz one.gz
}

check_completion() {
  git init -q -b trunk . && touch notes.txt
  bash "$here/programs/suites/completion.sh"
}

# The dump of either shell must load in the other and print the same again.
check_dump() {
  local load='. /usr/share/bash-completion/bash_completion; . /usr/share/bash-completion/completions/git'
  bash -c "$load; declare -f" >dump
  for other in bash bashy; do
    "$work/$other/bash" -O extglob -c '. ./dump; declare -f' >again
    "$work/bash/bash" -O extglob -c '. ./again; declare -f'
  done
}

# Every script under /usr that Bash accepts must be accepted.
check_syntax() {
  if [[ ! -f $work/scripts ]]; then
    {
      find /usr -type f \( -name '*.sh' -o -name '*.bash' -o -path '*/bash-completion/*' \)
      find /usr -type f -size -2048k -perm -u+x -exec awk \
        'FNR == 1 && /^#!.*[\/ ](ba)?sh( |$)/ { print FILENAME } { nextfile }' {} + 2>/dev/null
    } | sort -u >"$work/scripts"
  fi
  while IFS= read -r script; do
    # Bash 5.2 stops at some syntax errors inside [[ ]] with the status 0.
    if ! bash -O extglob -n "$script" 2>complaint || grep -q conditional complaint; then
      echo "refused $script"
    fi
  done <"$work/scripts"
  wc -l <"$work/scripts"
}

(($#)) || set -- bats shunit2 configure zdiff completion dump syntax
failed=0
for check; do
  for shell in bash bashy; do
    rm -rf "$work/run" "$work/bin"
    mkdir "$work/run"
    ln -s "$work/$shell" "$work/bin"
    (
      cd "$work/run" || exit
      HOME=$PWD PATH=$work/bin:$PATH "check_$check"
      echo "status $?"
    ) >"$work/$shell.out" 2>&1 </dev/null
  done
  if diff -u "$work/bash.out" "$work/bashy.out"; then
    echo "ok    $check ($(wc -l <"$work/bash.out") lines alike, ending in $(tail -n 1 "$work/bash.out"))"
  else
    echo "FAIL  $check"
    failed=1
  fi
done
exit "$failed"
