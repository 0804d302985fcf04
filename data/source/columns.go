package source

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/query"
)

// This file decides which of a file's columns a source gives. Unless columns are named, those are
// the ones that hold measurements. That goes by the cells, since a name does not tell what is personal.

const (
	// A whole number of this many digits may be a telephone, customer or citizen number.
	// A home's meter that counts in Wh stays below it.
	labelDigits = 9
	// No measurement is this large, and an EAN always is, also after a spreadsheet made it 5,41449E+17.
	leastCode = 1e15
)

// columnsOf returns the columns to read, and describes those that are left out without having been asked to.
func (r *rowReader) columnsOf(t *ingest.Table) (names, leftOut []string) {
	others := r.otherColumns(t)
	if r.Columns != nil {
		return r.namedColumns(t, others), nil
	}
	toRename := findAll(t.Header, slices.Collect(maps.Keys(r.Rename)))
	for _, column := range others {
		name := t.Header[column]
		switch reason := whyLeftOut(t, column); {
		case reason == "" || slices.Contains(toRename, column):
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
		if whyLeftOut(t, column) == "" {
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
func whyLeftOut(t *ingest.Table, column int) string {
	switch name := t.Header[column]; {
	case name == "":
		return "no name"
	case data.IsScratch(name):
		return "a by-product of pandas"
	case !t.HasNumbers(column):
		return "text"
	case data.IsSupplierID(name) || holdsIDs(t, column):
		return "ids"
	}
	return ""
}

// holdsIDs reports whether a column's first numbers label something and measure nothing.
// Long whole numbers do so if they are written as a telephone number is, or if the same few come back.
func holdsIDs(t *ingest.Table, column int) bool {
	long := 0
	distinct := map[string]bool{}
	for _, row := range t.Top {
		if column >= len(row) {
			continue
		}
		cell := strings.TrimSuffix(row[column], ".0")
		size, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		digits := strings.TrimPrefix(cell, "+")
		if err != nil || size < leastCode && strings.Trim(digits, "0123456789") != "" {
			continue
		}
		isTelephone := len(digits) > labelDigits && (cell[0] == '+' || cell[0] == '0' && cell[1] != '0')
		if size >= leastCode && data.IsFinite(size) || isTelephone {
			return true
		}
		if len(strings.TrimLeft(digits, "0")) >= labelDigits {
			long++
			distinct[digits] = true
		}
	}
	return long > 0 && 2*len(distinct) <= long
}
