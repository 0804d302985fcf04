package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/query"
)

// This file decides which of a file's columns a source gives. Unless columns are named, those are
// the ones that hold measurements.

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
		ingest.Find(t.Header, r.timeNames()),
		findAll(t.Header, []string{r.issueColumn}),
		findAll(t.Header, r.by),
		findAll(t.Header, slices.Collect(maps.Keys(r.Where))),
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
		columns = append(columns, ingest.Find(header, []string{name})...)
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
		matches := query.MatchNames(pattern, measured)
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
	case !t.HasNumbers(column):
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
