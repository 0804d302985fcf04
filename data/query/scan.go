package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/store"
)

// Query picks columns and rows of a table.
type Query struct {
	Table data.Table
	// Columns are names, or patterns with * and ?, such as "*Diff". A name may also
	// be of the index or the weather, which joins that. None means all of the
	// table's. The ids and ReadingDate always come first. A column that is not known to be harmless comes only by its name.
	Columns []string
	// Where is an [expr.Condition] on any of those names. A boolean column by itself means that it is true.
	Where string
	// Period bounds ReadingDate, as it is stored.
	Period data.Period
	// Metadata and Weather add the harmless columns of the index, and all of the weather.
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
	where     expr.Condition
	units     []scanUnit
	weather   bool // some column needs it
	joined    map[*Weather]data.Period
	notes     []string
	heldBack  []string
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
		return nil, fmt.Errorf("%s has no %s: no run has had that stage and interval", d.Folders.Aggregate, q.Table)
	} else if !d.Has(q.Table) {
		return nil, fmt.Errorf("%s has no %s; run the pipeline first", d.Folders.Aggregate, q.Table)
	}
	units, err := d.scanUnits(q.Table)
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
	homes := map[int64]data.Household{}
	for _, h := range slices.Backward(households) {
		homes[idOf(q.Table, store.Unit{Project: h.Project, Household: h.ID})] = h
	}
	for _, unit := range units {
		u := scanUnit{unit.Rows, homes[idOf(q.Table, unit)]}
		u.home.ID = unit.Household
		if unit.Project != data.NoProject {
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
			s.available[field.Name] = scanColumn{field, from}
			all = append(all, field.Name)
		}
	}
	ofProjects := IsProjectTable(s.query.Table)
	add(store.Field{Name: data.ProjectID, Kind: store.Int}, fromIndex)
	if !ofProjects {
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
	if len(s.query.Columns) == 0 {
		names = append(names, s.harmless(own)...)
	}
	for _, pattern := range s.query.Columns {
		matches, err := s.match(strings.TrimSpace(pattern), own, all)
		if err != nil {
			return err
		}
		names = append(names, matches...)
	}
	for _, name := range all {
		if from := s.available[name].origin; from == fromIndex && s.query.Metadata || from == fromWeather && s.query.Weather {
			names = append(names, s.harmless([]string{name})...)
		}
	}
	for _, name := range names {
		if column := s.available[name]; !slices.Contains(s.Fields, column.Field) {
			s.Fields = append(s.Fields, column.Field)
			s.weather = s.weather || column.origin == fromWeather
		}
	}
	s.heldBack = slices.DeleteFunc(s.heldBack, func(name string) bool { return slices.Contains(names, name) })
	return nil
}

// match returns the column that a name stands for, or the table's own harmless ones that fit a pattern.
func (s *Scan) match(pattern string, own, all []string) ([]string, error) {
	name, err := Resolve(pattern, all)
	if err == nil {
		return []string{name}, nil
	}
	if strings.ContainsAny(pattern, "*?") {
		matches := MatchNames(pattern, own)
		if len(matches) == 0 {
			return nil, fmt.Errorf("no column of %s matches %s", s.query.Table, pattern)
		}
		if harmless := s.harmless(matches); len(harmless) > 0 {
			return harmless, nil
		}
		return nil, fmt.Errorf("the columns that match %s may be personal, so name them in full: %s", pattern, data.List(matches))
	}
	if _, unknown := Resolve(pattern, s.dataset.attributeNames()); unknown == nil {
		return nil, fmt.Errorf("%s differs between the homes of a project, so %s cannot have it", pattern, s.query.Table)
	}
	if v := data.Describe(pattern); v.OfMeter() && s.query.Table != Mapped {
		return nil, fmt.Errorf("%s has no %s; %s has every meter, and 'etd features' can resample it", s.query.Table, v.Name, data.Calculated)
	}
	return nil, err
}

// harmless returns those of some columns that need not be asked for by name, and notes the others.
func (s *Scan) harmless(names []string) (kept []string) {
	for _, name := range names {
		if s.isHarmless(s.available[name]) {
			kept = append(kept, name)
		} else if !slices.Contains(s.heldBack, name) {
			s.heldBack = append(s.heldBack, name)
		}
	}
	return kept
}

func (s *Scan) isHarmless(column scanColumn) bool {
	switch {
	case data.IsHarmlessMetadata(column.Name), column.IsCheck(), column.origin == fromWeather:
		return true
	case column.origin == fromIndex:
		return false
	}
	return data.IsModelColumn(column.Name)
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
		if p := s.query.Period; p.First != 0 && last < p.First || p.Last != 0 && first > p.Last {
			return false
		}
	}
	return s.where.MayHold(&openUnit{Scan: s, scanUnit: u})
}
