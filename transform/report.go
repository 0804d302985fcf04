package transform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/runs"
)

// Report is the outcome of a run.
type Report struct {
	// UpToDate says that nothing had changed, so nothing was written.
	UpToDate bool
	// Settings describes those of the run, and Remembered names the ones that an earlier run was given.
	Settings   string
	Remembered []string
	// Copied counts the projects that had not changed, and were taken from the earlier outputs.
	Copied int
	// Households and Projects count those that were used.
	Households, Projects int
	// LeftOut and Unreviewed count the index's other homes, if the run read it.
	LeftOut, Unreviewed int
	Rows                int64

	// Values counts the Diffs of the meters that homes have, if the run is or follows the impute stage.
	Values, Imputed, StillMissing int64
	// Added was filled in where no readings vouch for it. Removed was left out by the run
	// as too much to be true, and RemovedAtImport before it. Each is by unit.
	Added, Removed, RemovedAtImport Amounts

	// Record is nil if the outputs were up to date and nothing new was measured.
	Record *runs.Record
	// BacktestError says why the backtest gave no scores. That alone does not fail a run.
	BacktestError error
	// TrackingError says why the tracking server did not get the record. That fails no run either.
	TrackingError error

	Tables []data.Table // those written
	Bytes  int64
	Took   time.Duration

	// Findings has most at stake first, and lacks those that the user trusts.
	Findings []Finding

	// Notes has, per kind, each home's first warning. NoteCounts has how many there were in all.
	Notes      [NumNoteKinds][]Note
	NoteCounts [NumNoteKinds]int
	// WarningsPath is the file that lists all warnings.
	WarningsPath string

	// indexWarnings stand in for the notes, in a run that was up to date.
	indexWarnings []string
}

// add relies on a home's notes of one kind coming together.
func (r *Report) add(note Note) {
	r.NoteCounts[note.Kind]++
	kept := r.Notes[note.Kind]
	isRepeat := len(kept) > 0 && note.Household != NoHousehold && kept[len(kept)-1].Household == note.Household
	if !isRepeat {
		r.Notes[note.Kind] = append(kept, note)
	}
}

func (r *Report) count(result engine.Result, t tally) {
	r.Copied = result.Copied
	r.Households = result.Homes
	r.Projects = result.Projects
	r.LeftOut = result.LeftOut
	r.Unreviewed = result.Unreviewed
	r.Rows = result.Rows
	r.Tables = result.Tables
	r.Bytes = result.Bytes

	r.Values = t.values
	r.Imputed = t.imputed
	r.StillMissing = t.missing
	r.Added = t.added
	r.Removed = t.removed
	r.RemovedAtImport = t.removedAtImport
}

// Warnings counts the notes of all kinds.
func (r *Report) Warnings() (n int) {
	for _, count := range r.NoteCounts {
		n += count
	}
	return n
}

// Summary tells in a few lines what the run used and made.
func (r *Report) Summary() []string {
	if r.UpToDate {
		lines := append(slices.Clone(r.indexWarnings), r.describeSettings())
		lines = append(lines, r.judgement()...)
		return append(lines, "up to date: nothing has changed since the last run")
	}

	lines := []string{r.describeHomes(), r.describeSettings()}
	if values := float64(r.Values); values > 0 {
		imputed := data.Percent(float64(r.Imputed) / values)
		missing := data.Percent(float64(r.StillMissing) / values)
		lines = append(lines, fmt.Sprintf("%s of the meters' values imputed, %s still missing", imputed, missing))
	}
	if line := r.describeAmounts(); line != "" {
		lines = append(lines, line)
	}
	if r.Copied > 0 {
		recomputed := data.Count(r.Projects-r.Copied, "project")
		lines = append(lines, fmt.Sprintf("recomputed %s and copied %d that had not changed", recomputed, r.Copied))
	}
	if r.Findings != nil {
		lines = append(lines, CountFindings(r.Findings))
	}
	lines = append(lines, r.judgement()...)
	files := data.Count(len(r.Tables), "file")
	megabytes := float64(r.Bytes) / 1e6
	return append(lines, fmt.Sprintf("wrote %s (%.1f MB) in %.2f s", files, megabytes, r.Took.Seconds()))
}

