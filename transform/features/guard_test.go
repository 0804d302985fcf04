package features_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// january writes a.csv, with a value at noon on each day.
func (b *bench) january() {
	var text strings.Builder
	text.WriteString("time_utc,site,v\n")
	for day := range 32 {
		text.WriteString(time.Date(2023, 1, 1+day, 12, 0, 0, 0, time.UTC).Format(time.DateTime) + ",a,1\n")
	}
	b.write("a.csv", text.String())
}

func (b *bench) wantUnchanged(before map[string]string, folder, pattern string) {
	b.Helper()
	if after := storetest.Checksums(b.T, folder, pattern); len(before) == 0 || !maps.Equal(before, after) {
		b.Errorf("the files were %v, and are %v", before, after)
	}
}

func TestAPartitionKeepsItsHistory(t *testing.T) {
	for _, more := range []string{"", step("Resample", "freq: month, min_coverage: 0")} {
		b := newBench(t, "2023-01-01", "2023-01-31")
		b.january()
		b.out = "out"
		b.partitionBy = "site"
		config := dutch + csvSource("by: site") + more
		b.build(config)
		before := storetest.Checksums(t, "out", "*.parquet")
		for _, dates := range [][2]string{
			{"2023-01-01", "2023-01-15"},
			{"2023-02-01", "2023-02-01"},
			{"2023-01-31", "2023-01-31"},
		} {
			b.start = dates[0]
			b.end = dates[1]
			b.refuses(config, "site=a", "would drop", "--start 2023-01-01T00:00+01:00 --end 2023-02-0")
		}
		storetest.Must(t, os.Remove("out-status.csv"))
		b.refuses(config, "would drop")
		b.wantUnchanged(before, "out", "*.parquet")

		b.start = "2023-01-01T00:00+01:00"
		b.end = "2023-02-02T00:00+01:00"
		b.build(config)
		b.build(config)
		b.reports("1 partition")
	}
}

func TestTheOutputNeverTouchesAnInputOrAnotherRunsFile(t *testing.T) {
	b := newBench(t, "2023-01-01", "2023-01-31")
	b.january()
	b.out = "parts"
	b.partitionBy = "site"
	b.build(csvSource("by: site"))
	status := "site,updatetime,flag,rows,start,end\na,2023-01-05 00:00,1,1,2023-01-01 00:00,2023-01-02 00:00\n"
	b.write("log-status.csv", status)
	b.write("in/kind=x/a.csv", b.read("a.csv"))
	b.write("in/kind=y/a.csv", b.read("a.csv"))
	before := storetest.Checksums(t, ".", "*.csv")
	parts := storetest.Checksums(t, ".", "*.parquet")

	const fromFolder = "sources: [{class: CsvSource, params: {folder: in, by: site, where: {kind: x}}}]"
	const fromStatus = "sources: [{class: CsvSource, params: {file_path: log-status.csv, by: site, " +
		"datetime_column: updatetime}}]"
	for _, c := range []struct{ config, out, by, want string }{
		{fromFile, "./a.csv", "", "a source reads"},
		{fromFolder, "in/kind=y/a.csv", "", "a source reads"},
		{fromFolder, "in/new.csv", "", "a source reads"},
		{fromFolder, "in/new", "site", "a source reads"},
		{fromFolder, ".", "site", "a source reads"},
		{fromStatus, "log", "site", "a source reads"},
		{fromFile, "parts-status.csv", "", "belongs to"},
		{fromFile, "parts/site=a/part.parquet", "", "belongs to"},
		{fromFolder, "aggregate", "site", "aggregate"},
	} {
		b.out = c.out
		b.partitionBy = c.by
		b.refuses(c.config, c.want)
	}
	b.wantUnchanged(before, ".", "*.csv")
	b.wantUnchanged(parts, ".", "*.parquet")
}

func TestACancelledBuildReplacesNothing(t *testing.T) {
	for out, by := range map[string]string{"out/t.csv": "", "out/t.parquet": "", "out/t.xlsx": "", "out/t": "site"} {
		b := newBench(t, "2023-01-01", "2023-01-15")
		b.january()
		b.write("out/keep", "")
		b.out = out
		b.partitionBy = by
		b.build(csvSource("by: site"))
		before := storetest.Checksums(t, "out", "*.*")

		file, err := pipeline.Open(".")
		storetest.Must(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		_, err = features.Run(ctx, features.Options{
			Steps: file.Steps, Start: "2023-01-01", End: "2023-01-31", Out: out, PartitionBy: by,
			OnProgress: func(p transform.Progress) {
				if p.Fraction == 1 {
					cancel()
				}
			},
		})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", out, err)
		}
		b.wantUnchanged(before, "out", "*.*")
	}
}

// The names are data, so one with a comma or brackets arrives whole.
func TestHeldBackColumnsReachTheCheckOfTheOutput(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-01")
	b.write("a.csv", "time_utc;v;Name (last, first)\n2023-07-01 00:00;1;Jansen\n2023-07-01 01:00;2;Smit\n")
	b.write(pipeline.FileName, fromFile)
	file, err := pipeline.Open(".")
	storetest.Must(t, err)

	var got []string
	_, err = features.Run(t.Context(), features.Options{
		Steps: file.Steps, From: b.start, To: b.end, Out: "out.csv",
		CheckReplace: func(_, heldBack []string) error {
			got = heldBack
			return nil
		},
	})
	if err != nil || !slices.Equal(got, []string{"Name (last, first)"}) {
		t.Errorf("it holds back %q: %v", got, err)
	}
}
