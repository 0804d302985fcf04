package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
)

// This file decides which of a file's columns a source gives. Unless columns are named, those are
// the ones that hold measurements.

// chooseColumns sets those to read, by a table. One is text if most of its first cells are no numbers.
func (r *rowReader) chooseColumns(ctx context.Context, t *ingest.Table, files []file) (err error) {
	if r.fixed, err = r.findFixed(ctx, t, files); err != nil {
		return err
	}
	names, leftOut := r.columnsOf(t)
	if leftOut != nil {
		text := "left out " + strings.Join(leftOut, ", ") + "; name what you want in columns"
		if names == nil {
			return errors.New("no column holds measurements: " + text)
		}
		r.note(text)
		for _, column := range r.otherColumns(t) {
			if name := t.Header[column]; name != "" && !slices.Contains(names, name) {
				r.holdBack(name)
			}
		}
	}
	for _, name := range names {
		column, err := t.Column(name)
		if err != nil {
			return err
		}
		kind := store.Text
		if hasNumbers(t, column) {
			kind = store.Float
		}
		r.own = append(r.own, store.Field{Name: name, Kind: kind})
	}
	return nil
}

// hasNumbers reports whether at least half of a column's first values are numbers.
func hasNumbers(t *ingest.Table, column int) bool {
	votes := 0
	for _, row := range t.Top {
		if column >= len(row) {
			continue
		}
		switch text := row[column]; {
		case ingest.IsNumber(text) || text == "true" || text == "false":
			votes++
		case !ingest.IsNullWord(text) && text != sheet.Uncalculated:
			votes--
		}
	}
	return votes >= 0
}

// columnsOf returns the columns to read, and describes those that are left out without having been asked to.
func (r *rowReader) columnsOf(t *ingest.Table) (names, leftOut []string) {
	others := r.otherColumns(t)
	if r.Columns != nil {
		return r.namedColumns(t, others), nil
	}
	named := findAll(t.Header, slices.Concat(slices.Collect(maps.Keys(r.Rename)), r.Directions, r.ofDensity))
	for _, column := range others {
		name := t.Header[column]
		switch reason := r.whyLeftOut(t, column); {
		case reason == "" || slices.Contains(named, column):
			names = append(names, name)
		case name == "":
			leftOut = append(leftOut, fmt.Sprintf("column %d (%s)", column+1, reason))
		default:
			leftOut = append(leftOut, fmt.Sprintf("%s (%s)", name, reason))
		}
	}
	return names, leftOut
}

// otherColumns are those that have no use as a time, a key or a filter.
func (r *rowReader) otherColumns(t *ingest.Table) (columns []int) {
	inUse := slices.Concat(
		ingest.Find(t.Header, r.timeNames()...),
		ingest.Find(t.Header, r.issueColumn),
		findAll(t.Header, r.keyColumns()),
	)
	for column := range t.Header {
		if !slices.Contains(inUse, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func findAll(header, names []string) (columns []int) {
	for _, name := range names {
		columns = append(columns, ingest.Find(header, name)...)
	}
	return columns
}

// namedColumns lets a pattern stand for measurements alone, so that anything else takes its own name.
func (r *rowReader) namedColumns(t *ingest.Table, others []int) (names []string) {
	var measured []string
	for _, column := range others {
		if r.whyLeftOut(t, column) == "" {
			measured = append(measured, t.Header[column])
		}
	}
	for _, pattern := range r.Columns {
		matches := data.MatchNames(pattern, measured)
		if !isPattern(pattern) || len(matches) == 0 {
			matches = []string{pattern}
		}
		for _, name := range matches {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func isPattern(name string) bool { return strings.ContainsAny(name, "*?") }

// whyLeftOut is empty for a column of measurements.
func (r *rowReader) whyLeftOut(t *ingest.Table, column int) string {
	switch name := t.Header[column]; {
	case name == "":
		return "no name"
	case data.IsScratch(name):
		return "a by-product of pandas"
	case !hasNumbers(t, column):
		return "text"
	case data.IsSupplierID(name) || slices.ContainsFunc(r.firstCells(t, column), holdsIDs):
		return "ids"
	case hasPersonalName(name):
		return "personal by its name"
	case slices.Contains(r.fixed, name):
		return "never changes"
	}
	return ""
}
