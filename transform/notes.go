package transform

import (
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// addNote may be called for different meters at the same time.
func (h *household) addNote(kind NoteKind, m data.Meter, at data.Stamp, format string, args ...any) {
	h.notes[m] = append(h.notes[m], Note{Kind: kind, Household: h.Household, Column: m.Diff(), At: at, Text: fmt.Sprintf(format, args...)})
}

func (h *household) length(rows int) string {
	return data.FormatDuration(time.Duration(rows) * h.grid.Step)
}

func (h *household) noteBlanked(m data.Meter, stretches []impute.Blanked) {
	for _, s := range stretches {
		h.addNote(NoteBlanked, m, h.grid.At(s.From), "the meter %v; blanked %s of readings", s.Fault, h.length(s.To-s.From))
	}
}

func (h *household) noteImputation(m data.Meter, gaps []impute.Gap, tableLimit float64) {
	q := &h.quality.Meters[m]
	amount := func(v float64) string { return data.Amount(v) + " " + m.Unit() }
	if q.Limit > tableLimit {
		h.addNote(NoteRaisedLimit, m, data.NoStamp, "limit raised from %s to %s per step, a level that the meter sustains", data.Amount(tableLimit), amount(q.Limit))
	}
	if q.Share() > coverage.HeavyShare {
		why := ""
		if 2*q.CoarseRows > q.Imputed {
			why = ", mostly because the device reports every " + data.FormatDuration(q.Cadence)
		}
		h.addNote(NoteHouseholdImputed, m, data.NoStamp, "%s imputed%s", data.Percent(q.Share()), why)
	}
	if q.Converted > 0 {
		h.addNote(NoteCounting, m, data.NoStamp, "its readings change their unit or pass the counter's highest value; converted %s", h.length(q.Converted))
	}
	if q.Spread > 0 {
		h.addNote(NoteCounting, m, data.NoStamp, "it rises only about every %s; spread %s over their time",
			data.FormatDuration(q.Cadence), amount(q.Spread))
	}
	for _, gap := range gaps {
		switch at := h.grid.At(gap.From); {
		case gap.Jump < 0:
			h.addNote(NoteReset, m, at, "the meter fell %s in %s; filled in %s", amount(-gap.Jump), h.length(gap.Rows()), amount(gap.Filled))
		case gap.Suspicious(q.Limit, q.MeanDiff()):
			h.addNote(NoteSuspiciousJump, m, at, "kept a jump of %s in %s, where %s is usual", amount(gap.Jump), h.length(gap.Rows()), amount(gap.Usual(q.MeanDiff())))
		case gap.Excess > 0:
			h.addNote(NoteOverLimit, m, at, "one step was over the limit; moved %s of it to the %s before",
				amount(gap.Excess), h.length(gap.Rows()-1))
		case gap.Stuck:
			h.addNote(NoteOverLimit, m, at, "the meter stuck and then caught up; spread %s over %s", amount(gap.Jump), h.length(gap.Rows()))
		case gap.Rejected() && gap.Imputed == 0:
			h.addNote(NoteOverLimit, m, at, "dropped a jump of %s in %s; there is no average to replace it", amount(gap.Jump), h.length(gap.Rows()))
		case gap.Rejected() && gap.Method&data.Analog != 0:
			h.addNote(NoteOverLimit, m, at, "replaced a jump of %s in %s by an estimate, %s", amount(gap.Jump), h.length(gap.Rows()), amount(gap.Filled))
		case gap.Rejected():
			h.addNote(NoteOverLimit, m, at, "replaced a jump of %s in %s by the average, %s", amount(gap.Jump), h.length(gap.Rows()), amount(gap.Filled))
		}
	}
}
