package transform

import (
	"context"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/runs"
)

// SHIM
type (
	Preview         = engine.Preview
	Filling         = fill.Home
	ProjectAverage  = fill.Average
	ProjectAverages = fill.Averages
)

// SHIM
func NewPreview(ctx context.Context, o Options, included []data.Household) (*Preview, error) {
	return engine.NewPreview(ctx, o.Folders, o.Settings(), included)
}

// SHIM
func LastRun(f store.Folders) int { return manifest.LastRun(f) }

// SHIM
func ReadQuality(f store.Folders) map[int64]*coverage.Household { return engine.ReadQuality(f) }

// SHIM
func VerifyChecksums(ctx context.Context, f store.Folders) (int, []error, error) {
	return Verify(ctx, Options{Folders: f})
}

// SHIM
func ParseMethod(name string) (m Method, err error) { err = m.UnmarshalText([]byte(name)); return }

// SHIM
func ParseStage(name string) (s Stage, err error) { err = s.UnmarshalText([]byte(name)); return }

// SHIM
func Conclude(r *runs.Record, err error) { _ = r.End(store.Folders{}, err) }
