package analysis_test

import (
	"fmt"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
)

// BenchmarkAnalyses takes a year of 100 homes, and of three times as many to show how the time grows.
func BenchmarkAnalyses(b *testing.B) {
	for _, homes := range []int{100, 300} {
		b.Run(fmt.Sprint("homes=", homes), func(b *testing.B) { benchmarkAnalyses(b, homes) })
	}
}

// benchmarkAnalyses takes the homes together, and in groups that cut across their projects.
func benchmarkAnalyses(b *testing.B, homes int) {
	options := transform.Options{Folders: store.Workspace(b.TempDir())}
	size := synth.Size{Households: homes, Projects: homes / 20, Days: 365, Seed: 1}
	storetest.Must(b, synth.Write(b.Context(), options.Folders, size))
	_, err := transform.Run(b.Context(), options)
	storetest.Must(b, err)
	a, err := audit.Open(options)
	storetest.Must(b, err)
	for _, known := range analysis.All() {
		for _, by := range []string{"", data.FloorArea} {
			b.Run(known.Name+"/by="+by, func(b *testing.B) {
				for b.Loop() {
					_, err := analysis.Run(b.Context(), a, analysis.Request{Name: known.Name, By: by}, nil)
					storetest.Must(b, err)
				}
			})
		}
	}
}
