package data

import (
	"fmt"
	"strings"
)

// Layout says how the outputs of a run lie on disk.
type Layout string

// The layouts. Readers find a table by the same path in both.
const (
	// SingleFiles has one file for each table.
	SingleFiles Layout = "files"
	// Parts has a folder for each table, with a file for each project.
	Parts Layout = "parts"
)

// UnmarshalText finds a layout by name, in any letter case.
func (l *Layout) UnmarshalText(name []byte) error {
	*l = Layout(strings.ToLower(strings.TrimSpace(string(name))))
	if *l != SingleFiles && *l != Parts {
		return fmt.Errorf("%q is not a layout; the layouts are %s and %s", name, SingleFiles, Parts)
	}
	return nil
}
