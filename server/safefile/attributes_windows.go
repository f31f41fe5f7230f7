package safefile

import (
	"io/fs"
	"os"
)

// Attributes are empty on Windows, where a new file takes its folder's permissions.
type Attributes struct{}

// ReadAttributes has nothing to read.
func ReadAttributes(string, fs.FileInfo) (Attributes, error) { return Attributes{}, nil }

// Apply has nothing to do.
func (Attributes) Apply(*os.File) error { return nil }
