package usage

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"unique"

	"confer/server/workspace"
)

// claudeHistory is projects/<slug>/*.jsonl, with subagents in folders below.
func claudeHistory(home string) store {
	return &transcripts{
		roots:  []string{filepath.Join(home, "projects")},
		enter:  func(name string, depth int) bool { return depth == 1 || name != "tool-results" && name != "memory" },
		accept: func(name string, _ int) bool { return strings.HasSuffix(name, ".jsonl") },
		format: func(_ string, l *ledger) format { return &claudeFormat{ledger: l} },
	}
}

// claudeFormat pairs each tool_use named mcp__<server>__<tool> with its tool_result.
type claudeFormat struct {
	*ledger
	waiting map[string]bool // ids of calls with no result yet
}

type claudeBlock struct {
	kind, id, name string
	isError        bool
	content        string
}

// wants searches as few bytes as it can. Most are in tool results, which matter
// only while an MCP call waits for its own, and only if it failed.
func (f *claudeFormat) wants(line []byte) bool {
	if f.dir == "" && contains(line, `"cwd"`) {
		return true
	}
	_, message, _ := bytes.Cut(line[:min(len(line), 512)], []byte(`message":`))
	isUser := bytes.HasPrefix(message, []byte(`{"role":"user"`))
	if !isUser && contains(line, `__`) && contains(line, `"mcp__`) && contains(line, `"tool_use"`) {
		return true
	}
	if len(f.waiting) == 0 {
		return false
	}
	if marksError(line) {
		return true
	}
	if isUser { // good results name their call first
		_, rest, _ := bytes.Cut(line[:min(len(line), 1024)], []byte(`"tool_use_id":"`))
		id, _, _ := bytes.Cut(rest, []byte(`"`))
		delete(f.waiting, string(id))
	}
	return false
}

// marksError looks for "is_error": true, from the rarest of its bytes.
func marksError(line []byte) bool {
	for found := true; found; {
		_, line, found = bytes.Cut(line, []byte(`_error"`))
		if bytes.HasPrefix(bytes.TrimLeft(line, ": \t\r"), []byte("t")) {
			return true
		}
	}
	return false
}

func (f *claudeFormat) read(c *cursor) {
	var (
		spoken, known, declined, permitted, interrupted bool
		dir                                             string
		at                                              int64
		blocks                                          []claudeBlock
	)
	for key := range c.fields() {
		switch string(key) {
		case "type": // other kinds of line repeat messages
			kind := c.raw()
			spoken = string(kind) == "assistant" || string(kind) == "user"
		case "sessionId", "leafUuid", "messageId", "agentId":
			known = true
		case "cwd":
			dir = c.text()
		case "timestamp":
			at = c.time()
		case "toolDenialKind":
			declined = c.present() || declined
		case "toolCallEnded":
			ending := c.text()
			declined = startsWithAny(ending, "target_unavailable", "stopped_before_run") || declined
			interrupted = ending == "stopped_during_run" // which is marked as a denial too
		case "permissionDecision":
			for range c.field("decision") {
				permitted = string(c.raw()) == "accept"
			}
		case "message":
			for range c.field("content") {
				blocks = readClaudeBlocks(c)
			}
		}
	}
	if !c.complete() {
		return
	}
	f.recognised = f.recognised || known || spoken
	if f.dir == "" {
		f.dir = dir
	}
	if !spoken {
		return
	}
	if dir == "" || dir == f.dir || workspace.Within(f.dir, dir) {
		dir = f.dir // cwd follows the agent's shell around the project
	} else if !slices.Contains(f.otherDirs, dir) {
		f.otherDirs = append(f.otherDirs, dir)
	}
	for _, block := range blocks {
		id := idOf(block.id)
		switch started := f.find(id); {
		case block.kind == "tool_use" && started == nil:
			f.add(id, call{id: id, at: at, target: unique.Make(target{dir: dir, tool: block.name})})
			if f.waiting == nil {
				f.waiting = map[string]bool{}
			}
			f.waiting[block.id] = true
		case block.kind == "tool_result" && f.waiting[block.id]:
			delete(f.waiting, block.id)
			if block.isError && !interrupted {
				f.settle(started, claudeFailure(block.content, declined, permitted))
			}
		}
	}
}

// readClaudeBlocks returns the MCP calls and the results in a message.
func readClaudeBlocks(c *cursor) (blocks []claudeBlock) {
	for range c.items() {
		var block claudeBlock
		for key := range c.fields() {
			switch string(key) {
			case "type":
				block.kind = c.text()
			case "id", "tool_use_id":
				block.id = c.text()
			case "name":
				block.name = c.text()
			case "is_error":
				block.isError = c.truth()
			case "content":
				block.content = c.opening()
			}
		}
		if block.kind == "tool_result" || strings.HasPrefix(block.name, mcpPrefix) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// claudeFailure judges a result marked is_error. Older versions say only in
// words that a call was never sent.
func claudeFailure(content string, declined, permitted bool) outcome {
	switch {
	case declined, !permitted && startsWithAny(content,
		"<tool_use_error>", "The user doesn't want to", "Permission to use ", "Claude requested permissions to use "):
		return unsent
	case strings.HasPrefix(content, "[Request interrupted by user"):
		return served
	}
	return failed
}
