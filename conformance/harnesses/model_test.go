package harnesses

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const callID = "call_scripted"

// toolCall is the one thing that the model does before it says that it is done.
type toolCall struct {
	name      string // after its namespace and a dot, if it has one
	arguments string // JSON
}

func (c toolCall) split() (namespace, name string) {
	dot := strings.IndexByte(c.name, '.')
	return c.name[:max(dot, 0)], c.name[dot+1:]
}

// isDue says that a request offers the tool, and has no result of it yet.
func (c toolCall) isDue(request string) bool {
	_, name := c.split()
	return strings.Contains(request, quote(name)) && !strings.Contains(request, callID) && !strings.Contains(request, `"functionResponse"`)
}

func quote(text string) string {
	encoded, _ := json.Marshal(text) // any string can be encoded
	return string(encoded)
}

// startModel serves Anthropic's, OpenAI's and Google's streaming interfaces, and returns its URL.
func startModel(t *testing.T, call func() toolCall) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, _ := io.ReadAll(r.Body) // a request that was cut short gets the closing answer
		request := string(content)
		var next *toolCall
		if due := call(); due.isDue(request) {
			next = &due
		}
		var events []string
		switch {
		case strings.HasSuffix(r.URL.Path, "/messages"):
			events = anthropicEvents(next)
		case strings.HasSuffix(r.URL.Path, "/responses"):
			events = openAIEvents(next)
		case strings.HasSuffix(r.URL.Path, ":streamGenerateContent"):
			events = googleEvents(next)
		default:
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events {
			var named struct{ Type string }
			if json.Unmarshal([]byte(event), &named) == nil && named.Type != "" {
				fmt.Fprintf(w, "event: %s\n", named.Type)
			}
			fmt.Fprintf(w, "data: %s\n\n", event)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func anthropicEvents(call *toolCall) []string {
	block, delta, reason := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`, "end_turn"
	if call != nil {
		block = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, callID, call.name)
		delta, reason = `{"type":"input_json_delta","partial_json":`+quote(call.arguments)+`}`, "tool_use"
	}
	return []string{
		`{"type":"message_start","message":{"id":"msg_1","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + reason + `"},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`,
	}
}

func openAIEvents(call *toolCall) []string {
	item := `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`
	if call != nil {
		namespace, name := call.split()
		item = fmt.Sprintf(`{"type":"function_call","call_id":%q,"namespace":%q,"name":%q,"arguments":%s}`, callID, namespace, name, quote(call.arguments))
	}
	return []string{
		`{"type":"response.created","response":{"id":"resp_1"}}`,
		`{"type":"response.output_item.done","item":` + item + `}`,
		`{"type":"response.completed","response":{"id":"resp_1"}}`,
	}
}

func googleEvents(call *toolCall) []string {
	part := `{"text":"Done."}`
	if call != nil {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, call.name, call.arguments)
	}
	return []string{`{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}]}`}
}
