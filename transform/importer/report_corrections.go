package importer

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/transform/runs"
)

// listOverlaidCorrections finds the user's corrections that were made for other values than the homes now have.
func (j *job) listOverlaidCorrections() {
	byHome := map[int64][]runs.Change{}
	for _, c := range j.report.Changes {
		if c.Kind == runs.Backfilled || c.Kind == runs.Revised && c.Settlement != runs.KeptEarlier {
			byHome[c.Household] = append(byHome[c.Household], c.Change)
		}
	}
	if len(byHome) == 0 {
		return
	}
	index, err := dataset.ReadIndex(j.Folders, "")
	if err != nil {
		return // the import stands, and the next command that reads the decisions says what is wrong with them
	}
	for _, h := range index.Households {
		for _, c := range h.Corrections {
			if slices.ContainsFunc(byHome[h.ID], func(change runs.Change) bool { return liesOver(c, change) }) {
				j.report.CorrectionsToCheck = append(j.report.CorrectionsToCheck, c.String())
			}
		}
	}
}

// liesOver reports a correction that a change may have made wrong. Values that only fill a gap
// are likely to have the fault of those around them, so they matter only if the correction hides them.
func liesOver(c data.Correction, change runs.Change) bool {
	hides := c.Verb == data.Blank || c.Verb == data.LeaveOut
	variable := data.Describe(change.Variable)
	if c.Verb == data.Trust || change.Kind == runs.Backfilled && !hides {
		return false
	}
	if !variable.OfMeter() || !c.IsAbout(variable.Meter) {
		return false
	}
	parts := change.Periods
	if len(parts) == 0 {
		parts = []runs.Period{change.Period}
	}
	// Stamps are written so that their texts sort as they do.
	return slices.ContainsFunc(parts, func(p runs.Period) bool {
		return p.To >= c.Period.First.String() && (c.Period.Last == 0 || p.From <= c.Period.Last.String())
	})
}

func (r *Report) correctionLines() (lines []string) {
	for _, line := range r.CorrectionsToCheck {
		lines = append(lines, "a correction lies over newly delivered values; if those are sound, take it out:",
			"  etd fix --remove '"+line+"'")
	}
	return lines
}
