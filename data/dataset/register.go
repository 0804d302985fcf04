package dataset

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/internal/parquet"
	"github.com/etd-explorer/etd/data/store"
)

// register is a small table about homes, as text: the index, a review or the decisions.
type register struct {
	path     string
	header   []string // canonical names
	rows     [][]string
	firstRow int // the number that the user sees beside rows[0]
}

func (r *register) has(column string) bool { return slices.Contains(r.header, column) }

func readIndexRegister(path string) (*register, error) {
	file, err := parquet.Open(path)
	if err != nil {
		return nil, err
	}
	rows := file.Rows()
	if rows.Len() > MaxHouseholds {
		return nil, fmt.Errorf("%s: %d homes is over the limit of %d", path, rows.Len(), MaxHouseholds)
	}
	reader, err := rows.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	r := &register{path: path, rows: make([][]string, rows.Len()), firstRow: 1}
	var column store.Column
	for _, field := range rows.Fields() {
		name := registerName(field.Name)
		isNeeded := isEntryColumn(name) && name != data.Notes || name == ids.BatchColumn
		if data.IsScratch(name) || !isNeeded && rows.Unreadable(field.Name) != nil {
			continue
		}
		if err := reader.Read(field, &column); err != nil {
			return nil, err
		}
		r.header = append(r.header, name)
		for row := range r.rows {
			r.rows[row] = append(r.rows[row], column.Text(row))
		}
	}
	return r, nil
}

// registerName is the canonical spelling of a register's column.
func registerName(name string) string {
	if strings.EqualFold(name, ids.BatchColumn) {
		return ids.BatchColumn
	}
	return data.Canonical(name)
}

// isEntryColumn reports whether a column has a field of its own in a [data.Household], and so is no metadata.
func isEntryColumn(name string) bool {
	return name == data.HouseholdID || name == data.ProjectID || name == data.Include || name == data.Notes
}

// entry is a row of a register.
type entry struct {
	data.Household
	batch int64
	row   int
}

// entries parses the rows. Empty ones and repeats are skipped.
func (r *register) entries() ([]entry, error) {
	if len(r.rows) > 0 && !r.has(data.HouseholdID) {
		return nil, fmt.Errorf("%s: there is no column %s", r.path, data.HouseholdID)
	}
	for i, name := range r.header {
		if (isEntryColumn(name) || name == ids.BatchColumn) && slices.Index(r.header, name) != i {
			return nil, fmt.Errorf("%s: two columns are named %s", r.path, name)
		}
	}
	var entries []entry
	var problems []error
	type key struct{ home, batch int64 }
	seen := map[key]entry{}
	for i, cells := range r.rows {
		e := entry{row: r.firstRow + i, batch: ids.NoBatch}
		hasID, err := r.parseRow(cells, &e)
		about := key{home: e.ID, batch: e.batch}
		earlier, repeated := seen[about]
		switch {
		case err != nil:
			problems = append(problems, fmt.Errorf("%s: row %d: %w", r.path, e.row, err))
		case !hasID:
		case !repeated:
			seen[about] = e
			entries = append(entries, e)
		case earlier.Project != e.Project || earlier.Status != e.Status:
			problems = append(problems, fmt.Errorf("%s: rows %d and %d disagree about household %d",
				r.path, earlier.row, e.row, e.ID))
		}
	}
	return entries, errors.Join(problems...)
}

func (r *register) parseRow(cells []string, e *entry) (hasID bool, err error) {
	h := &e.Household
	*h = data.Household{Project: data.NoProject, DecidedIn: filepath.Base(r.path), Metadata: map[string]string{}}
	for i, cell := range cells[:min(len(cells), len(r.header))] {
		cell = strings.TrimSpace(cell)
		if cell == "" {
			continue
		}
		switch r.header[i] {
		case data.HouseholdID:
			h.ID, err = ids.Parse(cell)
			hasID = true
		case data.ProjectID:
			h.Project, err = ids.Parse(cell)
		case ids.BatchColumn:
			e.batch, err = ids.Parse(cell)
		case data.Include:
			h.Status, err = parseStatus(cell)
		case data.Notes:
			h.Note = cell
		default:
			h.Metadata[r.header[i]] = cell
		}
		if err != nil {
			return false, fmt.Errorf("column %s: %w", r.header[i], err)
		}
	}
	if !hasID && (h.Project != data.NoProject || h.Status != data.Unreviewed) {
		return false, fmt.Errorf("%s is empty", data.HouseholdID)
	}
	return hasID, nil
}
