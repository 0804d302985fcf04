// Package ballast keeps the garbage collector from working while the program starts, and during a short command.
//
// The libraries allocate 9 MB before main, and collecting among that would take a third of the start.
// This package has no imports, so Go initialises it first. Its memory is never touched, and so takes no real room,
// but the collector counts it and waits for a heap of twice that size.
package ballast

var memory = make([]byte, 32<<20) //nolint:unused // it is there to be counted

// Drop lets the next collection take the memory.
func Drop() { memory = nil }
