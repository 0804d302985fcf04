// Package faults finds what is wrong with meters whose data looks like data. It works on slices and does no I/O.
//
// It goes in three steps, so that only one home is ever in memory:
//
//  1. [Sketcher.Sketch] looks at one home's own data. It keeps what it found, what only the neighbours can settle,
//     and a few numbers per day.
//  2. [Judge] holds the sketches of a project against each other.
//  3. [Duplicates] compares the homes of all projects, by a hash per day.
//
// Repairs follow from the first step alone, so a home's outputs do not change with the opinion of its neighbours.
//
// Each kind of finding has a file. The thresholds are rules of thumb, set on real homes with planted faults,
// and each says what it keeps apart. docs/faults.md gives the rules and the rates to users.
package faults
