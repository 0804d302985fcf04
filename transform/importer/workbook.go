package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/store"
)

// What a supplier's workbook calls its own ids.
const (
	supplierHome    = "HuisId"
	supplierProject = "ProjectId"
)

// workbook is a sheet with a row per home: a supplier's metadata, or a review.
type workbook struct {
	*delivery
	isReview bool
	header   []string
	rows     []map[string]string // without the empty cells
	lines    []int32
}

var (
	indexColumns = []string{
		data.HouseholdID, data.SupplierHouseholdID, data.ProjectID, data.SupplierProjectID, data.Supplier, data.Include, data.Notes,
		data.Station, data.FloorArea, data.BuildYear, data.HouseType, data.SolarPanels, data.PanelPower,
	}
	commaNumber = regexp.MustCompile(`^(-?\d+),(\d{1,2}|\d{4,})$`)
)

func indexName(heading string) string {
	for _, name := range indexColumns {
		if plain := ingest.Plain(heading); plain == ingest.Plain(name) || data.IsSupplierID(name) && plain+"leverancier" == ingest.Plain(name) {
			return name
		}
	}
	return data.Canonical(heading)
}

// readWorkbook reports whether a sheet is one: it has a column of ids, and another that an index has.
func (j *job) readWorkbook(ctx context.Context, d *delivery, table *ingest.Table) (bool, error) {
	at := table.HeaderWith([]string{data.HouseholdID, data.SupplierHouseholdID, supplierHome})
	if at < 0 {
		return false, nil
	}
	b := &workbook{delivery: d}
	known := 0
	var columns ingest.Columns
	for column, heading := range table.Top[at] {
		if name := indexName(heading); slices.Contains(b.header, name) {
			return true, fmt.Errorf("two columns are named %s", name)
		} else if name != "" {
			b.header = append(b.header, name)
			columns.Texts = append(columns.Texts, column)
			if slices.Contains(indexColumns, name) {
				known++
			}
		}
	}
	if known < 2 {
		return false, nil
	}
	table.UseHeader(at)
	b.isReview = slices.Contains(b.header, data.Include) || slices.Contains(b.header, data.ProjectID)
	d.report = &FileReport{Name: d.name, Import: map[bool]string{true: "a review", false: "a supplier's metadata"}[b.isReview]}
	j.report.Files = append(j.report.Files, d.report)
	j.books = append(j.books, b)
	if err := j.stage(); err != nil {
		return true, err
	}
	return true, table.Parse(ctx, columns, func(rows *ingest.Rows) error {
		for row, line := range rows.Lines {
			cells := map[string]string{}
			for i, name := range b.header {
				text, err := indexText(name, rows.Texts[i][row])
				if err != nil {
					return fmt.Errorf("line %d, column %s: %w", line, name, err)
				} else if text != "" {
					cells[name] = text
				}
			}
			b.rows = append(b.rows, cells)
			b.lines = append(b.lines, line)
		}
		d.report.Rows = len(b.rows)
		if len(b.rows) > store.MaxHouseholds {
			return fmt.Errorf("it has over %d rows, and so is no list of homes; 'etd import --suggest' drafts an import for it", store.MaxHouseholds)
		}
		return nil
	})
}

// indexText spells a cell as the index does.
func indexText(name, text string) (string, error) {
	switch {
	case name == data.SupplierHouseholdID && scientific.MatchString(text):
		return "", errors.New(roundedError(text))
	case text == "" || data.IsSupplierID(name) || name == data.Notes:
	case name == data.HouseholdID || name == data.ProjectID:
		id, err := store.ParseID(text)
		return strconv.FormatInt(id, 10), err
	case name == data.Include:
		status, err := store.ParseStatus(text)
		return strconv.FormatBool(status == data.Included), err
	default:
		number := commaNumber.ReplaceAllString(text, "$1.$2")
		if v, err := strconv.ParseFloat(number, 64); err == nil && strings.Contains(number, ".") {
			return strconv.FormatFloat(v, 'f', -1, 64), nil
		}
	}
	return strings.Clone(text), nil
}

