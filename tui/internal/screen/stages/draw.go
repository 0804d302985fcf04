package stages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/job"
	"github.com/etd-explorer/etd/tui/internal/table"
)

const (
	mostLinesOfRemarks = 5
	widestBar          = 40
	// narrowestWrites is the least that says anything of the files that a stage writes.
	narrowestWrites = 20
)

// Draw implements [screen.Screen].
func (s *Screen) Draw(area canvas.Area) {
	const (
		borders = 2
		heading = 1
		margins = 6
	)
	remarks := s.remarks()
	remarkLines := min(len(canvas.Wrap(remarks, area.W-margins)), mostLinesOfRemarks)
	upper, lower := area.SplitAtRow(borders + heading + transform.NumStages + remarkLines)

	inside := upper.Box("Stages", s.focus == stagesPane)
	rows, below := inside.SplitAtRow(heading + transform.NumStages)
	s.drawTable(stagesPane, rows, rows, s.stageColumns(inside.W), transform.NumStages, nil)
	below.Pad().Pad().Paragraph(themes.Muted, remarks)
	s.drawLog(s.drawWatch(lower))
}

// drawTable draws a pane's table. Open is for a second click, and may be nil.
func (s *Screen) drawTable(pane int, box, inside canvas.Area, columns []table.Column, rows int, open func()) {
	t := &s.tables[pane]
	t.Draw(inside, columns, rows, s.focus == pane)
	choose := func(row int) {
		s.focus = pane
		t.Cursor = row
	}
	t.OnMouse(box, rows, choose, open)
}

// remarks says what is going on, or why the outputs are out of date, and then the settings.
func (s *Screen) remarks() string {
	a := s.dataset.Audit
	options := s.workspace.Options
	var lines []string
	switch {
	case s.jobs.IsRunning():
		lines = append(lines, cmp.Or(s.jobs.Last().Progress.Activity, "starting"))
	case len(a.Status.Reasons) > 0:
		lines = append(lines, "Out of date: "+strings.Join(a.Status.Reasons, "; ")+".")
	case a.Index == nil:
		lines = append(lines, "There is no mapped folder, so only the stages after combine can run.")
	default:
		lines = append(lines, "From "+options.Folders.Mapped+" to "+options.Folders.Aggregate+s.shortFingerprint())
	}
	if effect := s.decisions.Headline(); effect != "" {
		lines = append(lines, effect)
	}
	lines = append(lines, "Settings: "+options.DescribeSettings())
	return strings.Join(lines, "\n")
}

// shortFingerprint is empty until that of the dataset as it is now is known.
func (s *Screen) shortFingerprint() string {
	const digits = 16 // as in the records of runs; 'etd status' has all
	fingerprint, _ := s.fingerprint.Current()
	if s.fingerprint.Key() != s.dataset.Audit || len(fingerprint) < digits {
		return ""
	}
	return " · fingerprint " + fingerprint[:digits]
}

// stageColumns gives the bar the room that the others leave, and what is left then to the names of the files.
func (s *Screen) stageColumns(width int) []table.Column {
	name := func(stage int) string { return transform.Stage(stage).String() }
	columns := []table.Column{
		{Title: "Stage", Width: 9, Text: table.Plain(themes.Text, name)},
		{Title: "State", Width: 14, Text: s.stateOf},
		{Title: "Homes", Width: 11, Right: true, Text: table.Plain(themes.Text, s.homesOf)},
		{Title: "Time", Width: 11, Right: true, Text: table.Plain(themes.Text, s.timeOf)},
	}
	bar := table.Column{Title: "Progress", Width: min(table.Room(columns, width), widestBar), Draw: s.drawBar}
	columns = slices.Insert(columns, 2, bar)
	if room := table.Room(columns, width); room >= narrowestWrites {
		columns = append(columns, table.Column{Title: " Writes", Width: room, Text: table.Plain(themes.Muted, tablesOf)})
	}
	return columns
}

func (s *Screen) isInRun(stage int) bool {
	return s.jobs.IsRunning() && s.jobs.Last().Progress.Stages[stage].Selected
}

func (s *Screen) stateOf(stage int) (string, themes.Role) {
	if !s.isInRun(stage) {
		freshness := s.dataset.Audit.Status.Stages[stage]
		return freshness.String(), roleOf(freshness)
	}
	switch p := s.jobs.Last().Progress.Stages[stage]; {
	case p.Done == 0:
		return "waiting", themes.Muted
	case p.Done < p.Total:
		return "running", themes.Focus
	}
	return "done", themes.Good
}

func roleOf(freshness transform.Freshness) themes.Role {
	switch freshness {
	case transform.UpToDate:
		return themes.Good
	case transform.OutOfDate, transform.Partial:
		return themes.Warning
	}
	return themes.Muted
}

func (s *Screen) drawBar(stage int, cell canvas.Area) {
	_, role := s.stateOf(stage)
	share := 1.0
	switch {
	case s.isInRun(stage):
		p := s.jobs.Last().Progress.Stages[stage]
		role = themes.Measured
		share = float64(p.Done) / float64(max(p.Total, 1))
	case s.dataset.Audit.Status.Stages[stage] == transform.NotRun:
		share = 0
	}
	cell.Bar(role, share).Fill(themes.Muted, '·')
}

func (s *Screen) homesOf(stage int) string {
	p := s.jobs.Last().Progress.Stages[stage]
	if p.Total == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", p.Done, p.Total)
}

// timeOf is how long a stage took or, going by its own pace, has left.
func (s *Screen) timeOf(stage int) string {
	last := s.jobs.Last()
	p := last.Progress.Stages[stage]
	switch {
	case p.Total > 0 && p.Done == p.Total:
		return job.FormatTime(last.Finished[stage])
	case s.jobs.IsRunning() && p.Done > 0:
		own := transform.Progress{Fraction: max(float64(p.Done)/float64(p.Total), last.Progress.Fraction)}
		left, _ := own.TimeLeft(s.jobs.Elapsed())
		return job.FormatTime(left) + " left"
	}
	return ""
}

func tablesOf(stage int) string {
	tables := transform.Stage(stage).Tables([]data.Interval{"<interval>"})
	return " " + strings.Join(data.Texts(tables), " ")
}

func (s *Screen) drawLog(area canvas.Area) {
	inside := area.Box("Log", s.focus == logPane)
	log := s.jobs.Last().Log
	if len(log) == 0 {
		inside.Message(themes.Muted, "Press r to run what is out of date. "+
			"The run goes on while you browse, and replaces the outputs only when it has succeeded.")
		return
	}

	at := func(row int) string { return log[row].At.Format(time.TimeOnly) }
	message := func(row int) (string, themes.Role) { return shorten(log[row]), log[row].Role }
	columns := []table.Column{{Title: "Time", Width: len(time.TimeOnly), Text: table.Plain(themes.Muted, at)}}
	columns = append(columns, table.Column{Title: "Message", Width: table.Room(columns, inside.W), Text: message})
	s.drawTable(logPane, area, inside, columns, len(log), s.enter)
	area.Caption(themes.Muted, fmt.Sprintf("%d of %d", s.tables[logPane].Cursor+1, len(log)))
}

// shorten names a warning's column by its English label, which leaves more of a narrow line for the message.
func shorten(entry job.Entry) string {
	note := entry.Note
	if note == nil || note.Column == "" {
		return entry.Text
	}
	return fmt.Sprintf("home %d, %s: %s", note.Household, data.Describe(note.Column).Label, note.Text)
}
