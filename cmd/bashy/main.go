// Bashy is a git-backed workspace manager and a Bash 5.3 drop-in, for coding
// agents and the people who run them.
package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/bashy/bashy/cmd/internal/verbs"
	"github.com/bashy/bashy/shell"
)

func main() {
	program := verbs.Program()
	if !calledAsBash() && program.Claims(os.Args[1:]) {
		os.Exit(program.Main())
	}
	os.Exit(shell.Main(program.ProcessHost()))
}

// calledAsBash says that the program must be Bash and nothing more. A login
// shell's name starts with a hyphen.
func calledAsBash() bool {
	name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(os.Args[0]), "-"), ".exe")
	return name == "bash" || name == "sh" || name == "rbash"
}
