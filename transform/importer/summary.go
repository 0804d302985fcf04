package importer

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

func (a *Adjustment) String() string {
	var counts []string
	if a.Rows > 0 {
		counts = append(counts, data.Count(a.Rows, "row"))
	}
	if a.Values > 0 && a.Values != a.Rows {
		counts = append(counts, data.Count(a.Values, "value"))
	}
	text := fmt.Sprintf("%s %s %s", a.Effect, strings.Join(counts, " with "), a.Why)
	for _, name := range slices.Sorted(maps.Keys(a.Amounts)) {
		text += fmt.Sprintf("; %s %s %s of %s", data.Exact(math.Abs(a.Amounts[name])), data.Describe(name).Unit, map[bool]string{true: "more", false: "less"}[a.Amounts[name] < 0], name)
	}
	return text + "; first at " + a.First
}

// dateLines name each order of dates that some file has, and the period.
func (r *Report) dateLines() (lines []string) {
	words := map[ingest.DateOrder]string{
		ingest.DayFirst:     "with the day first",
		ingest.MonthFirst:   "with the month first",
		ingest.YearFirst:    "with the year first",
		ingest.YearDayMonth: "with day and month swapped back, which a spreadsheet had mixed up",
	}
	for _, order := range slices.Sorted(maps.Keys(words)) {
		var period Period
		files := 0
		for _, file := range r.Files {
			if file.DateOrder == order {
				files++
				period.addStamps([]data.Stamp{file.first, file.last})
			}
		}
		if files > 0 {
			lines = append(lines, fmt.Sprintf("read the dates of %s %s: %s to %s",
				data.Count(files, "file"), words[order], period.From, period.To))
		}
	}
	if r.From != "" {
		lines = append(lines, fmt.Sprintf("the rows are stored from %s to %s", r.From, r.To))
	}
	return lines
}

// Summary tells in some lines what was read and written.
func (r *Report) Summary() (lines []string) {
	const shown = 10
	if r.DryRun {
		lines = append(lines, "a dry run: none of this is stored")
	}
	rows := 0
	var unused []string
	for i, file := range r.Files {
		rows += file.Rows
		if i < shown {
			lines = append(lines, fmt.Sprintf("read %s as %s: %s", file.Name, file.Import, data.Count(file.Rows, "row")))
		}
		for _, note := range file.Notes {
			isNews := strings.HasPrefix(note, unusedNote) && !slices.Contains(unused, note) && len(unused) < 2*shown
			if isNews {
				unused = append(unused, note)
			}
			if i < shown {
				lines = append(lines, "  "+note)
			} else if isNews {
				lines = append(lines, file.Name+": "+note)
			}
		}
	}
	if len(r.Files) > shown {
		lines = append(lines, fmt.Sprintf("and %d more files: %s in all", len(r.Files)-shown, data.Count(rows, "row")))
	}
	if len(r.PassedOver) > 0 {
		lines = append(lines, "passed over "+data.Some(r.PassedOver))
	}
	lines = append(lines, r.dateLines()...)
	for _, note := range r.Notes {
		homes := "household"
		if len(note.Households) > 1 {
			homes += "s"
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", homes, data.Some(note.Households), note.Text))
	}
	for _, a := range r.Adjustments {
		lines = append(lines, a.String())
	}
	if r.Empty > 0 {
		lines = append(lines, "found no value in "+data.Count(r.Empty, "cell"))
	}
	if r.Known > 0 {
		lines = append(lines, data.Count(r.Known, "value")+" had been imported before")
	}
	for _, total := range r.Totals {
		text := fmt.Sprintf("imported %s of %s", data.Count(total.Values, "value"), total.Variable)
		if total.Unit != "" {
			text += fmt.Sprintf(": %s %s", data.Exact(total.Amount), total.Unit)
		}
		lines = append(lines, text)
	}
	for i, ids := range [][]int64{r.Added, r.Changed, r.Unchanged, r.WithoutValues} {
		if len(ids) > 0 {
			lines = append(lines, fmt.Sprintf("%s %s: %s", []string{"added", "extended", "no change in", "found no values of"}[i], data.Count(len(ids), "household"), data.Some(ids)))
		}
	}
	switch {
	case len(r.Written) == 0:
		return append(lines, "nothing has changed")
	case r.DryRun:
		return append(lines, "would write "+data.Some(r.Written))
	}
	return append(lines, fmt.Sprintf("wrote %s in %.2f s", data.Some(r.Written), r.Took.Seconds()))
}
