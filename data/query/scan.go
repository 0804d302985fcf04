package query

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Query picks columns and rows of a table.
type Query struct {
	Table data.Table
	// Columns are names, or patterns with * and ?, such as "*Diff". A name may also
	// be of the index or the weather, which joins that. None means all of the
	// table's. The ids and ReadingDate always come first, and supplier ids only come by name.
	Columns []string
	// Where is a [Filter] on any of those names. A boolean column by itself means that it is true.
	Where string
	// Period bounds ReadingDate, as it is stored.
	Period data.Period
	// Metadata and Weather add all the columns of the index and of the weather.
	Metadata, Weather bool
}

// origin is where a column of a scan comes from.
type origin int

const (
	fromTable origin = iota
	fromIndex
	fromWeather
)

type scanColumn struct {
	store.Field
	origin origin
}

// Scan is a query that is ready to run. Nothing but footers has been read.
type Scan struct {
	Fields []store.Field

	dataset   *Dataset
	query     Query
	available map[string]scanColumn
	filter    Filter
	units     []scanUnit
	weather   bool // some column needs it
	joined    map[*Weather]data.Period
	notes     []string
}

// scanUnit is a household's rows or, with a household that stands for it, a project's.
type scanUnit struct {
	store.Rows
	home data.Household
}

// ParseTable finds a table by name, with or without ".parquet".
func ParseTable(name string) (data.Table, error) {
	var names []string
	for _, table := range AllTables() {
		names = append(names, string(table))
	}
	found, err := Resolve(strings.TrimSuffix(name, ".parquet"), names)
	return data.Table(found), err
}

