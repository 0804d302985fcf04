package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/table"
)

// The panes of the Pipeline screen.
const (
	stagesPane = iota
	logPane

	numPipelinePanes = 2
)

// pipelineScreen shows the stages and the log of the last run.
type pipelineScreen struct {
	focus            int
	stages, logTable table.Table
	entries          []logEntry

	task     *task // nil between tasks
	started  time.Time
	progress transform.Progress
	finished [transform.NumStages]time.Duration // since the start, for the stages that are done
}

type logEntry struct {
	at   time.Time
	role themes.Role
	text string
	note *transform.Note
}

func (*pipelineScreen) name() string { return "Pipeline" }

func (*pipelineScreen) request(*model) {}

func (s *pipelineScreen) running() bool { return s.task != nil }

// waitForCleanUp lets a cancelled run remove its staged files before the program ends.
func (s *pipelineScreen) waitForCleanUp() {
	if s.running() {
		<-s.task.done
	}
}

func (s *pipelineScreen) bindings() []binding {
	focused := func() *table.Table { return [...]*table.Table{&s.stages, &s.logTable}[s.focus] }
	return slices.Concat([]binding{
		{"r", "run the stages that are out of date", "r run", (*model).runOutdated},
		{"R", "run again from the selected stage on", "R from here", func(m *model) { m.askToRun(transform.Stages()[s.stages.Cursor:], true) }},
		{"enter", "run only the selected stage; on a warning, plot its moment", "enter open/run", s.enter},
		{"M", "switch the method between analog and etd", "M method", (*model).switchMethod},
		{"N", "switch the bins between exact and floor", "", (*model).switchBins},
		{"Z", "forget the settings that earlier runs were given", "", (*model).restoreDefaults},
		{"H", "list and compare the recorded runs", "H runs", func(m *model) { m.open(&m.runs) }},
		{"I", "import files", "I import", (*model).askImport},
		{"F", "build the feature table, and browse it", "F features", (*model).openFeatures},
		{"x", "cancel the run, import or build", "x cancel", (*model).cancelTask},
	}, paneBindings(&s.focus, numPipelinePanes), rowBindings(focused, func(_ *model, by int) {
		focused().Move(by, [...]int{transform.NumStages, len(s.entries)}[s.focus])
	}))
}

func (s *pipelineScreen) enter(m *model) {
	if s.focus == stagesPane {
		m.askToRun([]transform.Stage{transform.Stage(s.stages.Cursor)}, true)
		return
	}
	if s.logTable.Cursor >= len(s.entries) {
		return
	}
	entry := s.entries[s.logTable.Cursor]
	if entry.note == nil || m.triage.households[entry.note.Household] == nil {
		m.popup = &textPopup{title: "Log", lines: []textLine{{text: entry.text, role: entry.role}}}
		return
	}
	m.showMoment(entry.note.Household, cmp.Or(entry.note.Column, m.at.variable))
	m.window.ShowAll()
	if entry.note.At != data.NoStamp {
		m.window.Focus(entry.note.At, 6*time.Hour, m.plotWidth())
	}
	m.tell(entry.role, "%s", entry.note.Text)
}

// log adds lines. The cursor follows the end unless the user has moved it away.
func (s *pipelineScreen) log(m *model, role themes.Role, lines ...string) {
	for _, text := range lines {
		if s.logTable.Cursor >= len(s.entries)-1 {
			s.logTable.Cursor = len(s.entries)
		}
		s.entries = append(s.entries, logEntry{at: m.now(), role: role, text: text})
	}
}

func (s *pipelineScreen) record(m *model, progress transform.Progress, notes []transform.Note) {
	if progress.Activity != "" {
		s.progress = progress
	}
	for stage, p := range progress.Stages {
		if p.Total > 0 && p.Done == p.Total && s.finished[stage] == 0 {
			s.finished[stage] = m.now().Sub(s.started)
		}
	}
	for _, note := range notes {
		s.log(m, themes.Warning, note.String())
		s.entries[len(s.entries)-1].note = &note
	}
}

func formatClock(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%d:%02d", d/time.Minute, d%time.Minute/time.Second)
}

func (s *pipelineScreen) describeProgress(m *model) string {
	text := fmt.Sprintf("running %.0f%%", 100*s.progress.Fraction)
	if left, ok := s.progress.TimeLeft(m.now().Sub(s.started)); ok {
		text += " · " + formatClock(left) + " left"
	}
	return text
}

func (s *pipelineScreen) draw(m *model, area canvas.Area) {
	remarks := canvas.Wrap(s.remarks(m), area.W-6)
	upper, lower := area.SplitAtRow(transform.NumStages + 3 + min(len(remarks), 5))
	inside := upper.Box("Stages", s.focus == stagesPane)
	rows, below := inside.SplitAtRow(transform.NumStages + 1)
	s.stages.Draw(rows, s.stageColumns(m, inside.W), transform.NumStages, s.focus == stagesPane)
	below.Pad().Pad().Paragraph(themes.Muted, s.remarks(m))
	m.onTableMouse(rows, &s.stages, transform.NumStages, func(row int) {
		s.focus = stagesPane
		s.stages.Cursor = row
	}, nil)
	s.drawLog(m, lower)
}

