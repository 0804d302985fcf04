// Package readback turns the columns of household_imputed into the series that imputation left behind.
// It also understands the files of earlier releases and of etdtransform.
package readback

import (
	"cmp"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Series reads one meter of a home into new memory. A meter that the run did not impute comes back as delivered.
func Series(table *store.GridReader, m data.Meter, limits data.Limits) (*impute.Series, error) {
	var failure error
	read := func(name string) []float64 {
		values, err := table.ReadSeries(name, &store.Column{})
		failure = cmp.Or(failure, err)
		return values
	}
	tableLimit := limits.PerStep(m, table.Grid.Step)
	if !table.Has(m.Columns().OldDiff) {
		readings := read(m.String())
		diffs := read(filledName(table, m))
		if failure != nil {
			return nil, failure
		}
		return new(impute.Unfilled(readings, diffs, tableLimit)), nil
	}

	s := &impute.Series{
		Readings:  read(m.Columns().Original),
		Original:  read(m.Columns().OldDiff),
		Average:   read(m.Columns().Average),
		Filled:    read(filledName(table, m)),
		IsCounted: table.Method() == string(fill.Analog),
	}
	types := read(m.Columns().ImputeType)
	if failure != nil {
		return nil, failure
	}
	var used data.Method
	s.Methods, used = methodsOf(types, decoderOf(table, m))
	s.Reread = used & data.Reread
	s.Limit = impute.OwnLimit(s.Original, tableLimit)
	if used&(data.Mended|data.Corrected) != 0 {
		// The limit was that of the Diffs as they were mended, which are not stored.
		_, highest := data.Extremes(s.Filled)
		s.Limit = max(tableLimit, highest)
	}
	return s, dropUnflagged(table, m, s)
}

// decoderOf returns what the codes in a meter's impute type mean to the program that wrote them.
func decoderOf(table *store.GridReader, m data.Meter) func(code int64) data.Method {
	switch {
	case table.IsByteWide(m.Columns().ImputeType): // from before etdtransform used bits
		return data.OlderMethod
	case table.IsOurs() && table.Method() == "":
		return data.FirstReleaseMethod
	}
	return func(code int64) data.Method { return data.Method(code) }
}

// methodsOf returns each row's method, and all of them together.
func methodsOf(types []float64, decode func(int64) data.Method) (methods []data.Method, used data.Method) {
	methods = make([]data.Method, len(types))
	for row, code := range types {
		if code > 0 {
			methods[row] = decode(int64(code))
			used |= methods[row]
		}
	}
	return methods, used
}

// dropUnflagged clears the type of a value that is_imputed says was not
// imputed, as etdtransform's 2026 line writes for values that it only marks.
func dropUnflagged(table *store.GridReader, m data.Meter, s *impute.Series) error {
	if table.IsOurs() || !table.Has(m.Columns().IsImputed) {
		return nil
	}
	flags, err := table.ReadSeries(m.Columns().IsImputed, &store.Column{})
	if err != nil {
		return err
	}
	for row, flag := range flags {
		if flag == 0 && s.Filled[row] == s.Original[row] {
			s.Methods[row] = 0
		}
	}
	return nil
}

// filledName allows for the calculated table, which has another name for the Diff of PV.
func filledName(table *store.GridReader, m data.Meter) string {
	if table.Has(m.Diff()) {
		return m.Diff()
	}
	return m.CalculatedDiff()
}
