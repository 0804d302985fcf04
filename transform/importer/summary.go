package importer

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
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

// Summary tells in some lines what was read and written.
func (r *Report) Summary() (lines []string) {
	const shown = 10
	if r.DryRun {
		lines = append(lines, "a dry run: none of this is stored")
	}
	rows := 0
	for i, file := range r.Files {
		if rows += file.Rows; i < shown {
			lines = append(lines, fmt.Sprintf("read %s as %s: %s", file.Name, file.Import, data.Count(file.Rows, "row")))
			for _, note := range file.Notes {
				lines = append(lines, "  "+note)
			}
		}
	}
	if len(r.Files) > shown {
		lines = append(lines, fmt.Sprintf("and %d more files: %s in all", len(r.Files)-shown, data.Count(rows, "row")))
	}
	if len(r.PassedOver) > 0 {
		lines = append(lines, "passed over "+data.Some(r.PassedOver))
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
