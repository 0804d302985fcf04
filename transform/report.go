package transform

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/runs"
)

// NoteKind groups a run's warnings.
type NoteKind int

// The kinds of warnings, most serious first.
const (
	NoteOutputs NoteKind = iota
	NoteSelection
	NoteProjectImputed
	NoteHouseholdImputed
	NoteSuspiciousJump
	NoteOverLimit
	NoteReset
	NoteRaisedLimit
	NoteOutlier
	NoteBlanked
	NoteCounting

	NumNoteKinds = 11
)

func (k NoteKind) String() string {
	return [...]string{
		"outputs", "households", "projects' meters over 40% imputed", "households' meters over 40% imputed", "suspiciously large jumps",
		"jumps over the limit", "meters that fell", "raised limits", "left out of an average", "blanked readings",
		"meters that count coarsely or in another unit",
	}[k]
}

// NoHousehold is the household of a note about a project or the whole run.
const NoHousehold = -1

// Note is a warning about something that a run found or changed.
type Note struct {
	Kind      NoteKind
	Household int64
	Column    string     // a Diff's name, if the note is about one meter
	At        data.Stamp // or data.NoStamp
	Text      string
}

// String says where and what, on one line.
func (n Note) String() string {
	where := ""
	if n.Household != NoHousehold {
		where = fmt.Sprintf("household %d", n.Household)
		if n.Column != "" {
			where += ", " + n.Column
		}
		if n.At != data.NoStamp {
			where += ", " + n.At.String()
		}
		where += ": "
	}
	return where + n.Text
}

func runNote(kind NoteKind, format string, args ...any) Note {
	return Note{Kind: kind, Household: NoHousehold, At: data.NoStamp, Text: fmt.Sprintf(format, args...)}
}

// Report is the outcome of a run.
type Report struct {
	strays []string

	// UpToDate says that nothing had changed, so nothing was written.
	UpToDate bool
	// Settings describes those of the run, and Remembered names the ones that an earlier run was given.
	Settings   string
	Remembered []string
	// Copied counts the projects that had not changed, and were taken from the earlier outputs.
	Copied int
	// Households and Projects count those that were used.
	Households, Projects int
	// LeftOut and Unreviewed count the index's other households, if the run read it.
	LeftOut, Unreviewed int
	Rows                int64

	// Values counts the Diffs of the meters that households have, if the run is or follows the impute stage.
	Values, Imputed, StillMissing int64
	// Added was filled in where no readings vouch for it. Removed was left out by the run
	// as too much to be true, and RemovedAtImport before it. Each is by unit.
	Added, Removed, RemovedAtImport Amounts

	// Record is nil if the outputs were up to date and nothing new was measured.
	Record *runs.Record
	// BacktestError says why the backtest gave no scores. That alone does not fail a run.
	BacktestError error

	Tables []data.Table // those written
	Bytes  int64
	Took   time.Duration

	// Notes has, per kind, each household's first warning. NoteCounts has how many there were in all.
	Notes      [NumNoteKinds][]Note
	NoteCounts [NumNoteKinds]int
	// WarningsPath is the file that lists all warnings.
	WarningsPath string
}

// add relies on a household's notes of one kind coming together.
func (r *Report) add(n Note) {
	r.NoteCounts[n.Kind]++
	if kept := r.Notes[n.Kind]; len(kept) == 0 || n.Household == NoHousehold || kept[len(kept)-1].Household != n.Household {
		r.Notes[n.Kind] = append(kept, n)
	}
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
		return slices.Concat(r.strays, []string{r.describeSettings()}, r.judgement(),
			[]string{"up to date: nothing has changed since the last run"})
	}
	used := fmt.Sprintf("%s in %s, %s rows", data.Count(r.Households, "household"), data.Count(r.Projects, "project"), data.Thousands(r.Rows))
	if r.LeftOut+r.Unreviewed > 0 {
		used += fmt.Sprintf("; %d left out", r.LeftOut+r.Unreviewed)
	}
	if r.Unreviewed > 0 {
		used += fmt.Sprintf(" (%d not reviewed: %s is empty)", r.Unreviewed, data.Include)
	}
	lines := []string{used, r.describeSettings()}
	if values := float64(r.Values); values > 0 {
		lines = append(lines, fmt.Sprintf("%s of the meters' values imputed, %s still missing",
			data.Percent(float64(r.Imputed)/values), data.Percent(float64(r.StillMissing)/values)))
	}
	if line := r.describeAmounts(); line != "" {
		lines = append(lines, line)
	}
	if r.Copied > 0 {
		lines = append(lines, fmt.Sprintf("recomputed %s and copied %d that had not changed", data.Count(r.Projects-r.Copied, "project"), r.Copied))
	}
	return append(append(lines, r.judgement()...), fmt.Sprintf("wrote %s (%.1f MB) in %.2f s", data.Count(len(r.Tables), "file"), float64(r.Bytes)/1e6, r.Took.Seconds()))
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

func (r *Report) describeAmounts() string {
	var parts []string
	for format, amounts := range map[string]Amounts{
		"added %v where no readings vouch for it": r.Added,
		"removed %v that cannot be true":          r.Removed,
		"the import left out %v":                  r.RemovedAtImport,
	} {
		if amounts.String() != "" {
			parts = append(parts, fmt.Sprintf(format, amounts))
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, "; ")
}

func (r *Report) describeSettings() string {
	if len(r.Remembered) == 0 {
		return r.Settings
	}
	return fmt.Sprintf("%s (from an earlier run: %s; --defaults undoes that)", r.Settings, data.List(r.Remembered))
}

func (r *Report) judgement() (lines []string) {
	if r.BacktestError != nil {
		lines = append(lines, "no backtest: "+r.BacktestError.Error())
	}
	if r.Record == nil {
		return lines
	}
	if names := BacktestMetrics(); r.Record.Metric(names[0]) != "" {
		lines = append(lines, fmt.Sprintf("backtest: step error %s%%, duration error %s%%, peak kept %s", r.Record.Metric(names[0]), r.Record.Metric(names[1]), r.Record.Metric(names[2])))
	}
	text := "recorded as run " + r.Record.ID()
	if n := len(r.Record.Checks); n > 0 {
		text += "; " + data.Count(n, "assertion") + " held"
	}
	return append(lines, text)
}

// StageProgress counts a stage's units of work, which are households. Total is 0 until the stage is planned.
type StageProgress struct {
	Done, Total int
	Selected    bool
}

// Progress is a snapshot of a run.
type Progress struct {
	Stages [NumStages]StageProgress
	// Fraction is the share of all work that is done, from 0 to 1.
	Fraction float64
	// Activity says in a few words what is being done.
	Activity string
}

// TimeLeft extrapolates from the time that the run has taken. It is false while that would be a guess.
func (p Progress) TimeLeft(elapsed time.Duration) (time.Duration, bool) {
	if p.Fraction < 0.02 {
		return 0, false
	}
	return time.Duration(float64(elapsed) * (1 - p.Fraction) / p.Fraction), true
}

// stageCosts are the stages' shares of a whole run's time.
var stageCosts = [NumStages]float64{0.15, 0.1, 0.35, 0.15, 0.15, 0.1}

func (p *Progress) updateFraction() {
	var done, all float64
	for stage, s := range p.Stages {
		if s.Selected {
			done += stageCosts[stage] * float64(s.Done) / float64(max(s.Total, 1))
			all += stageCosts[stage]
		}
	}
	p.Fraction = done / all
}
