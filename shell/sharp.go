package shell

import "github.com/bashy/bashy/shell/internal/source"

// SkillOf returns the SKILL.md that a Bash# script holds in a ~~~skill block, or "".
func SkillOf(script string) string { return source.SkillBlock(script) }
