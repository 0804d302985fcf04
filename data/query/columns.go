package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/private"
	"github.com/etd-explorer/etd/data/store"
)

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

// findColumns returns the names of the table's own columns, and of all that can be asked for.
func (s *Scan) findColumns(units []store.Unit, households []data.Household) (own, all []string, err error) {
	s.available = map[string]scanColumn{}
	ofProjects := IsProjectTable(s.query.Table)
	s.offer(store.Field{Name: data.ProjectID, Kind: store.Int}, fromIndex)
	if !ofProjects {
		s.offer(store.Field{Name: data.HouseholdID, Kind: store.Int}, fromIndex)
	}
	s.offerStored(units)
	own = slices.Clone(s.offered)

	_, timed := s.available[data.ReadingDate]
	if !timed && (s.query.Weather || s.query.Period != data.Period{}) {
		return nil, nil, fmt.Errorf("%s has no %s to go by", s.query.Table, data.ReadingDate)
	}
	// Weerstation is the station that was joined if the weather is, and else the index's.
	if s.query.Weather {
		s.offerWeather()
	}
	for _, name := range s.dataset.AttributeNames() {
		if !ofProjects || isProjectAttribute(households, name) {
			s.offer(store.Field{Name: name, Kind: attributeKind(households, name)}, fromIndex)
		}
	}
	if timed {
		s.offerWeather()
	}
	return own, s.offered, nil
}

// offer makes a column available, unless an earlier one has its name.
func (s *Scan) offer(field store.Field, from origin) {
	if _, taken := s.available[field.Name]; !taken {
		s.available[field.Name] = scanColumn{Field: field, origin: from}
		s.offered = append(s.offered, field.Name)
	}
}

// offerStored offers the columns of the units' files, each as a kind that holds the values of all.
func (s *Scan) offerStored(units []store.Unit) {
	for i, unit := range units {
		if i > 0 && unit.Path() == units[i-1].Path() {
			continue
		}
		for _, field := range unit.Fields() {
			if field.Kind == store.List || data.IsScratch(field.Name) {
				continue
			}
			s.offer(field, fromTable)
			if column := s.available[field.Name]; column.origin == fromTable && !unit.AllNull(field.Name) {
				column.Kind, _ = column.Kind.Unite(field.Kind)
				s.available[field.Name] = column
			}
		}
	}
}

func (s *Scan) offerWeather() {
	for _, v := range data.WeatherVariables() {
		s.offer(store.Field{Name: v.Name, Kind: weatherKind(v)}, fromWeather)
	}
}

// isProjectAttribute reports whether all homes of each project agree on an attribute. They are in order of project.
func isProjectAttribute(households []data.Household, name string) bool {
	for i := 1; i < len(households); i++ {
		previous := households[i-1]
		h := households[i]
		if previous.Project == h.Project && Attribute(previous, name) != Attribute(h, name) {
			return false
		}
	}
	return name != data.HouseholdID
}

// meterColumn is the key that names the meter in the tables without time.
const meterColumn = "column"

// pickColumns sets the scan's fields: the keys, the columns that were asked for, and those that are joined.
func (s *Scan) pickColumns(own, all []string) error {
	names := slices.DeleteFunc(slices.Clone(own), func(name string) bool {
		return !data.IsKey(name) && name != meterColumn
	})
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
		from := s.available[name].origin
		if from == fromIndex && s.query.Metadata || from == fromWeather && s.query.Weather {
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
	name, err := data.Resolve(pattern, all)
	if err == nil {
		return []string{name}, nil
	}
	if strings.ContainsAny(pattern, "*?") {
		matches := data.MatchNames(pattern, own)
		if len(matches) == 0 {
			return nil, fmt.Errorf("no column of %s matches %s", s.query.Table, pattern)
		}
		if harmless := s.harmless(matches); len(harmless) > 0 {
			return harmless, nil
		}
		return nil, fmt.Errorf("the columns that match %s may be personal, so name them in full: %s",
			pattern, data.List(matches))
	}
	if _, unknown := data.Resolve(pattern, s.dataset.AttributeNames()); unknown == nil {
		return nil, fmt.Errorf("%s differs between the homes of a project, so %s cannot have it",
			pattern, s.query.Table)
	}
	if s.query.Table == Fine {
		return nil, fmt.Errorf("%s has no %s, but only what was delivered: %s", Fine, pattern,
			data.List(slices.DeleteFunc(slices.Clone(own), data.IsKey)))
	}
	if v := data.Describe(pattern); v.OfMeter() && s.query.Table != Mapped {
		return nil, fmt.Errorf("%s has no %s; %s has every meter, and 'etd features' can resample it",
			s.query.Table, v.Name, data.Calculated)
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
	case private.IsHarmlessMetadata(column.Name), column.IsCheck(), column.origin == fromWeather:
		return true
	case column.origin == fromIndex:
		return false
	}
	return private.IsModelColumn(column.Name)
}
