// Package report writes the results of analyses to files, as tables or images, and makes a page about a dataset.
package report

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/analysis"
)

// imageFormatOf is nil unless a path's extension is that of an image.
func imageFormatOf(path string) imageFormat {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		return newSVG
	case ".png":
		return newPNG
	}
	return nil
}

// CheckPath reports a path that [Write] has no format for.
func CheckPath(path string) error {
	if imageFormatOf(path) != nil {
		return nil
	}
	if err := export.CheckPath(path); err != nil {
		return fmt.Errorf("%w; or in .svg or .png for the plot", err)
	}
	return nil
}

// Write writes a result's figures, below its caption and its answer, if the path ends in .svg or .png.
// Otherwise it writes one of the result's tables, as [export.Write] does.
func Write(ctx context.Context, path string, stdout io.Writer, result *analysis.Result, table *analysis.Table) error {
	format := imageFormatOf(path)
	if format == nil {
		return table.Write(ctx, path, stdout)
	}
	image, err := render(result.Figures, headingOf(result), format)
	if err != nil {
		return err
	}
	return store.ReplaceWith(path, image)
}
