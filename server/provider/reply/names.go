package reply

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"confer/server/lazyregexp"
	"confer/server/workspace"
)

// toolSynonyms are the names that other agents, on which models are trained, give
// to the same tools. A tool that is not listed is still found by its own name.
var toolSynonyms = [][]string{
	{"read_file", "read", "cat", "view", "open", "view_file", "open_file", "get_file", "file_read", "read_lines", "get_file_contents"},
	{"list_files", "ls", "list", "glob", "tree", "list_dir", "list_directory", "read_dir", "print_tree", "find_files", "file_search"},
	{"search_text", "grep", "rg", "search", "grep_search", "search_code", "code_search", "search_files", "search_file_content", "codebase_search"},
	{"read_history", "git_log", "git_show", "git_blame", "log", "blame", "history"},
}

// argumentSynonyms are names that mean the same argument. Any name in a row stands
// for the one in that row which the tool's schema has.
var argumentSynonyms = [][]string{
	{"path", "paths", "file", "files", "file_path", "file_name", "target_file", "absolute_path", "relative_path"},
	{"path", "dir", "directory", "folder", "dir_path", "target_directory"},
	{"pattern", "query", "text", "term", "string", "keyword", "search", "search_term", "search_text"},
	{"glob", "include", "file_pattern", "glob_pattern", "include_pattern"},
	{"glob", "pattern"},
	{"regex", "regexp", "is_regex", "is_regexp", "use_regex"},
	{"start_line", "line", "line_number", "start", "from", "from_line", "first_line", "line_start", "offset"},
	{"end_line", "end", "to", "to_line", "last_line", "line_end"},
	{"content", "contents", "text", "file_text"},
	{"old", "old_string", "old_str", "old_text"},
	{"new", "new_string", "new_str", "new_text"},
	{"commit", "sha", "hash", "rev", "revision", "ref", "commit_id", "commit_hash"},
	{"text", "problem", "description", "message", "issue", "comment"},
	{"severity", "priority", "level"},
}

// decorated matches a name as its group, with a namespace before it or markup
// after it, as in functions.read_file:0 and read_file<|channel|>commentary.
var decorated = lazyregexp.New(`^\W*(?:[\w-]+(?:[./]|::|__))*([\w-]+?)(?:commentary|json)?(?:[^\w-]|$)`)

// Find returns the tool that a model means by a name. A tool that writes is never
// guessed at: it must be called by its own name, in any case or decoration.
func Find(tools []workspace.Tool, name string) (workspace.Tool, bool) {
	match := decorated().FindStringSubmatch(name)
	if match == nil {
		return workspace.Tool{}, false
	}
	name = strings.TrimPrefix(match[1], workspace.ServerName+"_")

	var all, readOnly []string
	for _, tool := range tools {
		all = append(all, tool.Name)
		if tool.ReadOnly {
			readOnly = append(readOnly, tool.Name)
		}
	}
	for _, meant := range []string{sameName(name, all), synonym(name, readOnly, toolSynonyms), misspelt(name, readOnly)} {
		if meant != "" {
			return tools[slices.Index(all, meant)], true
		}
	}
	return workspace.Tool{}, false
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// fold makes startLine, start-line and start_line the same.
func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// sameName returns the known name that differs from name only in its style, or "".
func sameName(name string, known []string) string {
	return only(known, func(candidate string) bool { return fold(candidate) == fold(name) })
}

// synonym returns the known name that shares a row of the table with name, or "".
func synonym(name string, known []string, table [][]string) string {
	for _, row := range table {
		if sameName(name, row) == "" {
			continue
		}
		if meant := only(known, func(candidate string) bool { return slices.Contains(row, candidate) }); meant != "" {
			return meant
		}
	}
	return ""
}

// misspelt returns the known name that is a slip or two away from name, or "".
// The first letter must match, or send_file would be taken for read_file.
func misspelt(name string, known []string) string {
	const shortName, longestName = 6, 80
	name = fold(name)
	if name == "" || len(name) > longestName {
		return ""
	}
	slips := 2
	if len(name) < shortName {
		slips = 1
	}
	return only(known, func(candidate string) bool {
		candidate = fold(candidate)
		return strings.HasPrefix(candidate, name[:1]) && levenshtein.ComputeDistance(name, candidate) <= slips
	})
}

// only returns the one name that fits. With several it is unclear, and returns "".
func only(names []string, fits func(string) bool) string {
	found := ""
	for _, name := range names {
		if !fits(name) {
			continue
		}
		if found != "" {
			return ""
		}
		found = name
	}
	return found
}
