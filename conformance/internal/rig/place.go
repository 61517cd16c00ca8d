package rig

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// T is what a Place needs of a test, a benchmark or a property.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Place is a folder and an environment to run programs in.
type Place struct {
	T   T
	Dir string
	Env []string
}

// NewMachine is a place with a home of its own, under the empty folder root.
func NewMachine(t T, root string) Place {
	p := Place{T: t, Dir: root, Env: Env(filepath.Join(root, "home"))}
	p.WriteFile("home/.keep", "")
	return p
}

// In moves to a folder, given whole or from here.
func (p Place) In(dir string) Place {
	p.Dir = p.Path(dir)
	return p
}

// With adds variables, each as NAME=value.
func (p Place) With(env ...string) Place {
	p.Env = append(p.Env[:len(p.Env):len(p.Env)], env...)
	return p
}

// Path makes a name absolute.
func (p Place) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

// WriteFile makes a file and its folders.
func (p Place) WriteFile(name, content string) {
	p.T.Helper()
	err := os.MkdirAll(filepath.Dir(p.Path(name)), 0o777)
	if err == nil {
		err = os.WriteFile(p.Path(name), []byte(content), 0o666)
	}
	if err != nil {
		p.T.Fatalf("%v", err)
	}
}

// Command prepares a program. The name bashy is the binary under test.
func (p Place) Command(name string, args ...string) *exec.Cmd {
	if name == "bashy" {
		name = Binary()
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return cmd
}

// Outcome is how a program ended. Its output has no last newline.
type Outcome struct {
	Status         int
	Stdout, Stderr string
}

// Try runs a program that may fail. It is safe in any goroutine.
func (p Place) Try(name string, args ...string) Outcome { return Finish(p.Command(name, args...)) }

// Finish runs a prepared program to its end.
func Finish(cmd *exec.Cmd) Outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Outcome{Status: -1, Stderr: err.Error()}
	}
	return Outcome{cmd.ProcessState.ExitCode(), strings.TrimSuffix(stdout.String(), "\n"), stderr.String()}
}

// Must runs a program that has to succeed, and returns its output.
func (p Place) Must(name string, args ...string) string {
	p.T.Helper()
	outcome := p.Try(name, args...)
	if outcome.Status != 0 {
		SkipIfGitWasMissed(p.T, outcome.Stdout+outcome.Stderr)
		p.T.Fatalf("%s %q ended with %d:\n%s\n%s", name, args, outcome.Status, outcome.Stdout, outcome.Stderr)
	}
	return outcome.Stdout
}

// Bashy is Must for the binary under test.
func (p Place) Bashy(args ...string) string {
	p.T.Helper()
	return p.Must("bashy", args...)
}

// Git is Must for git, with an identity for that one command.
func (p Place) Git(args ...string) string {
	p.T.Helper()
	NeedGit(p.T)
	return p.Must("git", append([]string{"-c", "user.name=Tester", "-c", "user.email=tester@example.invalid"}, args...)...)
}

// JSON runs a verb with --json and decodes its document.
func JSON[D any](p Place, args ...string) (document D) {
	p.T.Helper()
	if err := json.Unmarshal([]byte(p.Bashy(append(args, "--json")...)), &document); err != nil {
		p.T.Fatalf("bashy %q: %v", args, err)
	}
	return document
}

// NewProject makes a repository whose main has one commit of what is in dir,
// and a README.
func (p Place) NewProject(dir string) Place {
	p.T.Helper()
	project := p.In(dir)
	project.WriteFile("README.md", "A project.\n")
	if lacksGit() { // this is enough for it to have a ring
		project.WriteFile(".git/HEAD", "ref: refs/heads/main\n")
		return project
	}
	project.Git("init", "--quiet", "--initial-branch=main")
	project.Git("add", "--all")
	project.Git("-c", "gc.auto=0", "commit", "--quiet", "--message=Start")
	return project
}

// NewRemote makes a bare repository with the history of a new project, and returns its path.
func (p Place) NewRemote(dir string) string {
	p.T.Helper()
	p.Git("clone", "--quiet", "--bare", p.NewProject(dir+".seed").Dir, dir)
	return p.Path(dir)
}

// Clone clones a repository into dir.
func (p Place) Clone(remote, dir string) Place {
	p.T.Helper()
	p.Git("clone", "--quiet", remote, dir)
	return p.In(dir)
}
