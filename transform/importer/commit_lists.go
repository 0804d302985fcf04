package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
)

// mergeLists lets a review overrule the index. A supplier's metadata that differs from it is a conflict.
func (x *index) mergeLists(lists []*homeList) error {
	if len(lists) == 0 {
		return nil
	}
	byName := map[string][]int{}
	for row := range x.rows {
		name := fold(x.get(data.SupplierHouseholdID, row))
		byName[name] = append(byName[name], row)
	}
	var problems []error
	for _, list := range lists {
		problems = append(problems, x.mergeList(list, byName)...)
	}
	return joinFirst(problems)
}

func (x *index) mergeList(list *homeList, byName map[string][]int) (problems []error) {
	var clash conflicts
	lines := map[int]int32{} // by the index's row
	changed := 0
	for _, listed := range list.rows {
		row, err := x.find(listed, byName)
		if earlier, twice := lines[row]; twice && row != noRow {
			err = fmt.Errorf("line %d is about the same home", earlier)
		}
		lines[row] = listed.line
		switch {
		case err != nil:
			problems = append(problems, fmt.Errorf("%s: %w", list.where(listed.line), err))
		case row == noRow:
			x.job.report.adjustRow(unknownHome, list.input, listed.line)
		default:
			changed += x.mergeRow(list, listed, row, &clash)
		}
	}
	list.report.Notes = append(list.report.Notes, data.Count(changed, "cell")+" of the index changed")
	if err := Refuse.refuse(list.name+" differs from the index", clash); err != nil {
		problems = append(problems, err)
	}
	return problems
}

func (x *index) supplierOf(listed listRow) string {
	return cmp.Or(x.job.Supplier, listed.cells[data.Supplier])
}

const noRow = -1

// find returns the index's row for a list's, or noRow. It goes by the supplier's id, if the list has that.
func (x *index) find(listed listRow, byName map[string][]int) (int, error) {
	name := listed.cells[data.SupplierHouseholdID]
	id := listed.cells[data.HouseholdID]
	if name == "" {
		number, err := dataset.ParseID(id)
		if row, found := x.byID[number]; found && err == nil {
			return row, nil
		}
		return noRow, nil
	}

	rows := x.likeliest(byName[fold(name)], listed)
	switch {
	case len(rows) == 0:
		return noRow, nil
	case len(rows) > 1:
		return noRow, fmt.Errorf("%d suppliers have a home %q; name one with --supplier", len(rows), name)
	}
	if own := x.get(data.HouseholdID, rows[0]); id != "" && id != own {
		return noRow, fmt.Errorf("home %q is household %s, and ids never change; the workbook says %s", name, own, id)
	}
	return rows[0], nil
}

// likeliest returns those among the rows with a home's name that fit a list's row best.
func (x *index) likeliest(namesakes []int, listed listRow) []int {
	supplier := x.supplierOf(listed)
	rows := slices.DeleteFunc(slices.Clone(namesakes), func(row int) bool {
		theirs := x.get(data.Supplier, row)
		return supplier != "" && theirs != "" && !strings.EqualFold(theirs, supplier)
	})
	// Each of these narrows them, as long as one is left.
	narrow := func(column, text string, equal func(a, b string) bool) {
		fitting := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !equal(x.get(column, row), text) })
		if len(fitting) > 0 {
			rows = fitting
		}
	}
	narrow(data.Supplier, supplier, strings.EqualFold)
	narrow(data.HouseholdID, listed.cells[data.HouseholdID], strings.EqualFold)
	narrow(data.SupplierProjectID, listed.cells[data.SupplierProjectID], strings.EqualFold)
	narrow(data.SupplierHouseholdID, listed.cells[data.SupplierHouseholdID], func(a, b string) bool { return a == b })
	return rows
}

// mergeRow returns how many of the index's cells it changed.
func (x *index) mergeRow(list *homeList, listed listRow, row int, clash *conflicts) (changed int) {
	id, _ := x.id(data.HouseholdID, row)
	policy := x.job.policyOf(id)
	for _, name := range list.header {
		text := listed.cells[name]
		old := x.get(name, row)
		if name == data.Include {
			old, _ = dataset.IndexText(name, old) // another program may have written 1 for true
		}
		if !isNews(name, text, old) {
			continue
		}
		// An import that knew no project gave it the supplier's name.
		isProject := name == data.SupplierProjectID
		wasUnknown := old == "" || isProject && old == x.get(data.Supplier, row)
		if !list.isReview && !wasUnknown {
			if !policy.settles() {
				clash.add(func() string { return fmt.Sprintf("line %d: %s is %q, and was %q", listed.line, name, text, old) })
			}
			if policy != Replace {
				x.job.report.adjustRow(kept, list.input, listed.line)
				continue
			}
			x.job.report.adjustRow(replaced, list.input, listed.line)
		}

		movesHome := isProject && old != "" && listed.cells[data.ProjectID] == ""
		if movesHome {
			x.findProjects() // as they were before
		}
		x.set(name, row, text)
		if movesHome {
			x.join(row)
		}
		changed++
	}
	return changed
}

// isNews reports whether a list's cell would change the index's.
func isNews(column, text, old string) bool {
	switch {
	case text == "" || text == old:
		return false
	case column == data.SupplierProjectID:
		return !strings.EqualFold(text, old)
	case column == data.Supplier || data.IsSupplierID(column):
		return old == "" // who a home is to its supplier stays, so that its next delivery finds it
	}
	return true
}
