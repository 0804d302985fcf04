package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/transform/check"
)

// Names are the ways that a column may be called. The first that a file has counts.
type Names = component.List[string]

// Import says how to read one kind of file. It is an entry of the pipeline file's imports.
type Import struct {
	Name string `yaml:"name"`
	// Triggers choose the import by a file's path. Without any, it takes the files that have its columns.
	Triggers component.List[Pattern] `yaml:"triggers,omitempty"`
	// Reader is by default the one for the file's extension.
	Reader component.Spec[sheet.Reader] `yaml:"reader,omitempty"`
	// Decimal is the mark before the decimals, for a file that does not show it.
	Decimal string `yaml:"decimal,omitempty"`
	Time    Time   `yaml:"time"`

	// Supplier is by default the import's name, and Project the supplier's.
	Supplier string `yaml:"supplier,omitempty"`
	Project  Source `yaml:"project,omitempty"`
	Home     Source `yaml:"home,omitempty"`
	// Step is that of a new home's table. By default it follows from the stamps.
	Step data.Duration `yaml:"step,omitempty"`

	// Values and InputUnits are the defaults of the variables.
	Values     Kind       `yaml:"values,omitempty"`
	InputUnits string     `yaml:"input_units,omitempty"`
	Variables  []Variable `yaml:"variables"`
	// ZeroWhen makes an empty value 0 in the rows that it selects.
	ZeroWhen Selector `yaml:"zero_when,omitempty"`
	// EstimatedWhen selects the rows that are the supplier's estimates.
	EstimatedWhen Selector `yaml:"estimated_when,omitempty"`
	Quality       Quality  `yaml:"quality,omitempty"`

	// Table, if set, is a plain Parquet file to write in the place of homes. {name} in it stands for the input's name.
	Table component.Path `yaml:"table,omitempty"`

	builtIn bool
	// numbersTariffs says that the files tell the tariffs only by their register's number.
	numbersTariffs bool
}

// Time says when a row is.
type Time struct {
	Column Names `yaml:"column"`
	// OfDay has the time of day, if Column has only the date.
	OfDay  Names  `yaml:"time_of_day,omitempty"`
	Format string `yaml:"format,omitempty"`
	// Order is for dates that do not show theirs.
	Order ingest.DateOrder `yaml:"order,omitempty"`
	// Zone is that of stamps which name no offset. By default they are on the dataset's clock.
	Zone data.Zone `yaml:"zone,omitempty"`
	// Marks says which end of its step the stamp of an amount or a power is at.
	Marks Mark `yaml:"marks,omitempty"`
}

// Mark is "start" or "end". Empty means the end.
type Mark string

// Start is the Mark of a stamp that opens its step.
const Start Mark = "start"

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Mark) UnmarshalText(text []byte) error { return data.OneOf(m, text, Start, "end") }

// Kind says what a meter's values are.
type Kind string

// The kinds of values. A variable that is no meter is a sensor, whose values are averaged.
const (
	Readings Kind = "readings"
	Energy   Kind = "energy"
	Power    Kind = "power"
	sensor   Kind = "sensor"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Kind) UnmarshalText(text []byte) error { return data.OneOf(k, text, Readings, Energy, Power) }

