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

const dryRunLine = "a dry run: none of this is stored"

// Summary tells in some lines what was read and written.
func (r *Report) Summary() (lines []string) {
	if r.DryRun {
		lines = append(lines, dryRunLine)
	}
	return slices.Concat(lines, r.fileLines(), r.dateLines(), r.valueLines(),
		r.changeLines(), r.homeLines(), r.correctionLines(), r.closingLines())
}

// fileLines name the first files. Of the others, they tell only columns that none before them left unused.
func (r *Report) fileLines() (lines []string) {
	const (
		shown      = 10
		mostUnused = 20
	)
	rows := 0
	var unused []string
	for i, file := range r.Files {
		rows += file.Rows
		if i < shown {
			lines = append(lines, fmt.Sprintf("read %s as %s: %s", file.Name, file.Import, data.Count(file.Rows, "row")))
		}
		for _, note := range file.Notes {
			isNews := strings.HasPrefix(note, unusedNote) && !slices.Contains(unused, note) && len(unused) < mostUnused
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
	return lines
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
		var span period
		files := 0
		for _, file := range r.Files {
			if file.DateOrder == order {
				files++
				span.addStamps([]data.Stamp{file.first, file.last})
			}
		}
		if files > 0 {
			lines = append(lines, fmt.Sprintf("read the dates of %s %s: %s to %s",
				data.Count(files, "file"), words[order], span.From, span.To))
		}
	}
	if r.From != "" {
		lines = append(lines, fmt.Sprintf("the rows are stored from %s to %s", r.From, r.To))
	}
	return lines
}

// valueLines tell what was made of the rows.
func (r *Report) valueLines() (lines []string) {
	for _, note := range r.Notes {
		homes := "household"
		if len(note.Households) > 1 {
			homes += "s"
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", homes, data.Some(note.Households), note.Text))
	}
	for _, a := range r.Adjustments {
		lines = append(lines, a.line())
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
	return lines
}

func (a *Adjustment) line() string {
	var counts []string
	if a.Rows > 0 {
		counts = append(counts, data.Count(a.Rows, "row"))
	}
	if a.Values > 0 && a.Values != a.Rows {
		counts = append(counts, data.Count(a.Values, "value"))
	}
	text := fmt.Sprintf("%s %s %s", a.Effect, strings.Join(counts, " with "), a.Why)
	for _, name := range slices.Sorted(maps.Keys(a.Amounts)) {
		lost := a.Amounts[name]
		way := "less"
		if lost < 0 {
			way = "more"
		}
		text += fmt.Sprintf("; %s %s %s of %s", data.Exact(math.Abs(lost)), data.Describe(name).Unit, way, name)
	}
	return text + "; first at " + a.First
}

func (r *Report) homeLines() (lines []string) {
	tell := func(what string, ids []int64) {
		if len(ids) > 0 {
			lines = append(lines, fmt.Sprintf("%s %s: %s", what, data.Count(len(ids), "household"), data.Some(ids)))
		}
	}
	tell("added", r.Added)
	tell("extended", r.Changed)
	tell("no change in", r.Unchanged)
	tell("found no values of", r.WithoutValues)
	return lines
}

func recordLines(id, problem string) (lines []string) {
	if id != "" {
		lines = append(lines, "recorded as "+id)
	}
	if problem != "" {
		lines = append(lines, "this could not be recorded: "+problem)
	}
	return lines
}

func (r *Report) closingLines() []string {
	lines := recordLines(r.Record, r.RecordError)
	switch {
	case len(r.Written) == 0:
		return append(lines, "nothing has changed")
	case r.DryRun:
		return append(lines, "would write "+data.Some(r.Written))
	}
	return append(lines, fmt.Sprintf("wrote %s in %.2f s", data.Some(r.Written), r.Took.Seconds()))
}
