package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// The screens are laid out for 80×24 and up, and remain usable down to this.
const (
	minWidth  = 60
	minHeight = 18
)

// betweenHints parts the hints of the footer.
const betweenHints = "  "

// View implements [tea.Model].
func (m *model) View() string {
	m.drawn = canvas.New(m.size.Width, m.size.Height)
	m.draw(m.drawn.Area())
	return m.drawn.Render(m.palette, m.ascii)
}

// draw draws the tabs, the screen with any dialog over it, the status bar and the footer.
func (m *model) draw(area canvas.Area) {
	if area.W < minWidth || area.H < minHeight {
		text := fmt.Sprintf("This window is %d×%d. Please enlarge it to 80×24, or press q to quit.", area.W, area.H)
		area.Paragraph(themes.Warning, text)
		return
	}
	tabs, rest := area.SplitAtRow(1)
	body, bars := rest.SplitAtRow(rest.H - 2)
	m.drawTabs(tabs)
	m.visible().Draw(body)
	m.drawStatus(bars.Row(0).Pad())

	footer := bars.Row(1).Pad()
	if m.dialogs.IsOpen() {
		m.drawn.RemoveHotspots()
		drawHints(footer, m.dialogs.Draw(body))
		return
	}
	drawHints(footer, hintsThatFit(m.activeBindings(), footer.W))
}

func (m *model) drawTabs(line canvas.Area) {
	if !m.hasDataset() {
		line.Print(themes.Heading, " etd").Print(themes.Muted, " · Energietransitie Dataset explorer")
		return
	}
	// In a narrow window, one space between two tabs has to do.
	const roomy = 92
	after := " "
	if line.W < roomy {
		after = ""
	}
	for i, t := range m.tabs {
		start := line
		if t.has(m.current) {
			line = line.Print(themes.Focus, fmt.Sprintf("[%d %s]", i+1, t.name))
		} else {
			line = line.Print(themes.Muted, fmt.Sprintf(" %d ", i+1)).Print(themes.Text, t.name+after)
		}
		title, _ := start.SplitAtColumn(start.W - line.W)
		title.OnMouse(canvas.Hotspot{Click: func(int, int) { m.Open(t.screen) }})
	}
	if clock := m.dataset.Audit.WallClock().String() + " "; line.W > len(clock) {
		line.PrintRight(themes.Muted, clock)
	}
}

// drawStatus has a notice, an error, the views or the folder on the left, and what is going on at the right.
func (m *model) drawStatus(line canvas.Area) {
	notice := m.dialogs.Notice()
	if notice.Text == "" || m.jobs.IsRunning() {
		activity, role := m.activity()
		line = line.PrintRight(role, " "+activity)
	}
	switch {
	case notice.Text != "":
		line.Print(notice.Role, notice.Text)
	case m.hasDataset() && m.dataset.Err() != nil:
		line.Print(themes.Error, m.dataset.Err().Error())
	default:
		if m.hasDataset() && m.dataset.Audit.Synthetic {
			line = line.Print(themes.Warning, "synthetic ")
		}
		if views := m.viewsBeside(m.visible()); len(views) > 1 {
			m.drawViews(line, views)
			return
		}
		line.Print(themes.Muted, endOf(filepath.ToSlash(m.workspace.Options.Folders.Aggregate), line.W))
	}
}

func (m *model) drawViews(line canvas.Area, views []screen.Screen) {
	for _, view := range views {
		start := line
		if view == m.current {
			line = line.Print(themes.Focus, "["+view.Name()+"]")
		} else {
			line = line.Print(themes.Text, " "+view.Name()+" ")
		}
		title, _ := start.SplitAtColumn(start.W - line.W)
		title.OnMouse(canvas.Hotspot{Click: func(int, int) { m.show(view) }})
	}
}

// endOf shortens a path at its start, since its end says most.
func endOf(path string, width int) string {
	runes := []rune(path)
	if len(runes) <= width || width <= 1 {
		return path
	}
	return "…" + string(runes[len(runes)-width+1:])
}

func (m *model) activity() (string, themes.Role) {
	switch {
	case !m.hasDataset():
		return "", themes.Muted
	case m.jobs.IsRunning():
		return m.jobs.Status(), themes.Focus
	}
	text, role := describeOutputs(m.dataset.Audit)
	if left := m.dataset.Unassessed(); left > 0 {
		homes := len(m.dataset.Audit.Households)
		text = fmt.Sprintf("assessing %d/%d · %s", homes-left, homes, text)
	}
	return text, role
}

func describeOutputs(a *audit.Audit) (string, themes.Role) {
	anyStageIs := func(freshness transform.Freshness) bool { return slices.Contains(a.Status.Stages[:], freshness) }
	switch {
	case a.Index == nil:
		return "outputs only", themes.Muted
	case a.Status.HasLeftRun && a.Options.Cluster != nil:
		return "a run is on the cluster: r takes it up", themes.Warning
	case anyStageIs(transform.OutOfDate):
		return "out of date: r runs", themes.Warning
	case !a.Has(data.Imputed) && a.Status.Tables[data.Imputed] != transform.UpToDate:
		return "preview: r runs the pipeline", themes.Warning
	case anyStageIs(transform.NotRun), anyStageIs(transform.Partial):
		return "partly made: r runs the rest", themes.Warning
	case anyStageIs(transform.Foreign):
		return "outputs made elsewhere", themes.Muted
	}
	return "up to date", themes.Good
}

// hintsThatFit returns the first hints that a line has room for,
// and then always those for options, jump, help and quit.
func hintsThatFit(bindings []screen.Binding, width int) []string {
	var optional, always, takenKeys []string
	for _, binding := range bindings {
		isOverridden := slices.Contains(takenKeys, binding.Keys)
		takenKeys = append(takenKeys, binding.Keys)
		switch {
		case binding.Hint == "" || isOverridden || slices.Contains(optional, binding.Hint):
		case slices.Contains([]string{optionsHint, jumpHint, helpHint, quitHint}, binding.Hint):
			always = append(always, binding.Hint)
		default:
			optional = append(optional, binding.Hint)
		}
	}

	room := width - canvas.Width(strings.Join(always, betweenHints))
	for i, hint := range optional {
		room -= canvas.Width(hint) + len(betweenHints)
		if room < 0 {
			return append(optional[:i], always...)
		}
	}
	return append(optional, always...)
}

// drawHints draws texts such as "enter plot", whose first word is a key.
func drawHints(line canvas.Area, hints []string) {
	for _, hint := range hints {
		key, action, _ := strings.Cut(hint, " ")
		line = line.Print(themes.Key, key).Print(themes.Text, " "+action).From(len(betweenHints))
	}
}
