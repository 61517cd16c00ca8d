package harnesses

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bashy/bashy/conformance/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// harness is how to aim one CLI at the scripted model. In its texts, {url} is
// the model's, {file} a file to write, {command} a command to run, and {title} a todo's.
type harness struct {
	name         string
	env          []string
	files        map[string]string // in its home
	model        string
	write, shell toolCall
	shellLine    string // starts it with leave to run commands
}

var harnesses = []harness{{
	name:      "claude",
	env:       []string{"ANTHROPIC_BASE_URL={url}", "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
	model:     "sonnet",
	write:     toolCall{"Write", `{"file_path":{file},"content":"work"}`},
	shell:     toolCall{"Bash", `{"command":{command}}`},
	shellLine: "claude --allowedTools=Bash -p go",
}, {
	name: "codex",
	files: map[string]string{".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
`},
	model:     "scripted",
	write:     toolCall{"exec_command", `{"cmd":"printf work > work.txt"}`},
	shell:     toolCall{"mcp__bashy.todo_add", `{"title":{title}}`}, // it keeps the login shell, so it is given the MCP server
	shellLine: "codex exec --model scripted --sandbox=workspace-write go",
}, {
	name:      "gemini",
	env:       []string{"GOOGLE_GEMINI_BASE_URL={url}", "GEMINI_API_KEY=none"},
	files:     map[string]string{".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`},
	model:     "gemini-2.5-flash",
	write:     toolCall{"write_file", `{"file_path":{file},"content":"work"}`},
	shell:     toolCall{"run_shell_command", `{"command":{command}}`},
	shellLine: "gemini --model gemini-2.5-flash --skip-trust --approval-mode yolo -p go",
}, {
	name:      "opencode",
	env:       []string{"ANTHROPIC_API_KEY=none", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true"},
	files:     map[string]string{".config/opencode/opencode.json": `{"provider":{"anthropic":{"options":{"baseURL":"{url}/v1"},"models":{"scripted":{}}}}}`},
	model:     "anthropic/scripted",
	write:     toolCall{"write", `{"filePath":{file},"content":"work"}`},
	shell:     toolCall{"bash", `{"command":{command},"description":"report"}`},
	shellLine: "opencode run --model anthropic/scripted go",
}, {
	name:      "copilot",
	env:       []string{"COPILOT_PROVIDER_BASE_URL={url}", "COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_API_KEY=none", "COPILOT_OFFLINE=true"},
	model:     "claude-sonnet-4",
	write:     toolCall{"create", `{"path":{file},"file_text":"work"}`},
	shell:     toolCall{"bash", `{"command":{command},"description":"report"}`},
	shellLine: "copilot --model claude-sonnet-4 --allow-tool=shell --allow-tool=write -p go",
}}

func forEachHarness(t *testing.T, test func(*testing.T, harness, rig.Place)) {
	programs := os.Getenv("BASHY_HARNESSES")
	if programs == "" {
		t.Skip("conformance/harnesses/run installs the agent CLIs and runs this")
	}
	for _, h := range harnesses {
		t.Run(h.name, func(t *testing.T) {
			path := strings.Join([]string{filepath.Dir(rig.Binary()), programs, os.Getenv("PATH")}, string(os.PathListSeparator))
			test(t, h, rig.NewMachine(t, t.TempDir()).NewProject("app").With("PATH="+path))
		})
	}
}

// aimedAt is the place in which the CLI talks to the model at url.
func (h harness) aimedAt(app rig.Place, url string) rig.Place {
	for name, content := range h.files {
		app.WriteFile(filepath.Join("../home", name), strings.ReplaceAll(content, "{url}", url))
	}
	for _, variable := range h.env {
		app = app.With(strings.ReplaceAll(variable, "{url}", url))
	}
	return app
}

func (c toolCall) with(word, value string) toolCall {
	return toolCall{c.name, strings.ReplaceAll(c.arguments, word, quote(value))}
}

func TestTheShippedLaunchLineLandsAnEdit(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h harness, app rig.Place) {
		id := app.Bashy("weave", "add", "Write a file")
		app = h.aimedAt(app, startModel(t, func() toolCall {
			workspace := app.Try("bashy", "weave", "path", id).Stdout
			return h.write.with("{file}", filepath.Join(strings.TrimSpace(workspace), "work.txt"))
		}))
		app.Bashy("model", "add", "scripted", "--set", "model="+h.model)
		app.Bashy("agent", "set", h.name, "--set", "model=scripted")
		if run := app.Try("bashy", "weave", "run", "--agent", h.name, "--timeout", "2m"); run.Status != 0 {
			t.Fatalf("%s\n%s", run.Stderr, app.Bashy("weave", "log", id))
		}
		if landed := app.Git("diff", "--name-only", "HEAD~"); landed != "work.txt" {
			t.Errorf("what landed is %q", landed)
		}
	})
}

func TestAForcedHarnessReachesBashyUnderItsOwnName(t *testing.T) {
	forEachHarness(t, func(t *testing.T, h harness, app rig.Place) {
		title := app.Bashy("-c", `echo "$BASH_VERSION"`) // which no other shell here has
		app = h.aimedAt(app, startModel(t, func() toolCall {
			return h.shell.with("{command}", `bashy todo add "$BASH_VERSION"`).with("{title}", title)
		}))
		app.WriteFile("../home/.bashrc", "alias ll='ls -l'\ngreet() { echo hello; }\n")
		app.Bashy("force-agent-shell", h.name)
		run := app.With("SHELL=/bin/bash").Try("timeout", "120", "bash", "-c", ". ~/.bashrc; "+h.shellLine)
		if log := app.Bashy("ring", "log"); !strings.Contains(log, title) || !strings.Contains(log, h.name) {
			t.Errorf("the ring has %q after:\n%s%s", log, run.Stdout, run.Stderr)
		}
	})
}
