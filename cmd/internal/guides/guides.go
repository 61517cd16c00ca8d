// Package guides embeds the one skill that bashy installs, with its companion
// guides. It imports nothing else of the project.
package guides

import (
	"embed"
	"io/fs"
)

// Name is the skill's name, and its folder's.
const Name = "bashy"

//go:embed bashy
var embedded embed.FS

// Skill is the skill's folder.
func Skill() fs.FS {
	folder, _ := fs.Sub(embedded, Name) // the name is a valid path
	return folder
}

// Companion returns the guide commands/NAME.md, followed by reference/NAME.md
// if there is one. It is "" if there is no such guide.
func Companion(name string) string {
	guide, err := fs.ReadFile(Skill(), "commands/"+name+".md")
	if err != nil {
		return ""
	}
	if reference, err := fs.ReadFile(Skill(), "reference/"+name+".md"); err == nil {
		return string(guide) + "\n" + string(reference)
	}
	return string(guide)
}