// remarks says what is going on, or why the outputs are out of date, and then the settings.
func (s *pipelineScreen) remarks(m *model) string {
	options := m.options
	var lines []string
	switch {
	case s.running():
		lines = append(lines, cmp.Or(s.progress.Activity, "starting"))
	case len(m.audit.Status.Reasons) > 0:
		lines = append(lines, "Out of date: "+strings.Join(m.audit.Status.Reasons, "; ")+".")
	case m.audit.Index == nil:
		lines = append(lines, "There is no mapped folder, so only the stages after combine can run.")
	default:
		lines = append(lines, "From "+options.Folders.Mapped+" to "+options.Folders.Aggregate)
	}
	if effect := m.effect.headline(); effect != "" {
		lines = append(lines, effect)
	}
	lines = append(lines, "Settings: "+options.DescribeSettings())
	return strings.Join(lines, "\n")
}

func (s *pipelineScreen) stageState(m *model, stage int) (string, themes.Role) {
	switch p, freshness := s.progress.Stages[stage], m.audit.Status.Stages[stage]; {
	case !s.running() || !p.Selected:
		return freshness.String(), [...]themes.Role{themes.Muted, themes.Good, themes.Warning, themes.Muted, themes.Warning}[freshness]
	case p.Done == 0:
		return "waiting", themes.Muted
	case p.Done < p.Total:
		return "running", themes.Focus
	}
	return "done", themes.Good
}

// stageTime is how long a stage took or, going by its own pace, has left.
func (s *pipelineScreen) stageTime(m *model, stage int) (string, themes.Role) {
	p := s.progress.Stages[stage]
	switch {
	case p.Total > 0 && p.Done == p.Total:
		return formatClock(s.finished[stage]), themes.Text
	case s.running() && p.Done > 0:
		left, _ := transform.Progress{Fraction: max(float64(p.Done)/float64(p.Total), s.progress.Fraction)}.TimeLeft(m.now().Sub(s.started))
		return formatClock(left) + " left", themes.Text
	}
	return "", themes.Muted
}

func (s *pipelineScreen) stageColumns(m *model, width int) []table.Column {
	columns := []table.Column{
		{Title: "Stage", Width: 9, Text: func(stage int) (string, themes.Role) { return transform.Stage(stage).String(), themes.Text }},
		{Title: "State", Width: 14, Text: func(stage int) (string, themes.Role) { return s.stageState(m, stage) }},
		{Title: "Homes", Width: 11, Right: true, Text: func(stage int) (string, themes.Role) {
			if p := s.progress.Stages[stage]; p.Total > 0 {
				return fmt.Sprintf("%d/%d", p.Done, p.Total), themes.Text
			}
			return "", themes.Text
		}},
		{Title: "Time", Width: 11, Right: true, Text: func(stage int) (string, themes.Role) { return s.stageTime(m, stage) }},
	}
	columns = slices.Insert(columns, 2, table.Column{Title: "Progress", Width: min(table.Room(columns, width), 40), Draw: func(stage int, cell canvas.Area) {
		p := s.progress.Stages[stage]
		role := themes.Measured
		share := float64(p.Done) / float64(max(p.Total, 1))
		if !s.running() || !p.Selected {
			_, role = s.stageState(m, stage)
			share = float64(min(m.audit.Status.Stages[stage], 1))
		}
		cell.Bar(role, share).Fill(themes.Muted, '·')
	}})
	if room := table.Room(columns, width); room >= 20 {
		columns = append(columns, table.Column{Title: " Writes", Width: room, Text: func(stage int) (string, themes.Role) {
			return " " + strings.Trim(fmt.Sprint(transform.Stage(stage).Tables([]data.Interval{"<interval>"})), "[]"), themes.Muted
		}})
	}
	return columns
}

func (s *pipelineScreen) drawLog(m *model, area canvas.Area) {
	inside := area.Box("Log", s.focus == logPane)
	if len(s.entries) == 0 {
		drawMessage(inside, themes.Muted, "Press r to run what is out of date. The run goes on while you browse, and replaces the outputs only when it has succeeded.")
		return
	}
	columns := []table.Column{{Title: "Time", Width: 8, Text: func(row int) (string, themes.Role) { return s.entries[row].at.Format(time.TimeOnly), themes.Muted }}}
	columns = append(columns, table.Column{Title: "Message", Width: table.Room(columns, inside.W), Text: func(row int) (string, themes.Role) {
		entry := s.entries[row]
		if note := entry.note; note != nil && note.Column != "" {
			// The English label leaves more of a narrow line for the message.
			return fmt.Sprintf("house %d, %s: %s", note.Household, data.Describe(note.Column).Label, note.Text), entry.role
		}
		return entry.text, entry.role
	}})
	s.logTable.Draw(inside, columns, len(s.entries), s.focus == logPane)
	area.Caption(themes.Muted, fmt.Sprintf("%d of %d", s.logTable.Cursor+1, len(s.entries)))
	m.onTableMouse(area, &s.logTable, len(s.entries), func(row int) {
		s.focus = logPane
		s.logTable.Cursor = row
	}, s.enter)
}
