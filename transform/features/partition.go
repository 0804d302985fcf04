package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
)

const (
	partitionFile = "part.parquet"
	statusSuffix  = "-status.csv"
)

// statusPath is the table of what was updated when. It lies beside the folder, since readers take all that is in one for data.
func statusPath(folder string) string {
	absolute, _ := filepath.Abs(folder) // "." has no name of its own
	return cmp.Or(absolute, folder) + statusSuffix
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// writePartitions replaces those that it has rows for, together or not at all.
func (s stream) writePartitions(ctx context.Context) error {
	staging, err := store.StageFolder(s.Out)
	if err != nil {
		return err
	}
	defer staging.Close()
	// Only under the lock is the status sure to be the last.
	status, err := s.readStatus(ctx)
	if err != nil {
		return err
	}
	var file *store.Writer
	defer func() {
		if file != nil {
			file.Abandon()
		}
	}()
	rows := map[string]int{}
	taken := map[string]string{}
	err = s.each(ctx, s.encode, func(r *built) (err error) {
		value := r.Key.Get(s.PartitionBy)
		if _, open := rows[value]; !open {
			if other, clash := taken[strings.ToLower(value)]; clash {
				return fmt.Errorf("%s differs only in letter case, so some systems would give both one folder", other)
			} else if taken[strings.ToLower(value)] = value; file != nil {
				err = file.Close()
			}
			if err != nil {
				return err
			}
			name := escape(s.PartitionBy) + "=" + escape(value)
			if err := s.checkHistory(name, status[export.AsCSVText(value)]); err != nil {
				return err
			}
			file, err = s.startPartition(staging, name)
		}
		rows[value] += len(r.Rows)
		if err != nil {
			return err
		}
		return file.Append(r.chunks)
	})
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	if err := s.checkOthers(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := staging.Commit(); err != nil {
		return err
	}
	for value, count := range rows {
		status[export.AsCSVText(value)] = []string{value, s.Now.UTC().Format(time.DateTime), "1", strconv.Itoa(count), s.span.Start.String(), s.span.End.String()}
	}
	table := export.NewBuilder(s.statusHeader()...)
	for _, value := range slices.Sorted(maps.Keys(status)) {
		var cells []any
		for _, cell := range status[value] {
			cells = append(cells, cell)
		}
		table.Add(cells...)
	}
	return table.Columns().Write(context.WithoutCancel(ctx), statusPath(s.Out), nil)
}

func (s stream) startPartition(staging *store.Staging, name string) (*store.Writer, error) {
	entries, _ := os.ReadDir(filepath.Join(s.Out, name)) // a new one has none
	for _, entry := range entries {
		if entry.Name() != partitionFile && !strings.ContainsAny(entry.Name()[:1], "._") {
			return nil, fmt.Errorf("%s is another program's, and its rows would be there twice; move it away", filepath.Join(s.Out, name, entry.Name()))
		}
	}
	s.Partitions = append(s.Partitions, name)
	if err := os.MkdirAll(staging.Path(name), 0o777); err != nil {
		return nil, err
	}
	return store.Create(filepath.Join(staging.Path(name), partitionFile), s.fields)
}

// checkHistory refuses to replace a partition that has time which this build does not. Keeping those rows beside
// the new ones would not do: a build's first lags are null, and its first and last week or month are partial.
func (s stream) checkHistory(name string, status []string) error {
	path := filepath.Join(s.Out, name, partitionFile)
	start, end, found := periodOf(path, status)
	if !found || s.span.Start <= start && end <= s.span.End {
		return nil
	}
	const layout = "2006-01-02T15:04Z07:00"
	start = min(start, s.span.Start).Floor(time.Minute)
	end = (max(end, s.span.End) - 1).Floor(time.Minute).Add(time.Minute)
	return fmt.Errorf("%s has rows of other dates, which this build would drop; "+
		"build them all with --start %s --end %s, write to another folder, or delete that partition",
		path, start.Time().In(s.span.Zone).Format(layout), end.Time().In(s.span.Zone).Format(layout))
}

// periodOf returns what a partition was built for by its row in the status table, and without that what its rows span.
func periodOf(path string, status []string) (start, end data.Stamp, found bool) {
	file, err := store.Open(path)
	if err != nil {
		return 0, 0, false
	}
	if len(status) > 0 {
		first, errFirst := data.Calendar{}.ParseMoment(status[len(status)-2])
		next, errNext := data.Calendar{}.ParseMoment(status[len(status)-1])
		if errFirst == nil && errNext == nil {
			return first.First, next.First, true
		}
	}
	for _, field := range file.Rows().Fields() {
		if bounds := file.Rows().Bounds(field.Name); field.Kind == store.Time && bounds != nil {
			return bounds.Stamps()[0], bounds.Stamps()[1] + 1, true
		}
	}
	return 0, 0, false
}

// checkOthers refuses to leave a folder whose partitions have different columns.
func (s stream) checkOthers() error {
	entries, _ := os.ReadDir(s.Out) // staging has made it
	for _, entry := range entries {
		other, err := store.Open(filepath.Join(s.Out, entry.Name(), partitionFile))
		if err == nil && !slices.Contains(s.Partitions, entry.Name()) && !slices.EqualFunc(other.Rows().Fields(), s.fields, func(a, b store.Field) bool { return a.Name == data.Canonical(b.Name) }) {
			return fmt.Errorf("%s has other columns than this table; build all partitions, or write to another folder", filepath.Join(s.Out, entry.Name()))
		}
	}
	return nil
}

func (s stream) statusHeader() []string {
	return []string{s.PartitionBy, "updatetime", "flag", "rows", "start", "end"}
}

// readStatus returns its rows by their first cell.
func (s stream) readStatus(ctx context.Context) (map[string][]string, error) {
	status := map[string][]string{}
	path := statusPath(s.Out)
	err := (&sheet.CSV{}).Read(ctx, sheet.File{Path: path}, func(table *sheet.Sheet) error {
		rows, err := table.All()
		for i, row := range rows {
			if len(row) > 0 && (len(row) != len(s.statusHeader()) || i == 0 && !slices.Equal(row, s.statusHeader())) {
				return fmt.Errorf("line %d: it is not the status of partitions by %s; write to another folder", i+1, s.PartitionBy)
			} else if i > 0 && len(row) > 0 {
				status[row[0]] = row
			}
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return status, sheet.Blame(path, err)
}
