package interp

import (
	"strings"

	"github.com/bashy/bashy/shell/internal/source"
)

const sharpSuffix = ".bsh"

// sharp says whether the code now running is Bash#. A function from a sourced
// .bsh file is, wherever it is called from.
func (sh *Shell) sharp() bool {
	invoked := &sh.world.invoked
	return invoked.Sharp || !invoked.Plain && sh.Frame != nil && strings.HasSuffix(sh.Frame.Source, sharpSuffix)
}

func (c *commandLine) chooseSharp() {
	if c.sh.world.invoked.Plain {
		c.refuseOption(c.args[0])
	}
	c.sh.world.invoked.Sharp = true
}

// enterScript is openScript, except that a Bash# script which holds its own
// SKILL.md answers --help with it.
func (sh *Shell) enterScript(name string) string {
	text := sh.openScript(name)
	sh.world.invoked.Sharp = sh.sharp()
	if sh.sharp() && len(sh.Params) > 0 && sh.Params[0] == "--help" {
		if skill := source.SkillBlock(text); skill != "" {
			sh.exit(sh.printf("%s", skill))
		}
	}
	return text
}

// bareVerb finds a verb that Bash# lets stand without the word bashy. It is
// asked only once PATH has failed, so that sync never comes to mean a push.
func (sh *Shell) bareVerb(name string) Program {
	if sh.world.Verb == nil || !sh.sharp() {
		return nil
	}
	return sh.world.Verb(name, sh.Typed)
}
