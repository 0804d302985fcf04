package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/table"
)

// The screens are laid out for 80×24 and up, and remain usable down to this.
const minWidth, minHeight = 60, 18

// notice is a line in the status bar that stays until the next key.
type notice struct {
	text string
	role themes.Role
}

func (m *model) tell(role themes.Role, format string, args ...any) {
	m.notice = notice{fmt.Sprintf(format, args...), role}
}

// View implements tea.Model.
func (m *model) View() string {
	frame := canvas.New(m.width, m.height)
	area := frame.Area()
	m.hotspots = m.hotspots[:0]
	if m.width < minWidth || m.height < minHeight {
		area.Paragraph(themes.Warning, fmt.Sprintf("This window is %d×%d. Please enlarge it to 80×24, or press q to quit.", m.width, m.height))
		return frame.Render(m.palette, m.config.ASCII)
	}
	m.drawTabs(area.Row(0))
	body := area.Sub(0, 1, area.W, area.H-3)
	m.visible().draw(m, body)
	m.drawStatus(area.Row(area.H - 2).Pad())
	if footer := area.Row(area.H - 1).Pad(); m.popup != nil {
		m.hotspots = m.hotspots[:0]
		drawHints(footer, m.popup.draw(m, body))
	} else {
		m.drawFooter(footer)
	}
	return frame.Render(m.palette, m.config.ASCII)
}

func (m *model) drawTabs(line canvas.Area) {
	if m.audit == nil {
		line.Print(themes.Heading, " etd").Print(themes.Muted, " · Energietransitie Dataset explorer")
		return
	}
	for i, s := range m.screens() {
		tab := line
		if s == m.tab() {
			line = line.Print(themes.Focus, fmt.Sprintf("[%d %s]", i+1, s.name()))
		} else {
			line = line.Print(themes.Muted, fmt.Sprintf(" %d ", i+1)).Print(themes.Text, s.name()+" ")
		}
		m.onMouse(tab.Sub(0, 0, tab.W-line.W, 1), hotspot{click: func(int, int) { m.open(s) }})
	}
	if clock := m.audit.Clock.String() + " "; line.W > len(clock) {
		line.PrintRight(themes.Muted, clock)
	}
}

func (m *model) drawStatus(line canvas.Area) {
	activity, role := m.activity()
	if m.notice.text == "" || m.pipeline.running() {
		line = line.PrintRight(role, " "+activity)
	}
	switch {
	case m.notice.text != "":
		line.Print(m.notice.role, m.notice.text)
	case m.opened.err != nil && m.audit != nil:
		line.Print(themes.Error, m.opened.err.Error())
	default:
		if m.audit != nil && m.audit.IsSynthetic() {
			line = line.Print(themes.Warning, "synthetic ")
		}
		folder := filepath.ToSlash(m.options.Folders.Aggregate)
		if runes := []rune(folder); len(runes) > line.W && line.W > 1 {
			folder = "…" + string(runes[len(runes)-line.W+1:])
		}
		line.Print(themes.Muted, folder)
	}
}

func (m *model) activity() (string, themes.Role) {
	if m.audit == nil {
		return "", themes.Muted
	}
	if m.pipeline.running() {
		return m.pipeline.describeProgress(m), themes.Focus
	}
	text := "up to date"
	role := themes.Good
	switch stages := m.audit.Status.Stages[:]; {
	case m.audit.Index == nil:
		text = "outputs only"
		role = themes.Muted
	case slices.Contains(stages, transform.OutOfDate):
		text = "out of date: r runs"
		role = themes.Warning
	case !m.audit.Has(data.Imputed):
		text = "preview: r runs the pipeline"
		role = themes.Warning
	case slices.Contains(stages, transform.NotRun), slices.Contains(stages, transform.Partial):
		text = "partly made: r runs the rest"
		role = themes.Warning
	case slices.Contains(stages, transform.Foreign):
		text = "outputs made elsewhere"
		role = themes.Muted
	}
	if left := len(m.triage.waiting); left > 0 {
		text = fmt.Sprintf("assessing %d/%d · %s", len(m.audit.Households)-left, len(m.audit.Households), text)
	}
	return text, role
}

// drawFooter shows the screen's keys that fit, and always jump, help and quit.
func (m *model) drawFooter(line canvas.Area) {
	var hints, taken []string
	for _, b := range m.activeBindings() {
		keys := strings.Fields(b.keys)
		if b.hint != "" && !slices.Contains(hints, b.hint) && !slices.Contains(taken, keys[0]) {
			hints = append(hints, b.hint)
		}
		taken = append(taken, keys...)
	}
	always := 2
	if at := slices.Index(hints, jumpHint); at >= 0 {
		hints = slices.Delete(hints, at, at+1)
		hints = slices.Insert(hints, len(hints)-always, jumpHint)
		always = always + 1
	}
	last := hints[len(hints)-always:]
	room := line.W - canvas.Width(strings.Join(last, "  "))
	var fitting []string
	for _, hint := range hints[:len(hints)-always] {
		room -= canvas.Width(hint) + 2
		if room < 0 {
			break
		}
		fitting = append(fitting, hint)
	}
	drawHints(line, append(fitting, last...))
}

// drawHints draws texts such as "enter plot", whose first word is a key.
func drawHints(line canvas.Area, hints []string) {
	for i, hint := range hints {
		key, action, _ := strings.Cut(hint, " ")
		line = line.From(min(i, 1)*2).Print(themes.Key, key).Print(themes.Text, " "+action)
	}
}

// drawMessage fills a pane that has nothing else to show.
func drawMessage(area canvas.Area, role themes.Role, text string) {
	area.Sub(2, min(1, area.H-1), area.W-4, area.H).Paragraph(role, text)
}

// hotspot is a part of the last frame that reacts to the mouse. Positions are the canvas's.
type hotspot struct {
	area  canvas.Area
	click func(x, y int)
	wheel func(x, by int)
}

func (m *model) onMouse(area canvas.Area, spot hotspot) {
	spot.area = area
	m.hotspots = append(m.hotspots, spot)
}

// onTableMouse has the wheel and a click select a row, and a click on the selected one open it.
func (m *model) onTableMouse(area canvas.Area, t *table.Table, rows int, choose func(row int), open func(*model)) {
	m.onMouse(area, hotspot{
		wheel: func(_, by int) { choose(max(min(t.Cursor+by, rows-1), 0)) },
		click: func(_, y int) {
			if row, ok := t.RowAt(y); ok && row < rows {
				again := row == t.Cursor
				choose(row)
				if again && open != nil {
					open(m)
				}
			}
		},
	})
}

func (m *model) handleMouse(event tea.MouseMsg) {
	for _, spot := range slices.Backward(m.hotspots) {
		if event.Action != tea.MouseActionPress || !spot.area.Contains(event.X, event.Y) {
			continue
		}
		// What the handlers refer to may be gone before the next frame is drawn.
		m.hotspots = nil
		m.notice = notice{}
		switch {
		case event.Button == tea.MouseButtonLeft && spot.click != nil:
			spot.click(event.X, event.Y)
		case event.Button == tea.MouseButtonWheelUp && spot.wheel != nil:
			spot.wheel(event.X, -1)
		case event.Button == tea.MouseButtonWheelDown && spot.wheel != nil:
			spot.wheel(event.X, 1)
		}
		return
	}
}
