bats_require_minimum_version 1.5.0

setup_file() { export SHARED=from-setup-file; }
setup() { cd "$BATS_TEST_TMPDIR"; }
teardown() { echo "tearing down $BATS_TEST_NUMBER"; }

is_even() { (($1 % 2 == 0)); }

@test "run captures status and lines" {
  run -3 bash -c 'echo one; echo two; exit 3'
  [ "${lines[1]}" = two ]
}

@test "stderr can be kept apart" {
  run --separate-stderr bash -c 'echo out; echo err >&2'
  [[ $output == out && $stderr == err ]]
}

@test "a failure names its line" {
  echo "shown because it fails"
  [ "$SHARED" = something-else ]
}

@test "a failure in a function has a stack" {
  is_even 4
  is_even 5
}

@test "a missing command fails" {
  no-such-command
}

@test "skipping" {
  skip "not today"
}

@test "descriptor 3 reaches the report" {
  echo "# a note" >&3
}
