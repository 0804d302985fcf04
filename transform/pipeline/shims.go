package pipeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/runs"
)

// SHIM
func (f *File) CheckOut(o transform.Options, path string) error {
	return Workspace{File: f, Options: o}.CheckOut(path)
}

// SHIM
func (f *File) CheckAggregate(o transform.Options) error {
	return Workspace{File: f, Options: o}.CheckAggregate()
}

// SHIM
func (f *File) History(o transform.Options) History { return Workspace{File: f, Options: o}.History() }

// Column is one column of a list of runs.
type Column struct {
	Title    string
	Cells    []string
	IsNumber bool
}

// Columns has the facts that tell runs apart at a glance, less those that none of them has.
func (h History) Columns(records []*runs.Record) (columns []Column) {
	add := func(title string, isNumber bool, text func(*runs.Record) string) {
		c := Column{Title: title, IsNumber: isNumber}
		for _, r := range records {
			c.Cells = append(c.Cells, text(r))
		}
		if cmp.Or(c.Cells...) != "" {
			columns = append(columns, c)
		}
	}
	metric := func(title, name, format string) {
		add(title, true, func(r *runs.Record) string {
			if v, measured := r.Metrics[name]; measured {
				return fmt.Sprintf(format, v)
			}
			return ""
		})
	}
	add("Run", false, (*runs.Record).ID)
	add("Started (UTC)", false, func(r *runs.Record) string { return r.Started.UTC().Format("2006-01-02 15:04") })
	add("Outcome", false, func(r *runs.Record) string { return string(r.Outcome) })
	add("What", false, func(r *runs.Record) string { return cmp.Or(r.Settings["method"], r.Command) })
	metric("Homes", "homes", "%.0f")
	metric("Imputed", "imputed", "%.1f%%")
	add("Time", true, func(r *runs.Record) string { return fmt.Sprintf("%.1f s", r.Seconds[runs.Total]) })
	add("Pinned to", false, func(r *runs.Record) string { return strings.Join(h.pinnedTo(r), ", ") })
	metric("Duration error", "backtest_duration_error", "%.1f%%")
	metric("Peak kept", "backtest_peak_kept", "%.2f")
	return columns
}
