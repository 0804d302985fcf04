package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/transform/check"
)

// Validate reports an import that could read no file, or whose keys contradict each other. Loading calls it.
func (i *Import) Validate() error {
	step := time.Duration(i.Step)
	ordersWrittenDates := i.Time.Order == ingest.DayFirst || i.Time.Order == ingest.MonthFirst
	switch {
	case i.Name == "" || i.Time.Column == nil || len(i.Variables) == 0:
		return errors.New("an import needs a name, a time with its column, and variables")
	case i.Decimal != "" && i.Decimal != "." && i.Decimal != ",":
		return errors.New(`decimal is "." or ","`)
	case step != 0 && !slices.Contains(data.Steps(), step):
		return errors.New("the step is 5min, 15min, 30min or 1h")
	case !i.Project.Columns.IsZero() || i.Project.Exact:
		return errors.New("columns and exact are only for homes")
	case i.NumberedTariffs && i.Time.Zone.IsZero():
		return errors.New("numbered_tariffs needs the time's zone, to know the hours of each tariff")
	case ordersWrittenDates && i.Time.Format != "":
		return errors.New("the time's format already gives the order of its dates")
	}

	names := []string{check.Coordinates, check.DataVariables, check.TimeName}
	for _, v := range i.Variables {
		t := i.target(&v)
		if err := i.checkVariable(&v, t); err != nil {
			return fmt.Errorf("variable %s: %w", v.Name, err)
		}
		if slices.Contains(names, t.name) {
			return fmt.Errorf("the name %s is taken", t.name)
		}
		names = append(names, t.name)
		if t.kind != kindSensor {
			names = append(names, t.meter.Diff())
		}
	}
	return i.Quality.checkNames(names)
}

// checkNames refuses a manager of a variable that the import does not have.
func (q *quality) checkNames(known []string) error {
	for _, m := range q.Managers {
		for _, name := range slices.Concat(m.ApplyTo, m.Exclude) {
			isMeant := func(other string) bool { return strings.EqualFold(other, data.Canonical(name)) }
			if !slices.ContainsFunc(known, isMeant) {
				return fmt.Errorf("manager %q: %w", m.Name, data.Unknown(name, known))
			}
		}
	}
	return nil
}

// Validate implements the loader's check.
func (s *idSource) Validate() error {
	if s.places() > 1 {
		return errors.New("give only one of name, column, path and columns")
	}
	return nil
}

// Validate implements the loader's check.
func (v *variable) Validate() error {
	if strings.TrimSpace(v.Name) == "" {
		return errors.New("a variable needs a name")
	}
	if !slices.Contains([]string{"", dtypeFloat, dtypeInt, dtypeText}, v.DType) {
		return fmt.Errorf("the dtype is float, int or text, and not %q", v.DType)
	}
	if v.Sum != nil && (v.Column != nil || len(v.Sum) < 2) {
		return errors.New("sum needs two columns or more, and takes the place of column")
	}
	if err := v.Attrs.check(); err != nil {
		return err
	}
	if v.InputUnits == "" || v.InputUnits == v.units() {
		return nil
	}
	_, err := ingest.UnitName(v.InputUnits)
	return err
}

// checkVariable checks one as a part of its import.
func (i *Import) checkVariable(v *variable, t target) error {
	if err := v.Validate(); err != nil {
		return err
	}
	isForHome := v.When != nil || v.TimeColumn != nil || v.Values != "" || v.Marks != "" || v.addends() != nil
	if i.Table != "" && isForHome {
		return errors.New("when, time_column, marks, sum and values are for homes, and not for a plain table")
	}
	if v.TwoWay != nil && !t.hasCounterpart() {
		return errors.New("two_way is only for a home's import and export, and for its battery")
	}
	if i.Table == "" {
		if err := v.checkForHome(t); err != nil {
			return err
		}
	}
	return ingest.Convert(nil, t.inputUnits, t.unit)
}

// checkForHome refuses what a home's table cannot have.
func (v *variable) checkForHome(t target) error {
	described := data.Describe(v.Name)
	ours, _ := ingest.UnitName(described.Unit)
	theirs, _ := ingest.UnitName(v.units())
	hasOtherUnit := v.units() != "" && described.Unit != "" && theirs != ours
	switch {
	case v.DType != "" && v.DType != dtypeFloat || hasOtherUnit:
		return errors.New("in a home's table, the dtype and the ETD's units are fixed")
	case t.kind != kindSensor:
		return nil
	case described.Role != data.RoleMomentary && (v.units() == "" || v.Values != ""):
		// A mistyped meter must not pass as a column that the pipeline ignores.
		return fmt.Errorf("%w A column of your own needs units", asSentence(data.Unknown(v.Name, etdVariables())))
	case data.IsKey(t.name) || described.OfMeter() || described.Role == data.RoleDerived || v.Values != "":
		return errors.New("only a meter has values; a column that the pipeline makes cannot be imported")
	}
	return nil
}

func asSentence(err error) error {
	if strings.HasSuffix(err.Error(), "?") {
		return err
	}
	return fmt.Errorf("%w.", err) //nolint:revive,staticcheck // Another sentence follows.
}

// checkIdleKeys refuses a key that would do nothing.
// That waits until the import takes a file, so that the pipeline file still opens.
func (i *Import) checkIdleKeys() error {
	if key, why := i.idleKey(); key != "" {
		return fmt.Errorf("import %s: the key %s does nothing: %s", i.Name, key, why)
	}
	for _, v := range i.Variables {
		isReckonedWith := v.fillValues() != nil || v.Converters != nil || v.InputUnits != "" || v.Attrs.bounds() != nil
		if v.DType == dtypeText && isReckonedWith {
			return fmt.Errorf("import %s: %s is text, so fill_value, converters, input_units and attrs do nothing",
				i.Name, v.Name)
		}
	}
	return nil
}

// idleKey returns the first of the import's own keys that does nothing, if there is one.
func (i *Import) idleKey() (key, why string) {
	if slices.ContainsFunc(i.Variables, func(v variable) bool { return i.target(&v).kind != kindSensor }) {
		return "", ""
	}
	why = "it is the default of meters, and there is none"
	if i.Table != "" {
		why = "a plain table has its rows as they are, and only its variables have units"
	}
	switch {
	case i.Values != "":
		return "values", why
	case i.InputUnits != "":
		return "input_units", why
	case i.Table == "":
		return "", ""
	case i.Home.places() > 0:
		return "home", why
	case i.Project.places() > 0:
		return "project", why
	case i.Supplier != "":
		return "supplier", why
	case i.Step != 0:
		return "step", why
	case i.ZeroWhen != nil:
		return "zero_when", why
	case i.EstimatedWhen != nil:
		return "estimated_when", why
	}
	return "", ""
}

// idleBounds notes the attrs that no checker can go by.
func (i *Import) idleBounds() (notes []string) {
	for _, v := range i.Variables {
		if v.Attrs.bounds() != nil && i.Quality.Managers == nil {
			notes = append(notes, fmt.Sprintf("the attrs of %s check nothing until quality has a manager, "+
				"such as one with CheckValidRange", v.Name))
		}
	}
	return notes
}