// find returns the index's row for a workbook's, or -1.
func (x *index) find(cells map[string]string, byName map[string][]int) (int, error) {
	name := cells[data.SupplierHouseholdID]
	supplier := cmp.Or(x.Supplier, cells[data.Supplier])
	id, err := store.ParseID(cells[data.HouseholdID])
	if name == "" {
		if row, found := x.byID[id]; found && err == nil {
			return row, nil
		}
		return -1, nil
	}
	rows := slices.DeleteFunc(slices.Clone(byName[keyOf("", name).name]), func(row int) bool {
		theirs := x.get(data.Supplier, row)
		return supplier != "" && theirs != "" && !strings.EqualFold(theirs, supplier)
	})
	// Each of these narrows the homes of that name, as long as one is left.
	for _, other := range [][2]string{{data.Supplier, supplier}, {data.HouseholdID, cells[data.HouseholdID]}, {data.SupplierProjectID, cells[data.SupplierProjectID]}} {
		fitting := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !strings.EqualFold(x.get(other[0], row), other[1]) })
		if len(fitting) > 0 {
			rows = fitting
		}
	}
	isRespelled := func(row int) bool { return x.get(data.SupplierHouseholdID, row) != name }
	if exact := slices.DeleteFunc(slices.Clone(rows), isRespelled); len(exact) > 0 {
		rows = exact
	}
	switch {
	case len(rows) == 0:
		return -1, nil
	case len(rows) > 1:
		return -1, fmt.Errorf("%d suppliers have a home %q; name one with --supplier", len(rows), name)
	case err == nil && x.get(data.HouseholdID, rows[0]) != cells[data.HouseholdID]:
		return -1, fmt.Errorf("home %q is household %s, and ids never change; the workbook says %d", name, x.get(data.HouseholdID, rows[0]), id)
	}
	return rows[0], nil
}

// mergeBooks lets a review overrule the index. A supplier's metadata that differs from it is a conflict.
func (x *index) mergeBooks(books []*workbook) error {
	byName := map[string][]int{}
	for row := 0; row < x.rows && len(books) > 0; row++ {
		name := keyOf("", x.get(data.SupplierHouseholdID, row)).name
		byName[name] = append(byName[name], row)
	}
	var problems []error
	for _, b := range books {
		var clash conflicts
		seen := map[int]int32{}
		merged := 0
		for i, cells := range b.rows {
			row, err := x.find(cells, byName)
			if earlier, twice := seen[row]; twice && row >= 0 {
				err = fmt.Errorf("line %d is about the same home", earlier)
			}
			seen[row] = b.lines[i]
			if err != nil {
				problems = append(problems, fmt.Errorf("%s, line %d: %w", b.name, b.lines[i], err))
			} else if row < 0 {
				x.report.adjustRow(reason{Dropped, "about a home that has no data yet, or is another supplier's"}, b.delivery, b.lines[i], nil, 0)
			} else {
				merged += x.mergeRow(b, i, row, &clash)
			}
		}
		b.report.Notes = append(b.report.Notes, data.Count(merged, "cell")+" of the index changed")
		problems = append(problems, x.settle(b.name+" differs from the index", clash))
	}
	return errors.Join(problems[:min(len(problems), mostProblems)]...)
}

func (x *index) mergeRow(b *workbook, i, row int, clash *conflicts) (changed int) {
	for _, name := range b.header {
		text := b.rows[i][name]
		old := x.get(name, row)
		if name == data.Include && old != "" {
			old, _ = indexText(name, old)
		}
		// Who a home is to its supplier stays, so that its next delivery finds it.
		isProject := name == data.SupplierProjectID
		if text == "" || text == old || isProject && strings.EqualFold(text, old) || old != "" && !isProject && (name == data.Supplier || data.IsSupplierID(name)) {
			continue
		}
		// An import that knew no project gave it the supplier's name.
		if old != "" && !b.isReview && (!isProject || old != x.get(data.Supplier, row)) {
			clash.add(func() string { return fmt.Sprintf("line %d: %s is %q, and was %q", b.lines[i], name, text, old) })
			if x.OnConflict != Replace {
				x.report.adjustRow(kept, b.delivery, b.lines[i], nil, 0)
				continue
			}
			x.report.adjustRow(replaced, b.delivery, b.lines[i], nil, 0)
		}
		if isProject && old != "" && b.rows[i][data.ProjectID] == "" {
			x.findProjects()
			x.set(name, row, text)
			x.join(row)
		}
		x.set(name, row, text)
		changed++
	}
	return changed
}
