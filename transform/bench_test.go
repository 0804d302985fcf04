package transform_test

import (
	"os"
	"testing"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
)

// BenchmarkRun is for profiling. It runs on the workspace in $ETD_BENCH_DIR, or else on the demo.
func BenchmarkRun(b *testing.B) {
	folders := store.Workspace(b.TempDir())
	if dir := os.Getenv("ETD_BENCH_DIR"); dir != "" {
		folders.Mapped = store.Workspace(dir).Mapped
	} else {
		storetest.Must(b, synth.Write(b.Context(), folders, synth.DefaultSize))
	}
	var report *transform.Report
	for b.Loop() {
		report = mustRun(b, transform.Options{Folders: folders, Force: true})
	}
	b.ReportMetric(float64(report.Rows)*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}
