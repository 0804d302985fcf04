package parquet

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
)

// Unit is the rows of one home, or of one project in a table without homes.
type Unit struct {
	Project, Household int64
	Rows
}

// Compare orders units by project and then home.
func (u Unit) Compare(other Unit) int {
	return cmp.Or(cmp.Compare(u.Project, other.Project), cmp.Compare(u.Household, other.Household))
}

type unitKey struct{ project, household int64 }

// Split divides a table by its ids, in order of project and home. For our
// own files, with a row group per unit, the footer is enough. An id that the
// table lacks is 0.
func (f *File) Split() ([]Unit, error) {
	found := map[unitKey]*Unit{}
	add := func(key unitKey, p part) {
		if found[key] == nil {
			found[key] = &Unit{Project: key.project, Household: key.household, Rows: Rows{files: []*File{f}}}
		}
		found[key].add(p)
	}
	for _, whole := range f.Rows().parts {
		project, sameProject := whole.constant(data.ProjectID)
		household, sameHousehold := whole.constant(data.HouseholdID)
		if sameProject && sameHousehold {
			add(unitKey{project: project, household: household}, whole)
			continue
		}
		const window = 1 << 20 // rows whose ids are in memory at once
		for from := 0; from < whole.to; from += window {
			p := whole
			p.span = span{from, min(from+window, whole.to)}
			if err := p.splitByID(add); err != nil {
				return nil, err
			}
		}
	}
	units := make([]Unit, 0, len(found))
	for _, unit := range found {
		units = append(units, *unit)
	}
	slices.SortFunc(units, Unit.Compare)
	return units, nil
}

// constant returns an id if the statistics show that every row has it.
func (p *part) constant(name string) (int64, bool) {
	l := p.file.leaf(name)
	if l == nil {
		return 0, true
	}
	c := p.chunk(name)
	return int64(c.low), l.Kind == Int && c.bounded && c.low == c.high && c.nulls == 0
}

// ConstantID returns the value of a column of ids if the statistics show that every row has it.
func (r Rows) ConstantID(field Field) (id int64, isConstant bool) {
	isID := field.Kind == Int && (field.Name == data.ProjectID || field.Name == data.HouseholdID)
	if !isID || len(r.parts) != 1 || !r.Has(field.Name) {
		return 0, false
	}
	return r.parts[0].constant(field.Name)
}

// splitByID hands over each stretch of rows with the same ids.
func (p *part) splitByID(add func(key unitKey, stretch part)) error {
	reader, err := p.rows().Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	projects, err := reader.readIDs(data.ProjectID)
	if err != nil {
		return err
	}
	households, err := reader.readIDs(data.HouseholdID)
	if err != nil {
		return err
	}
	for from := 0; from < p.len(); {
		to := from + 1
		for to < p.len() && projects[to] == projects[from] && households[to] == households[from] {
			to++
		}
		stretch := part{file: p.file, group: p.group, span: span{p.from + from, p.from + to}}
		add(unitKey{project: projects[from], household: households[from]}, stretch)
		from = to
	}
	return nil
}

func (r *Reader) readIDs(name string) ([]int64, error) {
	found := make([]int64, r.Len())
	if !r.Has(name) {
		return found, nil
	}
	var column Column
	if err := r.Read(Field{Name: name, Kind: Float}, &column); err != nil {
		return nil, err
	}
	for row, v := range column.Floats() {
		if v != math.Trunc(v) || math.Abs(v) > ids.Max {
			return nil, columnError(r.Path(), name, fmt.Errorf("%q is not a whole number", column.Text(row)))
		}
		found[row] = int64(v)
	}
	return found, nil
}

// add appends a stretch. Nearby stretches of one row group become one part,
// so that a table in which homes alternate is not decoded once per row.
func (r *Rows) add(stretch part) {
	n := len(r.parts)
	if n == 0 || r.parts[n-1].group != stretch.group || stretch.to-r.parts[n-1].from > MaxTableRows {
		r.parts = append(r.parts, stretch)
		return
	}
	last := &r.parts[n-1]
	pick := func(s span) {
		for row := s.from; row < s.to; row++ {
			last.picks = append(last.picks, int32(row-last.from))
		}
	}
	if last.picks == nil && last.to != stretch.from {
		pick(last.span)
	}
	if last.picks != nil {
		pick(stretch.span)
	}
	last.to = stretch.to
}
