//go:build real

package testkit

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
)

// toolResult starts a tool's result, in both servers' prompt templates and in the
// message with which Confer answers a call in text.
const toolResult = "<tool_response>"

// A Variant is a kind of tiny model. Each gives its answer in the end.
type Variant string

// The variants.
const (
	// CallsTools first reads a file, with a call that the server parses.
	CallsTools Variant = "calls tools"
	// CallsInText first reads a file, with a call that the server leaves as text.
	CallsInText Variant = "writes its calls as text"
	// NoTools has a chat template without tools, and answers at once.
	NoTools Variant = "has no tools"
)

// Variants lists them all.
var Variants = []Variant{CallsTools, CallsInText, NoTools}

// model returns the variant's file. ParsedCall is a call as the server expects one.
func (v Variant) model(parsedCall, file, answer string) []byte {
	switch v {
	case CallsInText:
		return tinyModel(fmt.Sprintf("I will look.\n[read_file(path=%q)]", file), toolResult, answer)
	case NoTools:
		return tinyModel(answer, toolResult, "This model calls no tool.")
	default:
		return tinyModel(parsedCall, toolResult, answer)
	}
}

// EmptyOllama starts a real Ollama with no model in a home, and returns its URL.
func (h *Home) EmptyOllama() string {
	h.t.Helper()
	requireIsolation(h.t)
	address := FreeAddress(h.t)
	h.Setenv("OLLAMA_HOST", address)
	h.Setenv("OLLAMA_NO_CLOUD", "1")
	listen(h.t, h.Program(Installed(h.t, "ollama", "ollama"), "serve"), address)
	return "http://" + address
}

// Ollama starts a real Ollama with one model, ModelName, and returns its URL.
func Ollama(t T, variant Variant, file, answer string) string {
	t.Helper()
	url := NewHome(t).EmptyOllama()
	call := "<tool_call>\n<function=read_file>\n<parameter=path>\n" + file + "\n</parameter>\n</function>\n</tool_call>"
	model := variant.model(call, file, answer)
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(model))
	post(t, url+"/api/blobs/"+digest, model)
	request := object{
		"model": ModelName, "files": object{"tiny.gguf": digest}, "stream": false, "parameters": object{"num_thread": 1},
		// At its true size, Confer would offer it no tools.
		"info": object{"parameter_size": "8B"},
	}
	if variant == NoTools {
		request["template"] = "{{ range .Messages }}<|{{ .Role }}|>{{ .Content }}{{ end }}<|assistant|>"
	} else {
		request["renderer"] = "qwen3.5"
		request["parser"] = "qwen3.5"
	}
	post(t, url+"/api/create", encode(request))
	return url
}

// chatTemplate is the least from which llama.cpp learns how tool calls look.
const chatTemplate = `{%- if tools %}<tools>{{ tools | tojson }}</tools>{% endif %}
{%- for message in messages %}<|{{ message.role }}|>
{%- if message.role == "tool" %}` + toolResult + `{% endif %}{{ message.content or "" }}
{%- for call in message.tool_calls or [] %}<tool_call>{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}</tool_call>{% endfor %}<|end|>
{%- endfor %}
{%- if add_generation_prompt %}<|assistant|>{% endif %}`

// LlamaCpp is like Ollama, with llama.cpp's OpenAI-compatible server. That
// server asks for Token as its key.
func LlamaCpp(t T, variant Variant, file, answer string, flags ...string) string {
	t.Helper()
	requireIsolation(t)
	h, address := NewHome(t), FreeAddress(t)
	call := fmt.Sprintf(`<tool_call>{"name": "read_file", "arguments": {"path": %q}}</tool_call>`, file)
	h.Write(map[string]string{"tiny.gguf": string(variant.model(call, file, answer))})
	host, port, _ := net.SplitHostPort(address)
	flags = append(flags, "--host", host, "--port", port, "--api-key", Token, "--offline", "--threads", "1",
		"--model", filepath.Join(h.Project, "tiny.gguf"), "--alias", ModelName)
	if variant == NoTools {
		flags = append(flags, "--no-jinja", "--chat-template", "chatml")
	} else {
		flags = append(flags, "--jinja", "--chat-template", chatTemplate)
	}
	listen(t, h.Program(Installed(t, "llama.cpp", "llama-server"), flags...), address)

	url := "http://" + address
	Eventually(t, "llama.cpp has loaded the model", func() bool {
		reply, err := http.Get(url + "/health")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
	return url + "/v1"
}

func post(t T, url string, body []byte) {
	t.Helper()
	reply, err := http.Post(url, "application/octet-stream", bytes.NewReader(body))
	Must(t, err)
	defer reply.Body.Close()
	if text, _ := io.ReadAll(reply.Body); reply.StatusCode >= http.StatusBadRequest {
		t.Fatalf("POST %s: %s: %s", url, reply.Status, text)
	}
}
