// Package workspace is the guard: the only way a provider sees a folder.
package workspace

// Rules say what one run may see. They travel as JSON to the workspace server
// of a child agent, which reads no settings of its own.
type Rules struct {
	// Dir is the folder, absolute and with links resolved.
	Dir string `json:"dir"`
	// Root is the allowed root that holds Dir. Names are judged from here down.
	Root string `json:"root"`
	// Exclude hides more files. Include shows skipped ones, never credentials.
	Exclude []Glob `json:"exclude,omitempty"`
	Include []Glob `json:"include,omitempty"`
	// Tracked are files of a diff, from Dir down. They are shown as if included.
	Tracked []string `json:"tracked,omitempty"`
	// Private are absolute folders that this run may not see into.
	Private []string `json:"private,omitempty"`
	// Originals, when set, allows writing, and is the folder that keeps each
	// file as it was before its first change.
	Originals string `json:"originals,omitempty"`
	// ReadOnly are absolute folders in which nothing is written even so.
	ReadOnly []string `json:"read_only,omitempty"`
	// Attachments maps a name that read_file accepts to a file of ours outside
	// the folder, such as the rest of a long diff.
	Attachments map[string]string `json:"attachments,omitempty"`
}

// A Glob is a pattern from the settings, with the root it was written for.
type Glob struct {
	Base    string `json:"base"`
	Pattern string `json:"pattern"`
	// Under is set when Base is the work tree of a repository in that root, or the
	// target of a link in it. It is their path from the root down, which Pattern
	// may spell out.
	Under string `json:"under,omitempty"`
}
