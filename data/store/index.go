package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
)

const (
	// MaxHouseholds is the most rows that an index or a review may have.
	MaxHouseholds = 100_000
)

// Index is the dataset's households, in order of project and id.
type Index struct {
	Households []data.Household
	// Columns names the metadata, in the file's order.
	Columns []string
	// Strays lists households that the review or the decisions name and the index does not.
	Strays []int64
	// renumbered tells of the decisions that have followed their home to another number.
	renumbered []string

	// These name batches, for the warnings.
	unreadBatches, unlistedBatches, strayBatches []string
}

// ReadIndex reads the index, and lays over it the review, if a path
// is given, and then the decisions made in the explorer.
func (f Folders) ReadIndex(review string) (*Index, error) {
	listed, err := readIndexRegister(f.IndexPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; a mapped folder holds index.parquet and a household_<id>_table.parquet for each home, and 'etd import FILE' makes one", err)
	}
	if err != nil {
		return nil, err
	}
	index := &Index{Columns: slices.DeleteFunc(slices.Clone(listed.header), isEntryColumn)}
	entries, err := listed.entries()
	if err != nil {
		return nil, err
	}
	reviewed := &register{}
	if review != "" {
		if reviewed, err = readReview(review); err != nil {
			return nil, err
		}
	} else if !slices.Contains(listed.header, data.Include) {
		return nil, fmt.Errorf("%s: there is no column %s to say which households to use", listed.path, data.Include)
	}
	overrides, err := reviewed.entries()
	if err != nil {
		return nil, err
	}
	if err := checkSameHomes(reviewed.path, overrides, entries); err != nil {
		return nil, err
	}
	if err := f.checkReviewedHomes(reviewed.path, overrides, entries); err != nil {
		return nil, err
	}
	homes := listByHome(entries)
	if slices.Contains(listed.header, ids.BatchColumn) || slices.Contains(reviewed.header, ids.BatchColumn) {
		index.unlistedBatches = homes.matchShards(f)
	}
	index.Strays, index.strayBatches = homes.review(overrides)
	for _, home := range slices.Sorted(maps.Keys(homes)) {
		if err := index.addHome(f, homes[home]); err != nil {
			return nil, err
		}
	}
	if err := index.checkIDs(listed.path); err != nil {
		return nil, err
	}
	if err := f.applyDecisions(index); err != nil {
		return nil, err
	}
	slices.SortFunc(index.Households, func(a, b data.Household) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.ID, b.ID))
	})
	return index, nil
}

// checkIDs makes sure that the id of a home in a further project is not another home's.
func (index *Index) checkIDs(path string) error {
	homes := make(map[int64]int64, len(index.Households))
	for _, h := range index.Households {
		if other, taken := homes[h.ID]; taken {
			return fmt.Errorf("%s: households %d and %d would both be %d, since one is in two projects; "+
				"give its batches one %s", path, other, ids.HomeOf(h), h.ID, data.ProjectID)
		}
		homes[h.ID] = ids.HomeOf(h)
	}
	return nil
}

// override applies the decisions. A home that is left out is so in its further projects too,
// unless there is a decision on that id.
func (index *Index) override(s *register) error {
	entries, err := s.entries()
	if err != nil {
		return err
	}
	decided := make(map[int64]entry, len(entries))
	for _, e := range entries {
		decided[e.ID] = e
	}
	known := make(map[int64]bool, len(index.Households))
	for i := range index.Households {
		h := &index.Households[i]
		known[h.ID] = true
		if e, found := decided[h.ID]; found {
			overrule(h, e)
		} else if e := decided[ids.HomeOf(*h)]; e.Status == data.LeftOut {
			overrule(h, e)
		}
	}
	for _, e := range entries {
		if !known[e.ID] {
			index.Strays = append(index.Strays, e.ID)
		}
	}
	return nil
}

// overrule takes over what a row says. A blank cell says nothing.
func overrule(h *data.Household, e entry) {
	if e.Project != data.NoProject {
		h.Project = e.Project
	}
	if e.Status != data.Unreviewed {
		h.Status = e.Status
		h.DecidedIn = e.DecidedIn
		h.Note = cmp.Or(e.Note, h.Note)
	}
}

// register is a small table about households, as text: the index, a review or the decisions.
type register struct {
	path     string
	header   []string // canonical names
	rows     [][]string
	firstRow int // the number that the user sees beside rows[0]
}

func readIndexRegister(path string) (*register, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	rows := file.Rows()
	if rows.Len() > MaxHouseholds {
		return nil, fmt.Errorf("%s: %d households is over the limit of %d", path, rows.Len(), MaxHouseholds)
	}
	reader, err := rows.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	s := &register{path: path, rows: make([][]string, rows.Len()), firstRow: 1}
	var column Column
	for _, field := range rows.Fields() {
		name := registerName(field.Name)
		isNeeded := isEntryColumn(name) && name != data.Notes || name == ids.BatchColumn
		if data.IsScratch(name) || !isNeeded && rows.Unreadable(field.Name) != nil {
			continue
		}
		if err := reader.Read(field, &column); err != nil {
			return nil, err
		}
		s.header = append(s.header, name)
		for row := range s.rows {
			s.rows[row] = append(s.rows[row], column.Text(row))
		}
	}
	return s, nil
}

