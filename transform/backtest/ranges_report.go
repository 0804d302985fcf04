package backtest

import (
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
)

const rangesLegend = `Held is how often a figure's 90% range held the truth, and Under and Over how often the
truth was outside it. Width is a share of the truth. Only "home's peak" counts ranges that
have no width and are right. "No counter" is as if the meters were replaced in each gap.`

// figureNames has each figure's name for files, and its title.
var figureNames = [numFigures]struct{ name, title string }{
	homePeak:        {"home_peak", "home's peak"},
	homePeakInDoubt: {"home_peak_in_doubt", "home's peak, if in doubt"},
	gapPeak:         {"gap_peak", "gap's peak"},
	projectDayPeak:  {"project_day_peak", "project's peak of a day"},
	halfGapTotal:    {"half_gap_total", "total of half a gap"},
	openGapTotal:    {"open_gap_total", "gap's total, no counter"},
	openHomeTotal:   {"open_home_total", "home's total, no counter"},
}

// RangeScore says how well the 90% ranges of one figure held the truth.
type RangeScore struct {
	// Name is for files and JSON, and Title for people.
	Name, Title string
	Cases       int
	// Held, Under and Over are the percentages of the cases with the truth in, under and over the range.
	Held, Under, Over float64
	// Width is the sum of the widths, as a percentage of that of the truths.
	Width float64
}

// rangeScores leaves out the figures without cases.
func (all *tallies) rangeScores() (scores []RangeScore) {
	if all == nil {
		return nil
	}
	for figure, t := range all {
		if t.cases == 0 {
			continue
		}
		percent := func(cases int) float64 { return 100 * float64(cases) / float64(t.cases) }
		score := RangeScore{
			Name:  figureNames[figure].name,
			Title: figureNames[figure].title,
			Cases: t.cases,
			Held:  percent(t.cases - t.under - t.over),
			Under: percent(t.under),
			Over:  percent(t.over),
			Width: data.Null(),
		}
		if t.truth > 0 {
			score.Width = 100 * t.width / t.truth
		}
		scores = append(scores, score)
	}
	return scores
}

func (r *Result) rangesFileTable(rows []Row) *export.ResultTable {
	table := export.NewResultTable("ranges", "project", "household", "variable", "length", "method", "figure", "cases",
		"held_percent", "under_percent", "over_percent", "width_percent")
	for _, row := range rows {
		for _, s := range row.Ranges {
			table.Add(idCell(row.Project), idCell(row.Household), row.Variable, row.Length, string(r.Method), s.Name, s.Cases,
				s.Held, s.Under, s.Over, s.Width)
		}
	}
	return table
}

// rangesPrintedTable says what a row is of only on its first figure's line.
func (r *Result) rangesPrintedTable(g Grouping, rows []Row) *export.ResultTable {
	headings, _ := g.labelsOf(Row{})
	table := export.NewResultTable("ranges", append(headings, "90% range, with "+string(r.Method), "Cases")...)
	format := func(v float64) string { return strconv.FormatFloat(v, 'f', 1, 64) }
	for _, heading := range []string{"Held", "Under", "Over", "Width"} {
		table.Columns = append(table.Columns, export.Column{Name: heading, Heading: heading, Format: format, Unit: "%"})
	}
	for _, row := range rows {
		_, labels := g.labelsOf(row)
		for _, s := range row.Ranges {
			table.Add(append(labels, s.Title, countCell(s.Cases), s.Held, s.Under, s.Over, s.Width)...)
			labels = make([]any, len(labels))
		}
	}
	return table
}
