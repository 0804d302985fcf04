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

const partitionFile = "part.parquet"

// statusPath is the table of what was updated when. It lies beside the folder, since readers take all that is in one for data.
func statusPath(folder string) string {
	absolute, _ := filepath.Abs(folder) // "." has no name of its own
	return cmp.Or(absolute, folder) + "-status.csv"
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// writePartitions replaces those that it has rows for, together or not at all.
func (s stream) writePartitions(ctx context.Context) error {
	status, err := s.readStatus(ctx)
	if err != nil {
		return err
	}
	staging, err := store.StageFolder(s.Out)
	if err != nil {
		return err
	}
	defer staging.Close()
	var file *store.Writer
	defer func() {
		if file != nil {
			file.Abandon()
		}
	}()
	rows, taken := map[string]int{}, map[string]string{}
	err = s.each(ctx, s.encode, func(r *built) (err error) {
		value := r.Key.Get(s.PartitionBy)
		if _, open := rows[value]; !open {
			if other, clash := taken[strings.ToLower(value)]; clash {
				return fmt.Errorf("%s differs only in letter case, so some systems would give both one folder", other)
			} else if taken[strings.ToLower(value)] = value; file != nil {
				err = file.Close()
			}
			if err == nil {
				file, err = s.startPartition(staging, escape(s.PartitionBy)+"="+escape(value))
			}
		}
		if rows[value] += len(r.Rows); err != nil {
			return err
		}
		return file.Append(r.chunks)
	})
	if err != nil {
		return err
	} else if err := cmp.Or(file.Close(), s.checkOthers(), ctx.Err()); err != nil {
		return err
	} else if err := staging.Commit(); err != nil {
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
	status, path := map[string][]string{}, statusPath(s.Out)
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
