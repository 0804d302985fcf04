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

var imageFormats = map[string]func(*analysis.Result) ([]byte, error){".svg": SVG, ".png": PNG}

// CheckPath reports a path that [Write] has no format for.
func CheckPath(path string) error {
	if err := export.CheckPath(path); err != nil && imageFormats[strings.ToLower(filepath.Ext(path))] == nil {
		return fmt.Errorf("%w; or in .svg or .png for the plot", err)
	}
	return nil
}

// Write writes a result's figures or one of its tables, as a path's extension says.
func Write(ctx context.Context, path string, stdout io.Writer, result *analysis.Result, table *analysis.Table) error {
	if draw := imageFormats[strings.ToLower(filepath.Ext(path))]; draw != nil {
		image, err := draw(result)
		if err != nil {
			return err
		}
		return store.ReplaceWith(path, image)
	}
	return table.Columns().Write(ctx, path, stdout)
}
