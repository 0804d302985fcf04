package transform_test

import (
	"context"
	"fmt"
	"os"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
)

func ExampleRun() {
	aggregate, err := os.MkdirTemp("", "aggregate")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer os.RemoveAll(aggregate)

	report, err := transform.Run(context.Background(), transform.Options{
		Folders:   store.Folders{Mapped: "../testdata/reference/mapped", Aggregate: aggregate},
		Intervals: []data.Interval{"60min"},
		Limits:    data.Limits{data.HeatPump: 1.2},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(report.Households, "households,", len(report.Tables), "tables")
	// Output: 8 households, 11 tables
}
