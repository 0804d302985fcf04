package engine

import (
	"fmt"
	"math"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// NoteKind groups a run's warnings.
type NoteKind int

// The kinds of warnings, most serious first.
const (
	NoteOutputs NoteKind = iota
	NoteSelection
	NoteProjectImputed
	NoteHouseholdImputed
	NoteSuspiciousJump
	NoteOverLimit
	NoteReset
	NoteRaisedLimit
	NoteOutlier
	NoteBlanked
	NoteCounting

	NumNoteKinds = 11
)

var noteKindNames = [NumNoteKinds]string{
	NoteOutputs:          "outputs",
	NoteSelection:        "homes",
	NoteProjectImputed:   "projects' meters over 40% imputed",
	NoteHouseholdImputed: "homes' meters over 40% imputed",
	NoteSuspiciousJump:   "suspiciously large jumps",
	NoteOverLimit:        "jumps over the limit",
	NoteReset:            "meters that fell",
	NoteRaisedLimit:      "raised limits",
	NoteOutlier:          "left out of an average",
	NoteBlanked:          "blanked readings",
	NoteCounting:         "meters that count coarsely or in another unit",
}

func (k NoteKind) String() string { return noteKindNames[k] }

// IsDetail reports a kind that is about single gaps, steps and limits, which the findings sum up.
func (k NoteKind) IsDetail() bool { return k > NoteHouseholdImputed }

// NoHousehold is the Household of a note about a project or the whole run.
const NoHousehold = -1

// Note is a warning about something that a run found or changed.
type Note struct {
	Kind      NoteKind
	Household int64
	Column    string     // a Diff's name, if the note is about one meter
	At        data.Stamp // or data.NoStamp
	Text      string
}

// String says where and what, on one line.
func (n Note) String() string {
	if n.Household == NoHousehold {
		return n.Text
	}
	where := fmt.Sprintf("household %d", n.Household)
	if n.Column != "" {
		where += ", " + n.Column
	}
	if n.At != data.NoStamp {
		where += ", " + n.At.String()
	}
	return where + ": " + n.Text
}

// generalNote is one that is about no single home.
func generalNote(kind NoteKind, format string, args ...any) Note {
	return Note{Kind: kind, Household: NoHousehold, At: data.NoStamp, Text: fmt.Sprintf(format, args...)}
}

// addNote may be called for different meters at the same time.
func (h *homeRun) addNote(kind NoteKind, m data.Meter, at data.Stamp, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	h.notes[m] = append(h.notes[m], Note{Kind: kind, Household: h.home.ID, Column: m.Diff(), At: at, Text: text})
}

func (h *homeRun) length(rows int) string {
	return data.FormatDuration(time.Duration(rows) * h.home.Grid.Step)
}

func withUnit(m data.Meter, amount float64) string { return data.Amount(amount) + " " + m.Unit() }

func (h *homeRun) noteBlanked(m data.Meter, stretches []impute.Blanked) {
	for _, s := range stretches {
		at := h.home.Grid.At(s.From)
		h.addNote(NoteBlanked, m, at, "the meter %v; blanked %s of readings", s.Fault, h.length(s.To-s.From))
	}
}

// noteMeter warns of what holds for a filled meter as a whole.
func (h *homeRun) noteMeter(m data.Meter) {
	note := func(kind NoteKind, format string, args ...any) { h.addNote(kind, m, data.NoStamp, format, args...) }
	quality := &h.quality.Meters[m]

	tableLimit := h.rules.Limits.PerStep(m, h.home.Grid.Step)
	if quality.Limit > tableLimit {
		note(NoteRaisedLimit, "limit raised from %s to %s per step, a level that the meter sustains",
			data.Amount(tableLimit), withUnit(m, quality.Limit))
	}
	if quality.Share() > coverage.HeavyShare {
		why := ""
		if 2*quality.CoarseRows > quality.Imputed {
			why = ", mostly because the device reports every " + data.FormatDuration(quality.Cadence)
			if quality.Cadence <= h.home.Grid.Step {
				why = ", mostly because its amounts were estimated or shared out from a longer time"
			}
		}
		note(NoteHouseholdImputed, "%s imputed%s", data.Percent(quality.Share()), why)
	}
	if quality.Converted > 0 {
		note(NoteCounting, "its readings change their unit or pass the counter's highest value; converted %s",
			h.length(quality.Converted))
	}
	if quality.Spread > 0 {
		note(NoteCounting, "it rises only about every %s; spread %s over their time",
			data.FormatDuration(quality.Cadence), withUnit(m, quality.Spread))
	}
}

// noteGap warns of a gap that was more than missing readings.
func (h *homeRun) noteGap(m data.Meter, gap *impute.Gap) {
	note := func(kind NoteKind, format string, args ...any) {
		h.addNote(kind, m, h.home.Grid.At(gap.From), format, args...)
	}
	// Most gaps get no note, so these are spelled only when needed.
	jump := func() string { return withUnit(m, math.Abs(gap.Jump)) + " in " + h.length(gap.Rows()) }
	quality := &h.quality.Meters[m]

	switch {
	case gap.Jump < 0:
		note(NoteReset, "the meter fell %s; filled in %s", jump(), withUnit(m, gap.Filled))
	case gap.Suspicious(quality.Limit, quality.MeanDiff()):
		note(NoteSuspiciousJump, "kept a jump of %s, where %s is usual", jump(), withUnit(m, gap.Usual(quality.MeanDiff())))
	case gap.Excess > 0:
		note(NoteOverLimit, "one step was over the limit; moved %s of it to the %s before",
			withUnit(m, gap.Excess), h.length(gap.Rows()-1))
	case gap.Stuck:
		note(NoteOverLimit, "the meter stuck and then caught up; spread %s over %s",
			withUnit(m, gap.Jump), h.length(gap.Rows()))
	case gap.Rejected() && gap.Imputed == 0:
		note(NoteOverLimit, "dropped a jump of %s; there is no average to replace it", jump())
	case gap.Rejected() && gap.Method&data.Analog != 0:
		note(NoteOverLimit, "replaced a jump of %s by an estimate, %s", jump(), withUnit(m, gap.Filled))
	case gap.Rejected():
		note(NoteOverLimit, "replaced a jump of %s by the average, %s", jump(), withUnit(m, gap.Filled))
	}
}
