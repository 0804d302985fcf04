// Package noprobe keeps Bubble Tea 1 from asking the terminal for its
// background colour while the program starts. A terminal that does not answer
// would hold up every command for five seconds, and no theme needs the answer.
//
// The question is skipped for a dumb terminal, so TERM says so until Restore.
// Go initialises packages in order of import path as soon as their imports
// are. This one imports only syscall and so goes before os, which Bubble Tea needs.
package noprobe

import "syscall"

var term, wasSet = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore puts TERM back. Call it from a package that imports Bubble Tea.
func Restore() {
	if wasSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
