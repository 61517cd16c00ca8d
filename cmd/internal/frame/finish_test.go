package frame

import "testing"

type hollow struct {
	List  []string          `json:"list"`
	Map   map[string]string `json:"map"`
	Inner []*hollow         `json:"inner"`
}

func (*hollow) Render(*Screen) {}

func TestListsAndMapsAreNeverNull(t *testing.T) {
	const want = `{"schema":"s","list":[],"map":{},"inner":[{"list":[],"map":{},"inner":[]}]}` + "\n"
	if got := document(Envelope{Schema: "s"}, &hollow{Inner: []*hollow{{}}}); got != want {
		t.Errorf("got %s", got)
	}
}
