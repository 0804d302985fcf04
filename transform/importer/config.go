package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/transform/check"
)

// Import says how to read one kind of file. It is an entry of the pipeline file's imports,
// and docs/import-keys.md describes its keys.
type Import struct {
	Name string `yaml:"name"`
	// Triggers choose the import by a file's path. Without any, it takes the files that have its columns.
	Triggers component.List[pattern] `yaml:"triggers,omitempty"`
	// Needs has columns without which a file is not for this import.
	Needs []string `yaml:"needs,omitempty"`
	// PassOver fits the paths of files that come along with the data, and that no variable is in.
	PassOver pattern `yaml:"pass_over,omitempty"`
	// Reader is by default the one for the file's extension.
	Reader component.Spec[sheet.Reader] `yaml:"reader,omitempty"`
	// Decimal is the mark before the decimals, for a file that does not show it.
	Decimal string   `yaml:"decimal,omitempty"`
	Time    timeKeys `yaml:"time"`

	// Supplier is by default the import's name, and Project the supplier's.
	Supplier string   `yaml:"supplier,omitempty"`
	Project  idSource `yaml:"project,omitempty"`
	Home     idSource `yaml:"home,omitempty"`
	// Step is that of a new home's table. By default it follows from the stamps.
	Step data.Duration `yaml:"step,omitempty"`

	// Path, Values and InputUnits are the defaults of the variables.
	Path       pattern    `yaml:"path,omitempty"`
	Values     kind       `yaml:"values,omitempty"`
	InputUnits string     `yaml:"input_units,omitempty"`
	Variables  []variable `yaml:"variables"`
	// ZeroWhen makes an empty value 0 in the rows that it selects.
	ZeroWhen selector `yaml:"zero_when,omitempty"`
	// EstimatedWhen selects the rows that are the supplier's estimates.
	EstimatedWhen selector `yaml:"estimated_when,omitempty"`
	// NumberedTariffs says that the files tell the tariffs only by their register's number. The variables then
	// have register 1 as the low tariff, and the hours in which it runs decide.
	NumberedTariffs bool    `yaml:"numbered_tariffs,omitempty"`
	Quality         quality `yaml:"quality,omitempty"`

	// Table, if set, is a plain Parquet file to write in the place of homes.
	// {name} in it stands for the input's name.
	Table component.Path `yaml:"table,omitempty"`

	builtIn bool
}

// timeKeys say when a row is.
type timeKeys struct {
	Column component.List[string] `yaml:"column"`
	// OfDay has the time of day, if Column has only the date.
	OfDay  component.List[string] `yaml:"time_of_day,omitempty"`
	Format string                 `yaml:"format,omitempty"`
	// Order is for dates that do not show theirs.
	Order ingest.DateOrder `yaml:"order,omitempty"`
	// Zone is that of stamps which name no offset. By default they are on the dataset's clock.
	Zone data.Zone `yaml:"zone,omitempty"`
	// Marks says which end of its step the stamp of an amount or a power is at.
	Marks mark `yaml:"marks,omitempty"`
}

// mark is the end of its step that a stamp is at. Empty means the end.
type mark string

const (
	marksStart mark = "start"
	marksEnd   mark = "end"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *mark) UnmarshalText(text []byte) error { return data.OneOf(m, text, marksStart, marksEnd) }

// kind says what a meter's values are.
type kind string

// The kinds of values. A variable that is no meter is a sensor, whose values are averaged.
const (
	kindReadings kind = "readings"
	kindEnergy   kind = "energy"
	kindPower    kind = "power"
	kindSensor   kind = "sensor"
	// kindDaily is only in the configuration: readings that start again each day, and that become energy.
	kindDaily kind = "daily_counter"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *kind) UnmarshalText(text []byte) error {
	return data.OneOf(k, text, kindReadings, kindEnergy, kindPower, kindDaily)
}

