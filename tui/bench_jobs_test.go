package tui

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/appliances"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/transform/carpet"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/transform/publish"
	"github.com/etd-explorer/etd/transform/report"
)

// A timedJob is one piece of work, as a Go program does it and as keys do.
type timedJob struct {
	name  string
	clear string // what must be gone before it starts
	call  func(b *testing.B, options transform.Options)
	// The keys in prepare are not timed. Without done, the explorer lacks the job.
	prepare, keys, done string
}

func runJob(method transform.Method) func(*testing.B, transform.Options) {
	return func(b *testing.B, options transform.Options) {
		options.Method = method
		must(transform.Run(b.Context(), options))
	}
}

func triageJob(b *testing.B, options transform.Options) {
	a := must(audit.Open(options))
	must(a.Summary(b.Context(), audit.Cohort{}))
}

func jobs(lastDay string) []timedJob {
	const flag = "ElektriciteitNetgebruikHoogDiff_is_imputed"
	return []timedJob{
		{"import", "imported", func(b *testing.B, _ transform.Options) {
			options := must(pipeline.Open(".")).ImportOptions("delivery.csv")
			options.Folders = store.Workspace("imported")
			must(importer.Run(b.Context(), options))
		}, "I,delivery.csv", "enter", "the import is done"},
		{"faults", "aggregate", func(b *testing.B, options transform.Options) {
			must(must(audit.Open(options)).Findings(b.Context()))
		}, "", "", ""},
		{"preview", "aggregate", triageJob, "", "", "homes"},
		{"etd", "aggregate", runJob(transform.ETD), "M", "r", "the run is done"},
		{"run", "aggregate", runJob(""), "1", "r", "the run is done"},
		{"summary", "", triageJob, "", "", "homes"},
		{"verify", "", func(b *testing.B, options transform.Options) {
			_, _, _, err := audit.Verify(b.Context(), options)
			storetest.Must(b, err)
		}, "", "", ""},
		{"backtest", "", func(b *testing.B, options transform.Options) {
			must(backtest.Run(b.Context(), must(audit.Open(options)), backtest.Request{}, nil))
		}, "4", "B", "Peak kept"},
		{"analyses", "", func(b *testing.B, options transform.Options) {
			a := must(audit.Open(options))
			for _, kind := range analysis.All() {
				hasTooFewHomes := kind.Name == "design-peak" && len(a.Households) < 10
				if hasTooFewHomes || kind.Name == "appliances" { // that needs fine data, and is a job of its own
					continue
				}
				must(analysis.Run(b.Context(), a, analysis.Request{Name: kind.Name}, nil))
			}
		}, "1", "7" + strings.Repeat(",n", len(analysis.All())-1), "Waste check"},
		{"export", "out.csv", func(b *testing.B, options transform.Options) {
			columns := []string{flag, "ElektriciteitNetgebruikHoogDiff_impute_type"}
			q := query.Query{Table: data.Imputed, Where: flag, Columns: columns}
			scan := must(must(query.Open(options.Folders, "")).Scan(q))
			must(export.Write(b.Context(), "out.csv", io.Discard, scan.Fields, scan))
		}, "6,e,ctrl+u,out.csv", "enter", "Wrote out.csv"},
		{"features", "out.parquet", func(b *testing.B, options transform.Options) {
			table := must(must(pipeline.Open(".")).FeatureOptions(options))
			table.From = "2023-01-01"
			table.To = lastDay
			table.Out = "out.parquet"
			must(features.Run(b.Context(), table))
		}, "F,ctrl+u,2023-01-01 " + lastDay + " out.parquet", "enter", "wrote"},
		{"report", "out.html", func(b *testing.B, options transform.Options) {
			must(report.HTML(b.Context(), must(audit.Open(options)), audit.Cohort{}))
		}, "1,e,ctrl+u,out.html", "enter", "Wrote out.html"},
		{"publish", "public", func(b *testing.B, options transform.Options) {
			must(publish.Write(b.Context(), must(audit.Open(options)), publish.Options{Folder: "public"}))
		}, "1,e,ctrl+u,public/", "enter", "Wrote public"},
		{"carpet", "", func(b *testing.B, options transform.Options) {
			must(carpet.Read(b.Context(), must(audit.Open(options)), carpet.Request{ID: 1, OfProject: true}))
		}, "", "", ""},
		{"appliances", "", func(b *testing.B, options transform.Options) {
			must(appliances.Find(b.Context(), must(audit.Open(options)), 1))
		}, "", "", ""},
	}
}

// BenchmarkJobs gives the Go and explorer columns of the interfaces case of .ci/bench.py, which makes its workspace.
func BenchmarkJobs(b *testing.B) {
	lastDay := os.Getenv("ETD_BENCH_LAST_DAY")
	if lastDay == "" {
		b.Skip("run .ci/bench.py")
	}
	b.Chdir(os.Getenv("ETD_BENCH_DIR"))
	for _, j := range jobs(lastDay) {
		b.Run(j.name+"/go", func(b *testing.B) {
			var times latencies
			for b.Loop() {
				storetest.Must(b, os.RemoveAll(j.clear))
				times.measure(func() { j.call(b, transform.Options{Folders: store.Workspace(".")}) })
			}
			times.report(b)
		})
		if j.done != "" {
			b.Run(j.name+"/explorer", j.inExplorer)
		}
	}
}

func (j timedJob) inExplorer(b *testing.B) {
	dir := "."
	if j.name == "import" {
		dir = "imported"
	}
	var times latencies
	for b.Loop() {
		storetest.Must(b, os.RemoveAll(j.clear))
		d := launch(b, store.Workspace(dir), 160, 50)
		d.workspace.File = must(pipeline.Open("."))
		if j.keys == "" {
			times.measure(d.settle)
		} else {
			d.settle()
			d.press(strings.Split(j.prepare, ",")...)
			times.measure(func() { d.press(strings.Split(j.keys, ",")...) })
		}
		d.sees(j.done)
	}
	times.report(b)
}
