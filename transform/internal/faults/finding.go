package faults

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/correct"
)

// State says what has been done about a finding.
type State string

// The states of a finding.
const (
	// Open findings are in the outputs as they were delivered.
	Open State = "open"
	// Repaired ones are proven, and a run applies their correction unasked.
	Repaired State = "repaired"
	// Mended ones are dealt with by the rules for counting and filling.
	Mended State = "mended"
)

// Finding is one cause of wrong or missing data.
type Finding struct {
	Project int64
	// Homes has one home, or those that share a finding about their project.
	Homes []int64
	Kind  data.Fault
	// Meters is empty for a finding about a whole home.
	Meters []data.Meter
	// Period has the first and the last stamp, after the home's corrections.
	Period data.Period
	// Proven says that the home's own data cannot be true otherwise.
	Proven bool
	// KWh is the energy at stake, and Share is that as a part of what the meters count in all.
	KWh, Share float64
	// Why gives the evidence in a sentence.
	Why   string
	State State

	// Fix is the correction for the first of the Homes, or nil.
	Fix *data.Correction
	// Outdated is the user's correction that causes the finding, or nil. Taking it out is the cure, so there is no Fix.
	Outdated *data.Correction `json:",omitempty"`
	// Witnesses are the home's meters that contradict it, and Twin is the home that it repeats.
	// Without either, the neighbours are the evidence.
	Witnesses []data.Meter
	Twin      int64
	// Parts are the single gaps or spikes of a finding that sums up many.
	Parts []Part

	// isOfNewPanels is for a meter that starts late because there was nothing to count.
	isOfNewPanels bool
}

// Part is one of the events in a finding.
type Part struct {
	Period data.Period
	Meters []data.Meter
	KWh    float64
}

// IsOfProject reports a finding that most of a project shares.
func (f *Finding) IsOfProject() bool { return len(f.Homes) > 1 }

// IsAbout reports whether the finding touches a meter.
func (f *Finding) IsAbout(m data.Meter) bool {
	return len(f.Meters) == 0 || slices.Contains(f.Meters, m)
}

// Overlaps reports whether the finding touches a period, whose bounds may be open.
func (f *Finding) Overlaps(p data.Period) bool {
	return f.Period.Last >= p.First && (p.Last == 0 || f.Period.First <= p.Last)
}

// Line is the correction as the decisions file has it, or empty.
func (f *Finding) Line() string {
	if f.Fix == nil {
		return ""
	}
	return f.Fix.For(f.Homes...)
}

// Fixes returns the correction for each home.
func (f *Finding) Fixes() (fixes []data.Correction) {
	if f.Fix == nil {
		return nil
	}
	for _, id := range f.Homes {
		fix := *f.Fix
		fix.Household = id
		fix.IsRepair = false
		fix.Note = string(f.Kind)
		fixes = append(fixes, fix)
	}
	return fixes
}

// Who names the home, or the project.
func (f *Finding) Who() string {
	if f.IsOfProject() {
		return fmt.Sprintf("project %d", f.Project)
	}
	return fmt.Sprintf("household %d", f.Homes[0])
}

