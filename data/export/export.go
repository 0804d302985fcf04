// Package export has the one table for results, [ResultTable], and writes that or the rows of a query
// as CSV, JSON lines, Parquet or a workbook.
package export

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/store"
)

// Stdout is the path that stands for CSV on standard output.
const Stdout = "-"

// Source is rows in batches, as a query's Scan gives them.
type Source interface {
	// Each visits the batches in order, with a column for each field. It may reuse their memory after a visit.
	Each(ctx context.Context, visit func([]*store.Column) error) error
	// EachEncoded is Each for Parquet. The visitor may keep the chunks.
	EachEncoded(ctx context.Context, visit func([]*store.Chunk) error) error
}

// Names lists the names of some fields.
func Names(fields []store.Field) (names []string) {
	for _, field := range fields {
		names = append(names, field.Name)
	}
	return names
}

// CheckPath reports a path whose extension names no format.
func CheckPath(path string) error {
	switch extensionOf(path) {
	case ".csv", ".jsonl", ".ndjson", ".parquet", ".xlsx":
		return nil
	}
	if path == Stdout {
		return nil
	}
	return fmt.Errorf("%s must end in .csv, .parquet, .jsonl or .xlsx, or be - for CSV on standard output", path)
}

// Write writes a source in the format of a path's extension, or as CSV to stdout if the path is [Stdout].
// It returns the number of rows. A file appears only when it is whole.
func Write(
	ctx context.Context, path string, stdout io.Writer, fields []store.Field, source Source,
) (rows int64, err error) {
	if err := CheckPath(path); err != nil {
		return 0, err
	}
	if path == Stdout {
		return writeText(ctx, stdout, newCSV(fields), source)
	}
	err = disk.ReplaceExport(path, func(temporary string) error {
		rows, err = writeFile(ctx, temporary, extensionOf(path), fields, source)
		return err
	})
	return rows, err
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

func writeFile(ctx context.Context, path, extension string, fields []store.Field, source Source) (int64, error) {
	if extension == ".parquet" {
		return writeParquet(ctx, path, fields, source)
	}
	sink, err := disk.CreateSink(path)
	if err != nil {
		return 0, err
	}
	defer sink.Abandon()

	var rows int64
	switch extension {
	case ".csv":
		rows, err = writeText(ctx, sink, newCSV(fields), source)
	case ".xlsx":
		rows, err = writeWorkbook(ctx, sink, fields, source)
	default:
		rows, err = writeText(ctx, sink, newJSONLines(fields), source)
	}
	if err != nil {
		return 0, err
	}
	return rows, sink.Close()
}

// writeParquet writes each batch while the next one is being encoded.
func writeParquet(ctx context.Context, path string, fields []store.Field, source Source) (rows int64, err error) {
	w, err := store.Create(path, fields)
	if err != nil {
		return 0, err
	}
	defer w.Abandon()
	var writing errgroup.Group
	err = source.EachEncoded(ctx, func(chunks []*store.Chunk) error {
		if err := writing.Wait(); err != nil || chunks[0].Rows() == 0 {
			return err
		}
		rows += int64(chunks[0].Rows())
		writing.Go(func() error { return w.Append(chunks) })
		return nil
	})
	written := writing.Wait() // also after an error, before the file is abandoned
	if err != nil {
		return 0, err
	}
	if written != nil {
		return 0, written
	}
	return rows, w.Close()
}
