package query

import (
	"fmt"
	"maps"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/store"
)

// Query picks columns and rows of a table.
type Query struct {
	Table data.Table
	// Columns are names, or patterns with * and ?, such as "*Diff". A name may also
	// be of the index or the weather, which joins that. None means all of the
	// table's. The ids and ReadingDate always come first. A column that is not
	// known to be harmless, such as a supplier's id, comes only by its name.
	Columns []string
	// Where is an [expr.Condition] on any of those names. A boolean column by itself means that it is true.
	Where string
	// Period bounds ReadingDate, as it is stored.
	Period data.Period
	// Metadata and Weather add the harmless columns of the index, and all of the weather.
	Metadata, Weather bool
}

// Scan is a query that is ready to run. Nothing but footers has been read.
// It may run any number of times, but only [Scan.Read] may be called from several goroutines at once.
type Scan struct {
	// Fields are the columns of the result.
	Fields []store.Field

	dataset   *Dataset
	query     Query
	available map[string]scanColumn
	offered   []string // the names of those, in order
	where     expr.Condition
	units     []scanUnit
	weather   bool // some column needs it
	joined    map[*Weather]data.Period
	notes     []string
	heldBack  []string
}

// scanUnit is a home's rows or, with a home that stands for it, a project's.
type scanUnit struct {
	store.Rows
	home data.Household
}

// Scan checks a query, and leaves out the homes that footers and metadata rule out.
func (d *Dataset) Scan(q Query) (*Scan, error) {
	if !d.Has(q.Table) {
		return nil, d.missingError(q.Table)
	}
	units, err := d.exampleUnits(q.Table)
	if err != nil {
		return nil, err
	}
	if _, resampled := IntervalOf(q.Table); resampled && len(units) == 0 {
		return nil, fmt.Errorf("%s has no rows: all homes have longer steps", q.Table)
	}
	households, err := d.Households()
	if err != nil {
		return nil, err
	}

	s := &Scan{dataset: d, query: q, joined: map[*Weather]data.Period{}}
	own, all, err := s.findColumns(units, households)
	if err != nil {
		return nil, err
	}
	if err := s.pickColumns(own, all); err != nil {
		return nil, err
	}
	if err := s.parseWhere(all, households); err != nil {
		return nil, err
	}
	if err := s.pickUnits(units, households); err != nil {
		return nil, err
	}
	if s.weather {
		_, err = d.observations()
	}
	return s, err
}

func (d *Dataset) missingError(table data.Table) error {
	if table == Fine {
		return errNoFine
	}
	if table != Mapped && (d.Has(data.Calculated) || len(d.outputs) > 0 && !d.Has(data.Default)) {
		const why = "no run has had that stage and interval, or --tables left it out"
		return fmt.Errorf("%s has no %s: %s", d.Folders.Aggregate, table, why)
	}
	return fmt.Errorf("%s has no %s; run the pipeline first", d.Folders.Aggregate, table)
}

// pickUnits pairs each unit with its home, or with the first of its project, and keeps those that may match.
func (s *Scan) pickUnits(examples []store.Unit, households []data.Household) error {
	homes := map[int64]data.Household{}
	for _, h := range slices.Backward(households) {
		homes[idOf(s.query.Table, store.Unit{Project: h.Project, Household: h.ID})] = h
	}
	pick := func(unit store.Unit) {
		u := scanUnit{Rows: unit.Rows, home: homes[idOf(s.query.Table, unit)]}
		u.home.ID = unit.Household
		if unit.Project != data.NoProject {
			u.home.Project = unit.Project
		}
		if s.mayMatch(u) {
			s.units = append(s.units, u)
		}
	}
	if !s.dataset.isInParts(s.query.Table) {
		for _, unit := range examples {
			pick(unit)
		}
		return nil
	}
	for unit, err := range s.dataset.eachUnit(s.query.Table, s.projectsThatMayMatch(households)) {
		if err != nil {
			return err
		}
		pick(unit)
	}
	return nil
}

