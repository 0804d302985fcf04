package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/sheet"
)

const statusSuffix = "-status.csv"

// statusPath is where a folder of partitions has its status table. That lies beside
// the folder, since readers take all that is in one for data.
func statusPath(folder string) string {
	absolute, _ := filepath.Abs(folder) // "." has no name of its own
	return cmp.Or(absolute, folder) + statusSuffix
}

// status tells which partition was built when, and for what time.
type status struct {
	path   string
	header []string
	// rows are by their first cell, as the file spells it.
	rows map[string][]string
}

// readStatus returns an empty one for a new folder.
func readStatus(ctx context.Context, folder, key string) (*status, error) {
	s := &status{
		path:   statusPath(folder),
		header: []string{key, "updatetime", "flag", "rows", "start", "end"},
		rows:   map[string][]string{},
	}
	err := sheet.NewCSV("").Read(ctx, sheet.File{Path: s.path}, func(table *sheet.Sheet) error {
		rows, err := table.All()
		for i, row := range rows {
			switch {
			case len(row) == 0:
			case len(row) != len(s.header), i == 0 && !slices.Equal(row, s.header):
				return fmt.Errorf("line %d: it is not the status of partitions by %s; write to another folder", i+1, key)
			case i > 0:
				s.rows[row[0]] = row
			}
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return s, sheet.Blame(s.path, err)
}

// spanOf returns the time that the partition of a value was built for.
func (s *status) spanOf(value string) (span frame.Span, found bool) {
	row := s.rows[export.AsCSVText(value)]
	if row == nil {
		return span, false
	}
	start, errStart := data.Calendar{}.ParseMoment(row[len(row)-2])
	end, errEnd := data.Calendar{}.ParseMoment(row[len(row)-1])
	return frame.Span{Start: start.First, End: end.First}, errStart == nil && errEnd == nil
}

func (s *status) update(value string, rows int, span frame.Span, now time.Time) {
	const succeeded = "1"
	s.rows[export.AsCSVText(value)] = []string{
		value, now.UTC().Format(time.DateTime), succeeded, strconv.Itoa(rows), span.Start.String(), span.End.String(),
	}
}

func (s *status) write(ctx context.Context) error {
	table := export.NewResultTable("", s.header...)
	for _, value := range slices.Sorted(maps.Keys(s.rows)) {
		var cells []any
		for _, cell := range s.rows[value] {
			cells = append(cells, cell)
		}
		table.Add(cells...)
	}
	return table.Write(ctx, s.path, nil)
}