// pattern is a regular expression, which matches in any letter case.
type pattern struct{ *regexp.Regexp }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *pattern) UnmarshalText(text []byte) (err error) {
	if p.Regexp, err = regexp.Compile("(?i)" + string(text)); err != nil {
		return fmt.Errorf(`%q is not a regular expression, such as .*\.csv`, text)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (p pattern) MarshalText() ([]byte, error) { return []byte(p.asWritten()), nil }

func (p pattern) asWritten() string { return strings.TrimPrefix(p.String(), "(?i)") }

// IsZero reports whether there is no pattern.
func (p pattern) IsZero() bool { return p.Regexp == nil }

// find returns the pattern's first group in a text, or all that it matches if it has none.
func (p pattern) find(text string) string {
	found := p.FindStringSubmatch(text)
	if found == nil {
		return ""
	}
	return found[min(p.NumSubexp(), 1)]
}

// homeIn is find for a column's name, all of which is the id if the pattern has no group.
func (p pattern) homeIn(column string) string {
	if p.NumSubexp() == 0 && p.MatchString(column) {
		return column
	}
	return p.find(column)
}

// idSource says where the supplier's id of a home or a project is. At most one place is given.
type idSource struct {
	Name   string                 `yaml:"name,omitempty"`
	Column component.List[string] `yaml:"column,omitempty"`
	// Path finds the id in the file's path, and Columns in the header of a file with a column per home.
	Path    pattern `yaml:"path,omitempty"`
	Columns pattern `yaml:"columns,omitempty"`
	// Exact tells homes apart whose ids differ only in letter case or spaces.
	Exact bool `yaml:"exact,omitempty"`
}

// places counts those that are given.
func (s *idSource) places() (n int) {
	for _, isGiven := range []bool{s.Name != "", s.Column != nil, !s.Path.IsZero(), !s.Columns.IsZero()} {
		if isGiven {
			n++
		}
	}
	return n
}

// selector picks the rows in which each of some columns has one of some texts.
// A text that ends in * stands for any that starts so.
type selector map[string]component.List[string]

// variable says how to get one column.
type variable struct {
	// Name is a meter's, a sensor's or any other. A meter's Diff stands for its energy.
	Name string `yaml:"name"`
	// Column is by default the name. With a column per home, {home} in it stands for the home's id.
	Column component.List[string] `yaml:"column,omitempty"`
	// Sum has the columns that add up to it, in the place of Column. They may be in different files.
	Sum []string `yaml:"sum,omitempty"`
	// Path limits it to the files and sheets whose name it fits.
	Path pattern  `yaml:"path,omitempty"`
	When selector `yaml:"when,omitempty"`
	// TimeColumn is for a meter with stamps of its own.
	TimeColumn component.List[string] `yaml:"time_column,omitempty"`
	// Marks is as that of the time, and here also holds for readings: with start, each is of its step's end.
	Marks  mark `yaml:"marks,omitempty"`
	Values kind `yaml:"values,omitempty"`
	// TwoWay says whether a meter runs backward for the other direction. By default its values tell.
	TwoWay *bool `yaml:"two_way,omitempty"`

	// Values that equal a FillValue are null. The others go through the Converters, and then from InputUnits to Units.
	FillValue  component.List[float64]            `yaml:"fill_value,omitempty" alias:"_fillvalue"`
	Converters []component.Spec[ingest.Converter] `yaml:"converters,omitempty" alias:"data_converters"`
	InputUnits string                             `yaml:"input_units,omitempty"`
	// Units are fixed for the ETD's variables.
	Units string `yaml:"units,omitempty"`

	Attrs attrs `yaml:"attrs,omitempty"`
	// DType is float, or in a plain table also int or text.
	DType string `yaml:"dtype,omitempty"`
}

const (
	dtypeFloat = "float"
	dtypeInt   = "int"
	dtypeText  = "text"
)

// quality is the rules that the values are held to.
type quality struct {
	// NoDefaults leaves out the ETD's own rules, which otherwise come first.
	NoDefaults bool            `yaml:"no_defaults,omitempty"`
	Managers   []check.Manager `yaml:"managers,omitempty" alias:"quality_management"`
}

// target is what a variable becomes.
type target struct {
	name  string
	kind  kind
	meter data.Meter
	// unit is that of the values once they are converted: for power, kW or a volume per hour.
	unit, inputUnits string
	// isDailyCounter says that the readings start again each day.
	isDailyCounter bool
}

func (t target) isAmounts() bool { return t.kind == kindEnergy || t.kind == kindPower }

func (t target) isOfGrid() bool { return t.kind != kindSensor && isGridMeter(t.meter) }

func isGridMeter(m data.Meter) bool { return m.IsImport() || m.IsExport() }

// needsOtherUnit reports values that have to be converted.
func (t target) needsOtherUnit() bool { return t.inputUnits != "" && t.inputUnits != t.unit }

func (i *Import) target(v *variable) target {
	if i.Table != "" {
		return target{name: v.Name, kind: kindSensor, unit: v.units(), inputUnits: v.InputUnits}
	}
	described := data.Describe(strings.TrimSpace(v.Name))
	unit := cmp.Or(described.Unit, v.units())
	m, err := data.ParseMeter(described.Name)
	if err != nil {
		return target{name: described.Name, kind: kindSensor, unit: unit, inputUnits: v.InputUnits}
	}

	usualKind := cmp.Or(i.Values, kindReadings)
	if described.Role == data.RoleDiff {
		usualKind = kindEnergy
	}
	t := target{
		name:       m.String(),
		kind:       cmp.Or(v.Values, usualKind),
		meter:      m,
		unit:       unit,
		inputUnits: cmp.Or(v.InputUnits, i.InputUnits),
	}
	if t.kind == kindDaily {
		t.kind = kindReadings
		t.isDailyCounter = true
	}
	if t.kind == kindPower {
		t.unit = unit + "/h"
		if ingest.Quantity(unit) == "energy" {
			t.unit = "kW"
		}
	}
	return t
}