// registerUnderHeader makes a register from the first row that names a key column, and those below it.
func registerUnderHeader(path string, rows [][]string, key string) (*register, bool) {
	for i, row := range rows {
		header := make([]string, len(row))
		for column, name := range row {
			header[column] = registerName(strings.TrimSpace(name))
		}
		if slices.Contains(header, key) {
			return &register{path: path, header: header, rows: rows[i+1:], firstRow: i + 2}, true
		}
	}
	return nil, false
}

// registerName is the canonical spelling of a register's column.
func registerName(name string) string {
	if strings.EqualFold(name, ids.BatchColumn) {
		return ids.BatchColumn
	}
	return data.Canonical(name)
}

func isEntryColumn(name string) bool {
	return name == data.HouseholdID || name == data.ProjectID || name == data.Include || name == data.Notes
}

type entry struct {
	data.Household
	batch int64
	row   int
}

// entries parses the rows. Empty ones and repeats are skipped.
func (s *register) entries() ([]entry, error) {
	if len(s.rows) > 0 && !slices.Contains(s.header, data.HouseholdID) {
		return nil, fmt.Errorf("%s: there is no column %s", s.path, data.HouseholdID)
	}
	for i, name := range s.header {
		if (isEntryColumn(name) || name == ids.BatchColumn) && slices.Index(s.header, name) != i {
			return nil, fmt.Errorf("%s: two columns are named %s", s.path, name)
		}
	}
	var entries []entry
	var problems []error
	type key struct{ home, batch int64 }
	seen := map[key]entry{}
	for i, cells := range s.rows {
		e := entry{row: s.firstRow + i, batch: ids.NoBatch}
		hasID, err := s.parseRow(cells, &e)
		earlier, repeated := seen[key{e.ID, e.batch}]
		switch {
		case err != nil:
			problems = append(problems, fmt.Errorf("%s: row %d: %w", s.path, e.row, err))
		case !hasID:
		case !repeated:
			seen[key{e.ID, e.batch}] = e
			entries = append(entries, e)
		case earlier.Project != e.Project || earlier.Status != e.Status:
			problems = append(problems, fmt.Errorf("%s: rows %d and %d disagree about household %d", s.path, earlier.row, e.row, e.ID))
		}
	}
	return entries, errors.Join(problems...)
}

func (s *register) parseRow(cells []string, e *entry) (hasID bool, err error) {
	h := &e.Household
	*h = data.Household{Project: data.NoProject, DecidedIn: filepath.Base(s.path), Metadata: map[string]string{}}
	for i, cell := range cells[:min(len(cells), len(s.header))] {
		cell = strings.TrimSpace(cell)
		if cell == "" {
			continue
		}
		switch s.header[i] {
		case data.HouseholdID:
			h.ID, err = ParseID(cell)
			hasID = true
		case data.ProjectID:
			h.Project, err = ParseID(cell)
		case ids.BatchColumn:
			e.batch, err = ParseID(cell)
		case data.Include:
			h.Status, err = ParseStatus(cell)
		case data.Notes:
			h.Note = cell
		default:
			h.Metadata[s.header[i]] = cell
		}
		if err != nil {
			return false, fmt.Errorf("column %s: %w", s.header[i], err)
		}
	}
	if !hasID && (h.Project != data.NoProject || h.Status != data.Unreviewed) {
		return false, fmt.Errorf("%s is empty", data.HouseholdID)
	}
	return hasID, nil
}

// ParseID is dataset.ParseID. // SHIM
func ParseID(text string) (int64, error) { return ids.Parse(text) }

// ParseStatus reads a cell of Meenemen.
func ParseStatus(text string) (data.Status, error) {
	switch strings.ToLower(text) {
	case "1", "1.0", "true", "waar", "yes", "ja":
		return data.Included, nil
	case "0", "0.0", "false", "onwaar", "no", "nee":
		return data.LeftOut, nil
	}
	return 0, fmt.Errorf("%q is neither true (1) nor false (0)", text)
}

// Warnings names the strays, and the batches that are not simply their home's. The index may be nil.
func (index *Index) Warnings() (warnings []string) {
	if index == nil {
		return nil
	}
	if len(index.Strays) > 0 {
		warnings = append(warnings, fmt.Sprintf("the review or the decisions name %s that the index does not have: %s",
			data.Count(len(index.Strays), "household"), data.Some(index.Strays)))
	}
	return slices.Concat(warnings, index.renumbered, index.batchWarnings())
}
