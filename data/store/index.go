package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
)

const (
	// MaxHouseholds is the most rows that an index or a review may have.
	MaxHouseholds = 100_000
	// maxID keeps ids exact when they are stored as floats.
	maxID = 1 << 53
)

// Index is the dataset's households, in order of project and id.
type Index struct {
	Households []data.Household
	// Columns names the metadata, in the file's order.
	Columns []string
	// Strays lists households that the review or the decisions name and the index does not.
	Strays []int64
}

// ReadIndex reads the index, and lays over it the review workbook, if a path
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
	for _, e := range entries {
		index.Households = append(index.Households, e.Household)
	}
	if review != "" {
		workbook, err := readReview(review)
		if err != nil {
			return nil, err
		}
		if err := index.override(workbook); err != nil {
			return nil, err
		}
	} else if !slices.Contains(listed.header, data.Include) {
		return nil, fmt.Errorf("%s: there is no column %s to say which households to use", listed.path, data.Include)
	}
	if err := f.applyDecisions(index); err != nil {
		return nil, err
	}
	slices.SortFunc(index.Households, func(a, b data.Household) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.ID, b.ID))
	})
	return index, nil
}

func (index *Index) override(s *register) error {
	entries, err := s.entries()
	if err != nil {
		return err
	}
	byID := make(map[int64]*data.Household, len(index.Households))
	for i := range index.Households {
		byID[index.Households[i].ID] = &index.Households[i]
	}
	for _, e := range entries {
		h := byID[e.ID]
		if h == nil {
			index.Strays = append(index.Strays, e.ID)
			continue
		}
		if e.Project != data.NoProject {
			h.Project = e.Project
		}
		if e.Status != data.Unreviewed {
			h.Status, h.DecidedIn, h.Note = e.Status, e.DecidedIn, cmp.Or(e.Note, h.Note)
		}
	}
	return nil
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
		if field.Kind == List || data.IsScratch(field.Name) {
			continue
		}
		if err := reader.Read(field, &column); err != nil {
			return nil, err
		}
		s.header = append(s.header, field.Name)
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
			header[column] = data.Canonical(strings.TrimSpace(name))
		}
		if slices.Contains(header, key) {
			return &register{path: path, header: header, rows: rows[i+1:], firstRow: i + 2}, true
		}
	}
	return nil, false
}

func isEntryColumn(name string) bool {
	return name == data.HouseholdID || name == data.ProjectID || name == data.Include || name == data.Notes
}

type entry struct {
	data.Household
	row int
}

// entries parses the rows. Empty ones and repeats are skipped.
func (s *register) entries() ([]entry, error) {
	if len(s.rows) > 0 && !slices.Contains(s.header, data.HouseholdID) {
		return nil, fmt.Errorf("%s: there is no column %s", s.path, data.HouseholdID)
	}
	for i, name := range s.header {
		if isEntryColumn(name) && slices.Index(s.header, name) != i {
			return nil, fmt.Errorf("%s: two columns are named %s", s.path, name)
		}
	}
	var entries []entry
	var problems []error
	seen := map[int64]entry{}
	for i, cells := range s.rows {
		e := entry{row: s.firstRow + i}
		hasID, err := s.parseRow(cells, &e.Household)
		earlier, repeated := seen[e.ID]
		switch {
		case err != nil:
			problems = append(problems, fmt.Errorf("%s: row %d: %w", s.path, e.row, err))
		case !hasID:
		case !repeated:
			seen[e.ID], entries = e, append(entries, e)
		case earlier.Project != e.Project || earlier.Status != e.Status:
			problems = append(problems, fmt.Errorf("%s: rows %d and %d disagree about household %d", s.path, earlier.row, e.row, e.ID))
		}
	}
	return entries, errors.Join(problems...)
}

func (s *register) parseRow(cells []string, h *data.Household) (hasID bool, err error) {
	*h = data.Household{Project: data.NoProject, DecidedIn: filepath.Base(s.path), Metadata: map[string]string{}}
	for i, cell := range cells[:min(len(cells), len(s.header))] {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		}
		switch s.header[i] {
		case data.HouseholdID:
			h.ID, err = ParseID(cell)
			hasID = true
		case data.ProjectID:
			h.Project, err = ParseID(cell)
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

// ParseID reads the id of a household or a project.
func ParseID(text string) (int64, error) {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || v != math.Trunc(v) || v < 0 || v >= maxID {
		return 0, fmt.Errorf("%q is not an id, which is a whole number from 0 on", text)
	}
	return int64(v), nil
}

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

// Warnings names the strays, if there are any. The index may be nil.
func (index *Index) Warnings() []string {
	if index == nil || len(index.Strays) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the review or the decisions name %s that the index does not have: %s", data.Count(len(index.Strays), "household"), data.Some(index.Strays))}
}
