package features

import (
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/runs"
)

// Report is the outcome of a build.
type Report struct {
	// Keys has one for each frame, in order. Frames counts those that have rows in the period.
	Keys   []frame.Key
	Frames int
	// Rows and Columns are those of all frames together.
	Rows    int64
	Columns []string
	// Partitions names those that were replaced.
	Partitions []string
	Notes      []string
	// Record has the validators' results, also if it was not saved.
	Record *runs.Record

	table *table
	out   string
}

// Frame builds the rows of one of the Keys again. It is nil if there are none. It is safe for concurrent use.
func (r *Report) Frame(ctx context.Context, i int) (*frame.Frame, error) {
	return r.table.frame(ctx, i)
}

// Failed reports whether any validator did.
func (r *Report) Failed() bool { return anyFailed(r.Record.Checks) }

func anyFailed(checks []runs.Check) bool {
	return slices.ContainsFunc(checks, func(c runs.Check) bool { return !c.Passed })
}

// Summary tells in some lines what the sources and the validators said, and in the last what was made.
func (r *Report) Summary() (lines []string) {
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	for _, check := range r.Record.Checks {
		outcome := "FAILED"
		if check.Passed {
			outcome = "passed"
		}
		lines = append(lines, check.Name+" "+outcome)
		for _, detail := range check.Details {
			lines = append(lines, "  "+detail)
		}
	}
	if r.Record.Number > 0 {
		lines = append(lines, "recorded as run "+r.Record.ID())
	}
	return append(lines, fmt.Sprintf("%s in %.2f s", r.describeOutput(), r.Record.Seconds[runs.Total]))
}

func (r *Report) describeOutput() string {
	size := fmt.Sprintf("%s of %s", data.Count(int(r.Rows), "row"), data.Count(len(r.Columns), "column"))
	if key := r.Keys[0]; len(key) > 0 {
		size += fmt.Sprintf(", for %s of %s", data.Count(r.Frames, "value"), key[len(key)-1].Name)
	}
	switch {
	case r.Partitions != nil:
		return fmt.Sprintf("wrote %s, to %s in %s", size, data.Count(len(r.Partitions), "partition"), r.out)
	case r.out == "" || r.out == export.Stdout:
		return "built " + size
	default:
		return fmt.Sprintf("wrote %s, to %s", size, r.out)
	}
}