// Scan checks a query, and leaves out the households that footers and metadata rule out.
func (d *Dataset) Scan(q Query) (*Scan, error) {
	if !d.Has(q.Table) && q.Table != Mapped && d.Has(data.Calculated) {
		return nil, fmt.Errorf("%s has no %s: either all homes have longer steps, or no run has had that stage and interval", d.Folders.Aggregate, q.Table)
	} else if !d.Has(q.Table) {
		return nil, fmt.Errorf("%s has no %s; run the pipeline first", d.Folders.Aggregate, q.Table)
	}
	units, err := d.scanUnits(q.Table)
	if err != nil {
		return nil, err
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
	if err := cmp.Or(s.pickColumns(own, all), s.parseFilter(all)); err != nil {
		return nil, err
	}
	homes := map[int64]data.Household{}
	for _, h := range slices.Backward(households) {
		homes[idOf(q.Table, store.Unit{Project: h.Project, Household: h.ID})] = h
	}
	for _, unit := range units {
		u := scanUnit{unit.Rows, homes[idOf(q.Table, unit)]}
		if u.home.ID = unit.Household; unit.Project != data.NoProject {
			u.home.Project = unit.Project
		}
		if s.mayMatch(u) {
			s.units = append(s.units, u)
		}
	}
	if s.weather {
		_, err = d.observations()
	}
	return s, err
}

// Empty reports that ids, metadata and statistics already rule every row out.
func (s *Scan) Empty() bool { return len(s.units) == 0 }

// scanUnits is Units, also for the mapped folder, of which it takes every household that has a table.
func (d *Dataset) scanUnits(table data.Table) (units []store.Unit, err error) {
	if table != Mapped {
		return d.Units(table)
	}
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

// findColumns returns the names of the table's own columns, and of all that can be asked for.
func (s *Scan) findColumns(units []store.Unit, households []data.Household) (own, all []string, err error) {
	s.available = map[string]scanColumn{}
	add := func(field store.Field, from origin) {
		if _, taken := s.available[field.Name]; !taken {
			s.available[field.Name], all = scanColumn{field, from}, append(all, field.Name)
		}
	}
	ofProjects := IsProjectTable(s.query.Table)
	if add(store.Field{Name: data.ProjectID, Kind: store.Int}, fromIndex); !ofProjects {
		add(store.Field{Name: data.HouseholdID, Kind: store.Int}, fromIndex)
	}
	for i, unit := range units {
		if i > 0 && unit.Path() == units[i-1].Path() {
			continue
		}
		for _, field := range unit.Fields() {
			if field.Kind == store.List || data.IsScratch(field.Name) {
				continue
			}
			add(field, fromTable)
			if column := s.available[field.Name]; column.origin == fromTable && !unit.AllNull(field.Name) {
				column.Kind, _ = column.Kind.Unite(field.Kind)
				s.available[field.Name] = column
			}
		}
	}
	own = slices.Clone(all)
	addWeather := func() {
		for _, v := range data.WeatherVariables() {
			add(store.Field{Name: v.Name, Kind: weatherKind(v)}, fromWeather)
		}
	}
	_, timed := s.available[data.ReadingDate]
	if !timed && (s.query.Weather || s.query.Period != data.Period{}) {
		return nil, nil, fmt.Errorf("%s has no %s to go by", s.query.Table, data.ReadingDate)
	}
	// Weerstation is the station that was joined if the weather is, and else the index's.
	if s.query.Weather {
		addWeather()
	}
	for _, name := range s.dataset.attributeNames() {
		if !ofProjects || s.dataset.isProjectAttribute(households, name) {
			add(store.Field{Name: name, Kind: attributeKind(households, name)}, fromIndex)
		}
	}
	if timed {
		addWeather()
	}
	return own, all, nil
}

// isProjectAttribute reports whether all households of each project agree on an attribute.
func (d *Dataset) isProjectAttribute(households []data.Household, name string) bool {
	for i := 1; i < len(households); i++ {
		if a, b := households[i-1], households[i]; a.Project == b.Project && Attribute(a, name) != Attribute(b, name) {
			return false
		}
	}
	return name != data.HouseholdID
}

func (s *Scan) pickColumns(own, all []string) error {
	names := slices.DeleteFunc(slices.Clone(own), func(name string) bool { return !data.IsKey(name) && name != "column" })
	own = slices.DeleteFunc(own, data.IsSupplierID)
	if len(s.query.Columns) == 0 {
		names = append(names, own...)
	}
	for _, pattern := range s.query.Columns {
		if pattern = strings.TrimSpace(pattern); strings.ContainsAny(pattern, "*?") {
			matches := MatchNames(pattern, own)
			if names = append(names, matches...); len(matches) == 0 {
				return fmt.Errorf("no column of %s matches %s", s.query.Table, pattern)
			}
			continue
		}
		name, err := Resolve(pattern, all)
		if _, unknown := Resolve(pattern, s.dataset.attributeNames()); err != nil && unknown == nil {
			return fmt.Errorf("%s differs between the homes of a project, so %s cannot have it", pattern, s.query.Table)
		}
		if v := data.Describe(pattern); err != nil && v.OfMeter() && s.query.Table != Mapped {
			return fmt.Errorf("%s has no %s; %s has every meter, and 'etd features' can resample it", s.query.Table, v.Name, data.Calculated)
		}
		if names = append(names, name); err != nil {
			return err
		}
	}
	for _, name := range all {
		if from := s.available[name].origin; from == fromIndex && s.query.Metadata && !data.IsPrivate(name) || from == fromWeather && s.query.Weather {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if column := s.available[name]; !slices.Contains(s.Fields, column.Field) {
			s.Fields, s.weather = append(s.Fields, column.Field), s.weather || column.origin == fromWeather
		}
	}
	return nil
}

func (s *Scan) parseFilter(names []string) (err error) {
	if s.filter, err = ParseFilter(s.query.Where, names); err != nil {
		return err
	}
	var errs []error
	s.filter.root.eachComparison(func(c *condition) {
		if c.name == "" {
			name, err := Resolve(c.value, names)
			if err == nil && s.available[name].Kind != store.Bool {
				err = fmt.Errorf("%s needs a comparison, as in %s > 0", name, name)
			}
			*c, errs = condition{name: name, operator: "==", value: "true"}, append(errs, err)
		}
		if column, known := s.available[c.name]; known {
			_, err := c.operand(column.Kind)
			errs, s.weather = append(errs, err), s.weather || column.origin == fromWeather
		}
	})
	return errors.Join(errs...)
}

// mayMatch goes by a unit's metadata and the statistics in its footer.
func (s *Scan) mayMatch(u scanUnit) bool {
	if stamps := u.Bounds(data.ReadingDate); stamps != nil && stamps.Kind == store.Time {
		first, last := stamps.Stamps()[0], stamps.Stamps()[1]
		if p := s.query.Period; p.First != 0 && last < p.First || p.Last != 0 && first > p.Last {
			return false
		}
	}
	return s.filter.root.may(func(c *condition) bool {
		switch s.available[c.name].origin {
		case fromIndex:
			return c.holds(Attribute(u.home, c.name))
		case fromTable:
			bounds := u.Bounds(c.name)
			return bounds == nil || c.mayHoldWithin(bounds)
		default:
			return true
		}
	})
}
