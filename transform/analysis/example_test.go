package analysis_test

import (
	"context"
	"fmt"
	"log"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/report"
)

// This finds the peak of one project in the folder that "etd demo" writes, and saves the plot.
func ExampleRun() {
	ctx := context.Background()
	opened, err := audit.Open(transform.Options{Folders: store.Workspace("etd-demo")})
	if err != nil {
		log.Fatal(err)
	}
	result, err := analysis.Run(ctx, opened, analysis.Request{Name: "peaks", Where: "ProjectIdBSV == 1"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Answer)
	if err := report.Write(ctx, "peaks.svg", nil, result, result.Tables[0]); err != nil {
		log.Fatal(err)
	}
}
