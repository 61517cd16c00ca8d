oneTimeSetUp() { file=$SHUNIT_TMPDIR/file; }
setUp() { echo content >"$file"; }

testEquals() { assertEquals content "$(cat "$file")"; }
testCondition() { assertTrue "[ -s '$file' ]"; }
testFails() { assertEquals "on purpose" 1 2; }
testLineNumber() { ${_ASSERT_NULL_} '"has a line"' '"text"'; }

testSkips() {
  startSkipping
  assertFalse true
}

. /usr/bin/shunit2
