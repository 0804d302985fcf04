package fill

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// openMarkedGaps takes away the reading that would close each gap that a correction has made.
// Such a gap then gets an estimate, as one at the end of a series does.
func (d *Delivered) openMarkedGaps() {
	readings := d.readings.Floats()
	diffs := d.diffs.Floats()
	for _, mark := range d.marks {
		if !mark.IsGap() {
			continue
		}
		data.Fill(diffs[mark.From:mark.To], data.Null())
		end := impute.EndOfGap(readings, diffs, mark.To-1)
		spreadNextGap(readings, diffs, end)
		data.Fill(readings[mark.From:end], data.Null())
		d.isEdited = true
	}
}

// spreadNextGap shares out the jump of a gap that starts at a row, since the reading before it is about to go.
func spreadNextGap(readings, diffs []float64, from int) {
	if from == len(diffs) || !data.IsNull(diffs[from]) {
		return
	}
	to := impute.EndOfGap(readings, diffs, from)
	if jump := readings[to-1] - readings[from-1]; jump >= 0 {
		data.Fill(diffs[from:to], data.Round10(jump/float64(to-from)))
	}
}

// prefillMarkedGaps gives the rows that no neighbour has filled the meter's mean.
// The analog method leaves an open gap without any fill alone, and replaces this one from the home's history.
func (d *Delivered) prefillMarkedGaps(s *impute.Series) {
	for _, mark := range d.marks {
		if !mark.IsGap() || len(data.SkipValues(s.Filled[mark.From:mark.To])) == 0 {
			continue
		}
		sum, count := data.Sum(s.Filled)
		end := impute.EndOfGap(s.Readings, s.Original, mark.To-1)
		for row := mark.From; row < end && count > 0; row++ {
			if data.IsNull(s.Filled[row]) {
				s.Filled[row] = data.Round10(sum / float64(count))
				s.Methods[row] = data.AverageEnd
			}
		}
	}
}

// isTrusted reports whether the user vouches for some of the meter's values.
func (d *Delivered) isTrusted() bool {
	return slices.ContainsFunc(d.marks, func(mark correct.Mark) bool { return mark.Verb == data.Trust })
}

// applyMarks finishes a filled series: trusted rows get their values back, those that are left out
// lose their fill, and all that a correction has touched are flagged.
func (d *Delivered) applyMarks(s *impute.Series) {
	for _, mark := range d.marks {
		if mark.Verb == data.Trust {
			restore(s, mark.Rows)
		}
	}
	for _, mark := range d.marks {
		if mark.Verb == data.LeaveOut {
			data.Fill(s.Filled[mark.From:mark.To], data.Null())
			clear(s.Methods[mark.From:mark.To])
		}
	}
	for _, mark := range d.marks {
		if mark.Verb == data.Trust {
			continue
		}
		for row := mark.From; row < mark.To; row++ {
			s.Methods[row] |= mark.Flag()
		}
		s.Reread |= mark.Flag()
	}
}

// restore gives trusted rows their delivered amounts. A rule may have moved
// energy into or out of them, so the rows that it shared that with come along.
func restore(s *impute.Series, trusted impute.Rows) {
	isChanged := func(row int) bool { return s.Methods[row]&^data.ByCorrection != 0 && s.Original[row] >= 0 }
	for row := trusted.From; row < trusted.To; row++ {
		if !isChanged(row) {
			continue
		}
		rows := impute.Rows{From: row, To: row + 1}
		for rows.From > 1 && isChanged(rows.From-1) {
			rows.From--
		}
		for rows.To < len(s.Filled) && isChanged(rows.To) {
			rows.To++
		}
		row = rows.To
		rows = balancedAround(s, rows, trusted)
		for at := rows.From; at < rows.To; at++ {
			s.Filled[at] = s.Original[at]
			s.Methods[at] = data.Corrected
			s.Limit = max(s.Limit, s.Original[at])
		}
		s.Reread |= data.Corrected
	}
}

// balancedAround narrows changed rows to the fewest that hold the trusted ones among them, and keep their own energy.
func balancedAround(s *impute.Series, changed, trusted impute.Rows) impute.Rows {
	const rounding = 1e-6
	narrowed := changed
	moved := 0.0
	for row := changed.From; row < changed.To; row++ {
		moved += s.Filled[row] - s.Original[row]
		if !(math.Abs(moved) < rounding) {
			continue
		}
		if row < trusted.From {
			narrowed.From = row + 1
		} else if row+1 >= trusted.To {
			narrowed.To = row + 1
			break
		}
	}
	return narrowed
}
