package ingest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data/sheet"
)

// This file turns a table with times across its columns into one with a row for each time.

// The columns that such a table gets, after those of its own that are no times.
const (
	acrossTime  = "time"
	acrossValue = "value"
)

// clockTime fits a time of day, and a period between two. Its group is the time, or the end of the period.
var clockTime = regexp.MustCompile(`^(?:\d\d?:\d\d ?- ?)?(\d\d?:\d\d(?::\d\d)?)$`)

// across is a header whose columns are mostly moments, or times of day.
type across struct {
	line          int
	header        []string
	labels, times []int
}

// findAcross looks at the first row that has several times, which must have numbers below them.
func (t *Table) findAcross() *across {
	const enoughTimes = 4 // a row of data may have a start, an end and when it was made
	for at, row := range t.Top[:max(len(t.Top)-1, 0)] {
		a := &across{line: t.lines[at], header: slices.Clone(row)}
		for column, name := range row {
			if clockTime.MatchString(name) || IsMoment(name) && !IsNumber(name) {
				a.times = append(a.times, column)
				a.header[column] = clockTime.ReplaceAllString(name, "$1")
			} else {
				a.labels = append(a.labels, column)
			}
		}
		if len(a.times) < enoughTimes {
			continue
		}
		isNoValue := func(column int) bool {
			number, _ := SplitUnit(cell(t.Top[at+1], column))
			return !IsNumber(number) && !IsNullWord(number)
		}
		if slices.ContainsFunc(a.times, isNoValue) {
			return nil
		}
		// A day whose columns end with midnight ends with the next day's.
		if last := &a.header[a.times[len(a.times)-1]]; strings.Trim(*last, "0:") == "" {
			*last = "24:00"
		}
		return a
	}
	return nil
}

// turned gives each value of a batch a row, which keeps the number of its line.
func (a *across) turned(batch sheet.Batch) sheet.Batch {
	return func(visit func(int, []string) error) error {
		row := make([]string, len(a.labels)+2)
		return batch(func(line int, cells []string) error {
			if line < a.line || width(cells) == 0 {
				return nil
			}
			for i, column := range a.labels {
				row[i] = cell(cells, column)
			}
			if line == a.line {
				return visit(line, append(row[:len(a.labels)], acrossTime, acrossValue))
			}
			for _, column := range a.times {
				if err := visit(line, append(row[:len(a.labels)], a.header[column], cell(cells, column))); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

// turn makes the table one with a row for each time, if they are across its columns.
func (t *Table) turn() error {
	a := t.findAcross()
	if a == nil {
		return nil
	}
	next := t.next
	t.next = func() (sheet.Batch, error, bool) {
		batch, err, found := next()
		return a.turned(batch), err, found
	}
	return t.readTop(a.turned(t.first))
}