// projectsThatMayMatch goes by the index alone, so that the other projects' parts need not be opened.
func (s *Scan) projectsThatMayMatch(households []data.Household) func(project int64) bool {
	mayMatch := map[int64]bool{}
	for _, h := range households {
		mayMatch[h.Project] = mayMatch[h.Project] || s.mayMatch(scanUnit{home: h})
	}
	return func(project int64) bool {
		may, isListed := mayMatch[project]
		return may || !isListed
	}
}

// Homes returns the homes that the scan may have rows of or, in a project table, one for each project.
// In the table [Fine], a home is there once for each day.
func (s *Scan) Homes() (homes []data.Household) {
	for _, u := range s.units {
		homes = append(homes, u.home)
	}
	return homes
}

// HeldBack names the columns that may be personal, and were not asked for by name.
func (s *Scan) HeldBack() []string { return s.heldBack }

// Notes says which columns were held back and, after the scan has run, where the weather was lacking.
func (s *Scan) Notes() []string {
	notes := slices.Clone(s.notes)
	if len(s.heldBack) > 0 {
		notes = append(notes, "these columns may be personal, and come only if they are named in full: "+
			data.List(s.heldBack))
	}
	byNumber := func(a, b *Weather) int { return a.Number - b.Number }
	for _, w := range slices.SortedFunc(maps.Keys(s.joined), byNumber) {
		notes = append(notes, w.DescribeAssumption(), w.DescribeLacking(s.joined[w].First, s.joined[w].Last))
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// Empty reports that ids, metadata and statistics already rule every row out.
func (s *Scan) Empty() bool { return len(s.units) == 0 }

// exampleUnits returns those that show a table's columns: all, or of a table in parts the first.
func (d *Dataset) exampleUnits(table data.Table) ([]store.Unit, error) {
	if !d.isInParts(table) {
		return d.allUnits(table)
	}
	for unit, err := range d.Units(table) {
		return []store.Unit{unit}, err
	}
	return nil, nil
}

// allUnits also reads the mapped folder, of which it takes every home that has a table.
func (d *Dataset) allUnits(table data.Table) (units []store.Unit, err error) {
	if table == Fine {
		return d.fineUnits()
	}
	if table == Mapped {
		return d.mappedUnits()
	}
	for unit, err := range d.Units(table) {
		if err != nil {
			return nil, err
		}
		units = append(units, unit)
	}
	return units, nil
}

func (d *Dataset) mappedUnits() (units []store.Unit, err error) {
	for _, h := range d.Index.Households {
		rows, err := d.Folders.MappedRows(h.ID)
		if err != nil && h.Status == data.Included {
			return nil, err
		}
		if err == nil && rows.Len() > 0 {
			units = append(units, store.Unit{Project: h.Project, Household: h.ID, Rows: rows})
		}
	}
	return units, nil
}

func (s *Scan) parseWhere(names []string, households []data.Household) (err error) {
	s.where, err = expr.ParseCondition(s.query.Where, expr.Scope{
		Names:  names,
		Kind:   func(name string) store.Kind { return s.available[name].Kind },
		Values: func(name string) []string { return attributeValues(households, name) },
		Clock:  s.dataset.Clock,
	})
	for _, name := range s.where.Names() {
		s.weather = s.weather || s.available[name].origin == fromWeather
	}
	return err
}

// mayMatch goes by a unit's metadata and the statistics in its footer.
func (s *Scan) mayMatch(u scanUnit) bool {
	if stamps := u.Bounds(data.ReadingDate); stamps != nil && stamps.Kind == store.Time {
		first := stamps.Stamps()[0]
		last := stamps.Stamps()[1]
		period := s.query.Period
		if period.First != 0 && last < period.First || period.Last != 0 && first > period.Last {
			return false
		}
	}
	return s.where.MayHold(&openUnit{Scan: s, scanUnit: u})
}
