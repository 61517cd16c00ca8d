// Package windows tries what only the Windows build does, and runs Bash's
// recorded cases there. On Windows, go test runs it; on Linux, the script
// beside it does, under Wine.
package windows