// Subject names the meters in a few words. It is empty for a whole home.
func (f *Finding) Subject() string {
	var names []string
	for _, m := range f.Meters {
		if name := channelOf(m).String(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Title gives the kind in a few words, after the meter if it is about one.
func (f *Finding) Title() string {
	if subject := f.Subject(); subject != "" && !strings.Contains(subject, ",") {
		return subject + ": " + f.Kind.Words()
	}
	return f.Kind.Words()
}

// Standing gives the state in one word, which for an open finding says how sure it is.
func (f *Finding) Standing() string {
	switch {
	case f.State != Open:
		return string(f.State)
	case f.Proven:
		return "proven"
	}
	return "suspected"
}

// Split returns a finding for each home and each part.
func (f *Finding) Split() (single []Finding) {
	parts := f.Parts
	if len(parts) == 0 {
		parts = []Part{{Period: f.Period, KWh: f.KWh, Meters: f.Meters}}
	}
	for _, id := range f.Homes {
		for _, part := range parts {
			one := *f
			one.Homes = []int64{id}
			one.Period = part.Period
			one.Meters = part.Meters
			one.KWh = part.KWh / float64(len(f.Homes))
			if len(f.Parts) > 0 {
				one.Why = whyOfPart[f.Kind]
			}
			single = append(single, one)
		}
	}
	return single
}

var whyOfPart = map[data.Fault]string{
	data.Gap:   "There are no readings.",
	data.Spike: "The reading leaps, dips or rises by more than a home's meter can.",
	data.Reset: "The reading falls and counts on.",
}

// String says who, what and why, on one line.
func (f *Finding) String() string {
	return fmt.Sprintf("%s, %s, %s kWh: %s", f.Who(), f.Kind.Words(), data.Amount(f.KWh), f.Why)
}

// MostAtStakeFirst orders findings by their kWh, and the same way on every run.
func MostAtStakeFirst(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(b.KWh, a.KWh),
		cmp.Compare(a.Homes[0], b.Homes[0]),
		cmp.Compare(a.Period.First, b.Period.First),
		cmp.Compare(a.Kind, b.Kind),
		slices.Compare(a.Meters, b.Meters),
	)
}

// IsClosedBy reports whether a home's corrections say that the data is true:
// a trust of the finding's kind or of any, of one of its meters, in most of its period.
func (f *Finding) IsClosedBy(corrections []data.Correction) bool {
	return slices.ContainsFunc(corrections, func(c data.Correction) bool {
		if c.Verb != data.Trust || c.Fault != "" && c.Fault != f.Kind {
			return false
		}
		if len(c.Meters) > 0 && !slices.ContainsFunc(f.Meters, c.IsAbout) {
			return false
		}
		trusted := correct.AsSeen(c, corrections)
		first := max(trusted.First, f.Period.First)
		last := min(cmp.Or(trusted.Last, f.Period.Last), f.Period.Last)
		return last >= first && last-first >= (f.Period.Last-f.Period.First)/2
	})
}

// Trust returns the correction that closes the finding for a home that has some corrections.
func (f *Finding) Trust(h data.Household) data.Correction {
	trust := data.Correction{Household: h.ID, Verb: data.Trust, Fault: f.Kind, Meters: f.Meters, Period: f.Period}
	return correct.AsDelivered(trust, h.Corrections)
}

// Unclosed returns the findings that some homes' corrections leave, with most at stake first.
// A repair stays, since a trust keeps it from being made in the first place.
func Unclosed(findings []Finding, homes []data.Household) []Finding {
	corrections := map[int64][]data.Correction{}
	for _, h := range homes {
		corrections[h.ID] = h.Corrections
	}
	findings = slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		isOpenFor := func(id int64) bool { return !f.IsClosedBy(corrections[id]) }
		return f.State != Repaired && !slices.ContainsFunc(f.Homes, isOpenFor)
	})
	slices.SortFunc(findings, MostAtStakeFirst)
	return findings
}

// RepairsOf returns the corrections that a run has made in a home, by its findings.
func RepairsOf(home int64, findings []Finding) (repairs []data.Correction) {
	for _, f := range findings {
		if f.State == Repaired && slices.Contains(f.Homes, home) {
			repair := *f.Fix
			repair.Household = home
			repairs = append(repairs, repair)
		}
	}
	return repairs
}

// InState returns the findings that have a state.
func InState(findings []Finding, state State) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.State != state })
}

// CountKinds says how many findings there are of each kind, as in "2 frozen, 1 duplicate".
func CountKinds(findings []Finding) string {
	counts := map[data.Fault]int{}
	for _, f := range findings {
		counts[f.Kind]++
	}
	var parts []string
	for _, kind := range data.Faults() {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprint(data.Thousands(int64(counts[kind])), " ", kind))
		}
	}
	return strings.Join(parts, ", ")
}
