package faults

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/correct"
)

// This file finds the corrections that have become the fault, as they do once a supplier mends its data.

// blameCorrection tells a finding that one of the user's corrections causes it, if its own would undo that.
// Where it would do so all the time, taking that line out is the cure.
func (s *Sketch) blameCorrection(f *Finding) {
	// A finding's start and end are known to about a day, and a meter may rest for some more.
	const slack = 7 * data.Day
	if f.State != Open || f.Fix == nil {
		return
	}
	for _, c := range slices.Backward(s.Corrections) {
		applied := correct.AsSeen(c, s.Corrections)
		if c.IsRepair || !undoes(*f.Fix, c) || !f.Overlaps(applied) {
			continue
		}
		early := time.Duration(f.Period.First - max(applied.First, s.alive.First))
		late := time.Duration(min(cmp.Or(applied.Last, s.alive.Last), s.alive.Last) - f.Period.Last)
		most := min(slack, time.Duration(f.Period.Last-f.Period.First)/10)
		if max(early.Abs(), late.Abs()) > most && f.Fix.String() != c.String() {
			f.Why += fmt.Sprintf(" The correction %q does that, so the supplier may have mended this time.", c.String())
			return
		}
		f.Why += fmt.Sprintf(" The correction %q does that, so the supplier may have mended the data.", c.String())
		f.Fix = nil
		f.Outdated = &c
		f.Outdated.Note = ""
		return
	}
}

// undoes reports whether a suggested correction takes back what an earlier one does, leaving their periods aside.
func undoes(fix, earlier data.Correction) bool {
	isShared := len(fix.Meters) == 0 && len(earlier.Meters) == 0 || slices.ContainsFunc(fix.Meters, earlier.IsAbout)
	if fix.Verb != earlier.Verb || !isShared {
		return false
	}
	switch fix.Verb {
	case data.Swap:
		return isSwapOf(fix.Meters, earlier.Meters)
	case data.Shift:
		return fix.Zone == "" && earlier.Zone == "" && fix.By == -earlier.By
	case data.Scale:
		const tolerance = 0.1 // a suggested factor is a round one
		return math.Abs(fix.Factor*earlier.Factor-1) < tolerance
	}
	return false
}

// isSwapOf reports whether two lists of pairs have one in common, in either order.
func isSwapOf(a, b []data.Meter) bool {
	for own := range slices.Chunk(a, 2) {
		for other := range slices.Chunk(b, 2) {
			if slices.Contains(other, own[0]) && slices.Contains(other, own[1]) {
				return true
			}
		}
	}
	return false
}

// Withdrawals returns the outdated correction of each home.
func (f *Finding) Withdrawals() (outdated []data.Correction) {
	if f.Outdated == nil {
		return nil
	}
	for _, id := range f.Homes {
		c := *f.Outdated
		c.Household = id
		outdated = append(outdated, c)
	}
	return outdated
}

// OutdatedLine is the line to take out of the decisions file, or empty.
func (f *Finding) OutdatedLine() string {
	if f.Outdated == nil {
		return ""
	}
	return f.Outdated.For(f.Homes...)
}
