package features

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

const partitionFile = "part.parquet"

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// partitioner writes frames, which come in order of the partition's key, to a staged file for each value.
type partitioner struct {
	stream
	staging *store.Staging
	status  *status
	// file is that of the latest value, and rows counts those of each so far.
	file *store.Writer
	rows map[string]int
	// folded has the values by their lower case.
	folded map[string]string
}

// writePartitions replaces those that it has rows for, together or not at all.
func (s stream) writePartitions(ctx context.Context) error {
	staging, err := store.StageFolder(s.Out)
	if err != nil {
		return err
	}
	defer staging.Close()
	// Only under the lock is the status sure to be the last.
	status, err := readStatus(ctx, s.Out, s.PartitionBy)
	if err != nil {
		return err
	}

	p := &partitioner{stream: s, staging: staging, status: status, rows: map[string]int{}, folded: map[string]string{}}
	defer p.abandon()
	if err := s.each(ctx, s.encode, p.add); err != nil {
		return err
	}
	if err := p.file.Close(); err != nil {
		return err
	}
	if err := p.checkOthers(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := staging.Commit(); err != nil {
		return err
	}

	for value, rows := range p.rows {
		status.update(value, rows, s.table.span, s.Now)
	}
	return status.write(context.WithoutCancel(ctx))
}

func (p *partitioner) abandon() {
	if p.file != nil {
		p.file.Abandon()
	}
}

func (p *partitioner) add(r *built) error {
	value := r.Key.Get(p.PartitionBy)
	if _, started := p.rows[value]; !started {
		if err := p.start(value); err != nil {
			return err
		}
	}
	p.rows[value] += len(r.Rows)
	return p.file.Append(r.chunks)
}

// start closes the previous partition's file, and opens that of a value.
func (p *partitioner) start(value string) (err error) {
	if other, clash := p.folded[strings.ToLower(value)]; clash {
		return fmt.Errorf("%s differs only in letter case, so some systems would give both one folder", other)
	}
	p.folded[strings.ToLower(value)] = value
	if p.file != nil {
		if err := p.file.Close(); err != nil {
			return err
		}
	}

	name := escape(p.PartitionBy) + "=" + escape(value)
	if err := p.checkHistory(filepath.Join(p.Out, name, partitionFile), value); err != nil {
		return err
	}
	if err := checkOnlyOurs(filepath.Join(p.Out, name)); err != nil {
		return err
	}
	p.Partitions = append(p.Partitions, name)
	if err := store.MakeFolder(p.staging.Path(name)); err != nil {
		return err
	}
	p.file, err = store.Create(filepath.Join(p.staging.Path(name), partitionFile), p.fields)
	return err
}

// checkOnlyOurs refuses a partition's folder with another file that readers would take for data.
func checkOnlyOurs(folder string) error {
	entries, _ := os.ReadDir(folder) // a new one has none
	for _, entry := range entries {
		if name := entry.Name(); name != partitionFile && name[0] != '.' && name[0] != '_' {
			return fmt.Errorf("%s is another program's, and its rows would be there twice; move it away",
				filepath.Join(folder, name))
		}
	}
	return nil
}

// checkHistory refuses to replace a partition that has time which this build does not. Keeping those rows beside
// the new ones would not do: a build's first lags are null, and its first and last week or month are partial.
func (p *partitioner) checkHistory(path, value string) error {
	span := p.table.span
	old, found := p.spanOf(path, value)
	if !found || span.Start <= old.Start && old.End <= span.End {
		return nil
	}
	const layout = "2006-01-02T15:04Z07:00"
	start := min(old.Start, span.Start).Floor(time.Minute)
	end := (max(old.End, span.End) - 1).Floor(time.Minute).Add(time.Minute)
	return fmt.Errorf("%s has rows of other dates, which this build would drop; "+
		"build them all with --start %s --end %s, write to another folder, or delete that partition",
		path, start.Time().In(span.Zone).Format(layout), end.Time().In(span.Zone).Format(layout))
}

// spanOf returns what a partition was built for by its row in the status table, and without that what its rows span.
func (p *partitioner) spanOf(path, value string) (span frame.Span, found bool) {
	file, err := store.Open(path)
	if err != nil {
		return frame.Span{}, false
	}
	if span, found := p.status.spanOf(value); found {
		return span, true
	}
	for _, field := range file.Rows().Fields() {
		if bounds := file.Rows().Bounds(field.Name); field.Kind == store.Time && bounds != nil {
			return frame.Span{Start: bounds.Stamps()[0], End: bounds.Stamps()[1] + 1}, true
		}
	}
	return frame.Span{}, false
}

// checkOthers refuses to leave a folder whose partitions have different columns.
func (p *partitioner) checkOthers() error {
	sameName := func(theirs, ours store.Field) bool { return theirs.Name == data.Canonical(ours.Name) }
	entries, _ := os.ReadDir(p.Out) // staging has made it
	for _, entry := range entries {
		if slices.Contains(p.Partitions, entry.Name()) {
			continue
		}
		folder := filepath.Join(p.Out, entry.Name())
		other, err := store.Open(filepath.Join(folder, partitionFile))
		if err == nil && !slices.EqualFunc(other.Rows().Fields(), p.fields, sameName) {
			return fmt.Errorf("%s has other columns than this table; build all partitions, or write to another folder",
				folder)
		}
	}
	return nil
}
