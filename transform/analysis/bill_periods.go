package analysis

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// billingYear is the time of one bill, on the dataset's clock. It is named after the calendar year in which it ends.
type billingYear struct {
	group.Span
	year       int
	isCalendar bool
}

// billingYears cuts a home's time into calendar years. Time that crosses New Year and holds no whole one is cut
// into years back from its end, as a contract is. Else the export of its summer would not be netted with its winter.
func (j *job) billingYears(covered group.Span) (years []billingYear) {
	parts := 0
	hasWhole := false
	for year := j.local(covered.From).Year(); year <= j.local(covered.To-1).Year(); year++ {
		span := j.calendarYear(year)
		years = append(years, billingYear{Span: span, year: year, isCalendar: true})
		held := covered.Within(span).Length()
		hasWhole = hasWhole || span.Length()-held < data.Day
		if held >= shortestDay {
			parts++
		}
	}
	if hasWhole || parts < 2 {
		return years
	}

	years = nil
	for end := covered.To; end > covered.From; {
		start := data.StampOf(end.Time().AddDate(-1, 0, 0))
		years = append(years, billingYear{Span: group.Span{From: start, To: end}, year: j.local(end - 1).Year()})
		end = start
	}
	slices.Reverse(years)
	return years
}

// spanOfRows runs from the first row that counts to the last. The rows are labelled by their start.
func spanOfRows(starts data.Grid, counts func(row int) bool) group.Span {
	from := 0
	to := starts.Len
	for from < to && !counts(from) {
		from++
	}
	for from < to && !counts(to-1) {
		to--
	}
	return group.Span{From: starts.At(from), To: starts.At(to)}
}
