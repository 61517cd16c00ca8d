package surface

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/bashy/bashy/cmd/internal/atlas"
	"github.com/bashy/bashy/cmd/internal/frame"
)

const everyVerb = "every verb"

// addCommon states once what all verbs share, the error document included.
func (f *Facts) addCommon() {
	for _, flag := range frame.CommonFlags() {
		f.addParameter(everyVerb, "flag --"+flag.Name, flag)
	}
	for _, field := range Fields(reflect.TypeFor[frame.Envelope]()) {
		f.add(everyVerb, "json %s %s", field.Path, field.Type)
	}
	f.add("no verb", "schema %s", frame.Schema(""))
}

func (f *Facts) addVerb(verb frame.Verb) {
	subject := "bashy " + verb.Name
	for i, parameter := range verb.Describe().Parameters {
		if parameter.Positional {
			// MCP passes it by its name.
			f.addParameter(subject, fmt.Sprintf("argument %d (%s)", i+1, parameter.Name), parameter)
		} else if !frame.IsCommon(parameter) {
			f.addParameter(subject, "flag --"+parameter.Name, parameter)
		}
	}
	f.add(subject, "schema %s", frame.Schema(verb.Name))
	for _, field := range Fields(verb.Action.Result) {
		f.add(subject, "json %s %s", field.Path, field.Type)
	}
	if reflect.PointerTo(verb.Action.Result).Implements(reflect.TypeFor[frame.Exiter]()) {
		f.add(subject, "exits with the status of what it ran")
	}
}

func (f *Facts) addParameter(subject, name string, parameter atlas.Parameter) {
	takes := parameter.Type
	if len(parameter.Choices) > 0 {
		takes = "choice"
	}
	if parameter.List {
		takes = "list of " + takes
	}
	f.add(subject, "%s %s", name, takes)
	if short, _, ok := strings.Cut(parameter.Spelling, ", --"); ok {
		f.add(subject, "%s has the form %s", name, short)
	}
	for _, alias := range parameter.Aliases {
		f.add(subject, "%s has the form --%s", name, alias)
	}
	if parameter.Separator != 0 {
		f.add(subject, "%s splits at %q", name, parameter.Separator)
	}
	if parameter.Default != "" {
		f.add(subject, "%s defaults to %s", name, parameter.Default)
	}
	for _, choice := range parameter.Choices {
		f.add(subject, "%s accepts %s", name, choice)
	}
	if parameter.Required {
		f.add(subject, "%s%s", name, demand)
	}
}
