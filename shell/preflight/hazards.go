package preflight

import (
	"path"
	"slices"
	"strings"
)

// has says whether a call has one of the short options, alone or in a cluster.
func (c call) has(letters string) bool {
	return slices.ContainsFunc(c.words[1:], func(word string) bool {
		return strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.ContainsAny(word, letters)
	})
}

func (c call) says(words ...string) bool {
	return slices.ContainsFunc(c.words[1:], func(word string) bool { return slices.Contains(words, word) })
}

// unportable tells of what works on only some of Linux, macOS and Windows.
func (c call) unportable() string {
	name := c.words[0]
	if letters := map[string]string{"sed": "i", "grep": "P", "date": "d", "stat": "cf", "readlink": "f"}[name]; c.has(letters) {
		return name + " -" + letters[:1] + " differs between GNU's and macOS's; with BASHY_USERLAND=on, or in Bash#, bashy's own runs everywhere that it has the option"
	}
	switch name {
	case "apt", "apt-get", "dnf", "yum", "apk", "pacman", "systemctl", "xdg-open", "ldd", "free", "ip":
		return name + " is only on some Linux systems"
	case "brew", "pbcopy", "pbpaste", "launchctl", "osascript", "defaults":
		return name + " is only on macOS"
	}
	return ""
}

// dangerous tells of what can destroy more than was meant, or cannot be taken back.
func (c call) dangerous() string {
	switch name := path.Base(c.words[0]); {
	case name == "rm" && (c.has("rR") || c.says("--recursive")):
		return c.dangerousRemoval()
	case (name == "sh" || name == "bash") && (c.piped == "curl" || c.piped == "wget"):
		return "this runs a download without checking it; save it, and check its digest"
	case name == "chmod" && c.says("777", "0777", "a+rwx"):
		return "this lets every user write"
	case name == "git" && c.says("push") && (c.has("f") || c.says("--force")):
		return "a forced push drops others' commits; use --force-with-lease"
	case name == "git" && (c.says("reset") && c.says("--hard") || c.says("clean") && c.has("f")):
		return "this discards uncommitted work, also that of others in this checkout"
	case strings.HasPrefix(name, "mkfs"), name == "dd" && slices.ContainsFunc(c.words, isDeviceOutput):
		return "this overwrites a device"
	}
	return ""
}

func isDeviceOutput(word string) bool {
	return strings.HasPrefix(word, "of=/dev/") && word != "of=/dev/null"
}

func (c call) dangerousRemoval() string {
	for _, raw := range c.raw[1:] {
		target := strings.NewReplacer(`"`, "", "{", "", "}", "").Replace(raw)
		if slices.Contains([]string{"", "~", "$HOME", ".", ".."}, strings.TrimRight(target, "/*")) {
			return "this removes all of " + raw
		}
		if strings.HasPrefix(target, "$") && strings.Contains(target, "/") && !strings.Contains(target, ":?") {
			return "if the variable in " + raw + " is empty, this removes from the root; write ${NAME:?}"
		}
	}
	return ""
}