// MainFindings tells in a few lines what most needs a look, and what was repaired. It is empty if nothing does.
func (r *Report) MainFindings() (lines []string) {
	const mostShown = 5
	open := faults.InState(r.Findings, Open)
	repaired := faults.InState(r.Findings, Repaired)
	add := func(findings []Finding, heading string) {
		if len(findings) == 0 {
			return
		}
		lines = append(lines, data.Count(len(findings), "fault")+" "+heading)
		for _, f := range findings[:min(len(findings), mostShown)] {
			lines = append(lines, "  "+f.String())
		}
		if more := len(findings) - mostShown; more > 0 {
			lines = append(lines, fmt.Sprintf("  and %s more", data.Thousands(int64(more))))
		}
	}
	add(open, "still in the outputs")
	add(repaired, "proven and repaired")
	return lines
}

// CountFindings says in one line how many findings there are of each state and kind.
func CountFindings(findings []Finding) string {
	var parts []string
	for _, state := range []faults.State{Open, Repaired, Mended} {
		if own := faults.InState(findings, state); len(own) > 0 {
			parts = append(parts, fmt.Sprintf("%s: %s", state, faults.CountKinds(own)))
		}
	}
	return cmp.Or(strings.Join(parts, "; "), "no faults found")
}

func (r *Report) describeHomes() string {
	text := fmt.Sprintf("%s in %s, %s rows",
		data.Count(r.Households, "household"), data.Count(r.Projects, "project"), data.Thousands(r.Rows))
	if r.LeftOut+r.Unreviewed > 0 {
		text += fmt.Sprintf("; %d left out", r.LeftOut+r.Unreviewed)
	}
	if r.Unreviewed > 0 {
		text += fmt.Sprintf(" (%d not reviewed: %s is empty)", r.Unreviewed, data.Include)
	}
	return text
}

func (r *Report) describeSettings() string {
	if len(r.Remembered) == 0 {
		return r.Settings
	}
	return fmt.Sprintf("%s (from an earlier run: %s; --defaults undoes that)", r.Settings, data.List(r.Remembered))
}

func (r *Report) describeAmounts() string {
	var parts []string
	add := func(format string, amounts Amounts) {
		if text := amounts.String(); text != "" {
			parts = append(parts, fmt.Sprintf(format, text))
		}
	}
	add("added %s where no readings vouch for it", r.Added)
	add("removed %s that cannot be true", r.Removed)
	add("the import left out %s", r.RemovedAtImport)
	return strings.Join(parts, "; ")
}

func (r *Report) judgement() (lines []string) {
	if r.BacktestError != nil {
		lines = append(lines, "no backtest: "+r.BacktestError.Error())
	}
	if r.TrackingError != nil {
		lines = append(lines, fmt.Sprintf("not logged to MLflow: %v; the next run tries again", r.TrackingError))
	}
	if r.Record == nil {
		return lines
	}
	if stepError := r.Record.Metric(stepErrorMetric); stepError != "" {
		lines = append(lines, fmt.Sprintf("backtest: step error %s%%, duration error %s%%, peak kept %s",
			stepError, r.Record.Metric(durationErrorMetric), r.Record.Metric(peakKeptMetric)))
	}
	text := "recorded as run " + r.Record.ID()
	if n := len(r.Record.Checks); n > 0 {
		text += "; " + data.Count(n, "assertion") + " held"
	}
	return append(lines, text)
}

// Amounts are sums over meters, by their unit.
type Amounts map[string]float64

func (a *Amounts) add(m data.Meter, amount float64) {
	if *a == nil {
		*a = Amounts{}
	}
	(*a)[m.Unit()] += amount
}

// String is empty if there is nothing.
func (a Amounts) String() string {
	var parts []string
	for _, m := range [...]data.Meter{data.ImportHigh, data.Gas, data.HeatDelivered, data.HotWater} {
		if amount := a[m.Unit()]; amount > data.Epsilon {
			parts = append(parts, data.Amount(amount)+" "+m.Unit())
		}
	}
	return strings.Join(parts, " and ")
}