// Pattern is a regular expression, which matches in any letter case.
type Pattern struct{ *regexp.Regexp }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	if p.Regexp, err = regexp.Compile("(?i)" + string(text)); err != nil {
		return fmt.Errorf(`%q is not a regular expression, such as .*\.csv`, text)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (p Pattern) MarshalText() ([]byte, error) { return []byte(p.asWritten()), nil }

func (p Pattern) asWritten() string { return strings.TrimPrefix(p.String(), "(?i)") }

// IsZero reports whether there is no pattern.
func (p Pattern) IsZero() bool { return p.Regexp == nil }

// find returns the pattern's first group in a text, or all that it matches if it has none.
func (p Pattern) find(text string) string {
	found := append(p.FindStringSubmatch(text), "")
	return found[min(p.NumSubexp(), 1, len(found)-1)]
}

// homeIn is find for a column's name, all of which is the id if the pattern has no group.
func (p Pattern) homeIn(column string) string {
	if p.NumSubexp() == 0 && p.MatchString(column) {
		return column
	}
	return p.find(column)
}

// Source says where the supplier's id of a home or a project is. At most one place is given.
type Source struct {
	Name   string `yaml:"name,omitempty"`
	Column Names  `yaml:"column,omitempty"`
	// Path finds the id in the file's path, and Columns in the header of a file with a column per home.
	Path    Pattern `yaml:"path,omitempty"`
	Columns Pattern `yaml:"columns,omitempty"`
	// Exact tells homes apart whose ids differ only in letter case or spaces.
	Exact bool `yaml:"exact,omitempty"`
}

func (s *Source) isEmpty() bool {
	return s.Name == "" && s.Column == nil && s.Path.IsZero() && s.Columns.IsZero()
}

// Validate implements the loader's check.
func (s *Source) Validate() error {
	if given := slices.DeleteFunc([]bool{s.Name == "", s.Column == nil, s.Path.IsZero(), s.Columns.IsZero()}, func(empty bool) bool { return empty }); len(given) > 1 {
		return errors.New("give only one of name, column, path and columns")
	}
	return nil
}

// Selector picks the rows in which each of some columns has one of some texts.
type Selector map[string]Names

// Variable says how to get one column.
type Variable struct {
	// Name is a meter's, a sensor's or any other. A meter's Diff stands for its energy.
	Name string `yaml:"name"`
	// Column is by default the name. With a column per home, {home} in it stands for the home's id.
	Column Names    `yaml:"column,omitempty"`
	When   Selector `yaml:"when,omitempty"`
	// TimeColumn is for a meter with stamps of its own.
	TimeColumn Names `yaml:"time_column,omitempty"`
	Values     Kind  `yaml:"values,omitempty"`
	// TwoWay says whether a grid's meter runs backward for the other direction. By default its values tell.
	TwoWay *bool `yaml:"two_way,omitempty"`

	// Values that equal a FillValue are null. The others go through the Converters, and then from InputUnits to Units.
	FillValue  component.List[float64]            `yaml:"fill_value,omitempty" alias:"_fillvalue"`
	Converters []component.Spec[ingest.Converter] `yaml:"converters,omitempty" alias:"data_converters"`
	InputUnits string                             `yaml:"input_units,omitempty"`
	// Units are fixed for the ETD's variables.
	Units string `yaml:"units,omitempty"`

	// Attrs has the bounds that checkers go by, such as valid_max.
	Attrs map[string]component.List[float64] `yaml:"attrs,omitempty"`
	// DType is float, or in a plain table also int or text.
	DType string `yaml:"dtype,omitempty"`
}

// Validate implements the loader's check.
func (v *Variable) Validate() error {
	var problems []error
	for name, bound := range v.Attrs {
		problems = append(problems, check.ValidateBound(name, bound))
	}
	switch {
	case strings.TrimSpace(v.Name) == "":
		return errors.New("a variable needs a name")
	case !slices.Contains([]string{"", "float", "int", "text"}, v.DType):
		return fmt.Errorf("the dtype is float, int or text, and not %q", v.DType)
	case v.InputUnits != "" && v.InputUnits != v.Units:
		_, err := ingest.UnitName(v.InputUnits)
		problems = append(problems, err)
	}
	return cmp.Or(problems...)
}

// Quality is the rules that the values are held to.
type Quality struct {
	// NoDefaults leaves out the ETD's own rules, which otherwise come first.
	NoDefaults bool            `yaml:"no_defaults,omitempty"`
	Managers   []check.Manager `yaml:"managers,omitempty" alias:"quality_management"`
}

// Validate implements the loader's check.
func (i *Import) Validate() error {
	switch step := time.Duration(i.Step); {
	case i.Name == "" || i.Time.Column == nil || len(i.Variables) == 0:
		return errors.New("an import needs a name, a time with its column, and variables")
	case i.Decimal != "" && i.Decimal != "." && i.Decimal != ",":
		return errors.New(`decimal is "." or ","`)
	case step != 0 && !slices.Contains(data.Steps(), step):
		return errors.New("the step is 5min, 15min, 30min or 1h")
	case !i.Project.Columns.IsZero() || i.Project.Exact:
		return errors.New("columns and exact are only for homes")
	case i.Time.Order != "" && i.Time.Format != "" && i.Time.Order != ingest.YearDayMonth && i.Time.Order != ingest.YearFirst:
		return errors.New("the time's format already gives the order of its dates")
	}
	known := []string{check.Coordinates, check.DataVariables, check.TimeName}
	for _, v := range i.Variables {
		t := i.target(&v)
		err := v.Validate()
		if err == nil {
			err = i.checkVariable(&v, t)
		}
		if err != nil {
			return fmt.Errorf("variable %s: %w", v.Name, err)
		} else if slices.Contains(known, t.name) {
			return fmt.Errorf("the name %s is taken", t.name)
		}
		known = append(known, t.name)
		if t.kind != sensor {
			known = append(known, t.meter.Diff())
		}
	}
	for _, m := range i.Quality.Managers {
		for _, name := range slices.Concat(m.ApplyTo, m.Exclude) {
			if !slices.ContainsFunc(known, func(other string) bool { return strings.EqualFold(other, data.Canonical(name)) }) {
				return fmt.Errorf("manager %q: %w", m.Name, data.Unknown(name, known))
			}
		}
	}
	return nil
}

func (i *Import) checkVariable(v *Variable, t target) error {
	described := data.Describe(v.Name)
	switch {
	case i.Table != "" && (v.When != nil || v.TimeColumn != nil || v.Values != ""):
		return errors.New("when, time_column and values are for homes, and not for a plain table")
	case v.TwoWay != nil && !t.isOfGrid():
		return errors.New("two_way is only for a home's import and export")
	case i.Table != "":
	case v.DType != "" && v.DType != "float" || v.Units != "" && described.Unit != "":
		return errors.New("in a home's table, the dtype and the ETD's units are fixed")
	case t.kind == sensor && described.Role != data.RoleMomentary && (v.Units == "" || v.Values != ""):
		// A mistyped meter must not pass as a column that the pipeline ignores.
		return fmt.Errorf("%w A column of your own needs units", addPeriod(data.Unknown(v.Name, data.DeliveredColumns())))
	case t.kind == sensor && (data.IsKey(t.name) || described.OfMeter() || described.Role == data.RoleDerived || v.Values != ""):
		return errors.New("only a meter has values; a column that the pipeline makes cannot be imported")
	}
	if t.inputUnits == "" || t.inputUnits == t.unit {
		return nil
	}
	return (&ingest.Units{Input: t.inputUnits}).Convert(nil, t.unit)
}

func addPeriod(err error) error {
	if strings.HasSuffix(err.Error(), "?") {
		return err
	}
	return fmt.Errorf("%w.", err) //nolint:revive,staticcheck // Another sentence follows.
}

// target is what a variable becomes.
type target struct {
	name  string
	kind  Kind
	meter data.Meter
	// unit is that of the values once they are converted: for power, kW or a volume per hour.
	unit, inputUnits string
}

func (t target) isAmounts() bool { return t.kind == Energy || t.kind == Power }

func (i *Import) target(v *Variable) target {
	described := data.Describe(strings.TrimSpace(v.Name))
	t := target{name: described.Name, kind: sensor, unit: cmp.Or(v.Units, described.Unit), inputUnits: v.InputUnits}
	if i.Table != "" {
		t.name = v.Name
		t.unit = v.Units
		return t
	}
	if m, err := data.ParseMeter(described.Name); err == nil {
		byName := map[bool]Kind{true: Energy}[described.Role == data.RoleDiff]
		t.name = m.String()
		t.meter = m
		t.kind = cmp.Or(v.Values, byName, i.Values, Readings)
		t.inputUnits = cmp.Or(v.InputUnits, i.InputUnits)
	}
	if t.kind == Power {
		t.unit = map[bool]string{true: "kW", false: t.unit + "/h"}[ingest.Quantity(t.unit) == "energy"]
	}
	return t
}
