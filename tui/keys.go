package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/table"
)

// binding is one action. Bindings drive dispatch, the footer, the help screen,
// the jump list and the manual's page of keys.
type binding struct {
	keys string // as Bubble Tea names them, separated by spaces
	help string
	// hint is the key and a word for the footer, which has room for only some bindings.
	hint string
	do   func(*model)
}

const (
	jumpHint = ": jump"
	// suspendKey works in a popup too.
	suspendKey = "ctrl+z"
)

func (m *model) datasetBindings() []binding {
	bindings := []binding{
		{"r", "run the stages that are out of date", "r run", (*model).runOutdated},
		{"v", "choose a variable", "v variable", (*model).chooseVariable},
		{"]", "next household or project", "[/] home", func(m *model) { m.stepUnit(1, m.at.ofProject) }},
		{"[", "previous household or project", "", func(m *model) { m.stepUnit(-1, m.at.ofProject) }},
		{"D", "choose a dataset", "D dataset", (*model).chooseTable},
		{"u", "switch between the household and its project", "u project", (*model).toggleScope},
		{": ctrl+p", "jump to any household, variable or command", jumpHint, (*model).jump},
		{"e", "export what is in view, and show the command that repeats it", "e export", (*model).askExport},
		{"m", "leave the household out, or include it", "", (*model).decide},
		{"U", "undo the last decision", "", (*model).undoDecision},
		{"b", "show the project before and after the last decision", "", (*model).showEffect},
		{"M", "switch the method of previews and runs between etd and analog", "", (*model).switchMethod},
		{"I", "import files", "", (*model).askImport},
		{"H", "list and compare the recorded runs", "", func(m *model) { m.open(&m.runs) }},
		{"F", "build the feature table, and browse it", "", (*model).openFeatures},
		{"x", "cancel the run, import or build", "", (*model).cancelTask},
		{"esc", "go back", "", (*model).back},
	}
	for i, s := range m.screens() {
		bindings = append(bindings, binding{strconv.Itoa(i + 1), "go to " + s.name(), "", func(m *model) { m.open(s) }})
	}
	return bindings
}

func generalBindings() []binding {
	return []binding{
		{"ctrl+r", "read the folders and the pipeline file again", "", (*model).reload},
		{"T", "next theme", "", (*model).nextTheme},
		{"?", "show the keys", "? help", (*model).showHelp},
		{suspendKey, "go back to the shell, where fg resumes", "", (*model).suspend},
		{"q ctrl+c", "quit", "q quit", (*model).quit},
	}
}

// activeBindings are in order of precedence.
func (m *model) activeBindings() []binding {
	if m.audit == nil {
		return slices.Concat(m.visible().bindings(), generalBindings())
	}
	return slices.Concat(m.screen.bindings(), m.datasetBindings(), generalBindings())
}

// farAway is more rows than any table has.
const farAway = 1 << 30

// rowBindings moves through the rows of whichever table has the focus.
func rowBindings(focused func() *table.Table, move func(m *model, by int)) []binding {
	by := func(rows int) func(*model) { return func(m *model) { move(m, rows) } }
	return []binding{
		{"j down", "down", "", by(1)},
		{"k up", "up", "", by(-1)},
		{"pgdown ctrl+f", "page down", "", func(m *model) { move(m, focused().Page()) }},
		{"pgup ctrl+b", "page up", "", func(m *model) { move(m, -focused().Page()) }},
		{"g home", "first row", "", by(-farAway)},
		{"G end", "last row", "", by(farAway)},
	}
}

func columnBindings(focused func() *table.Table) []binding {
	return []binding{
		{"l right", "scroll the columns right", "h/l columns", func(*model) { focused().ScrollColumns(1) }},
		{"h left", "scroll the columns left", "", func(*model) { focused().ScrollColumns(-1) }},
	}
}

// paneBindings cycles a focus through some panes.
func paneBindings(focus *int, panes int) []binding {
	return []binding{
		{"tab", "next pane", "tab pane", func(*model) { *focus = (*focus + 1) % panes }},
		{"shift+tab", "previous pane", "", func(*model) { *focus = (*focus + panes - 1) % panes }},
	}
}

// handleKeys takes apart the keys that Bubble Tea joins when they come quickly.
func (m *model) handleKeys(key tea.KeyMsg) {
	if key.Type != tea.KeyRunes || key.Paste || len(key.Runes) < 2 {
		m.handleKey(key)
		return
	}
	for _, r := range key.Runes {
		m.handleKey(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
}

func (m *model) handleKey(key tea.KeyMsg) {
	name := key.String()
	if open := m.popup; open != nil && name != suspendKey {
		if name == "esc" || name == "ctrl+c" {
			m.popup = nil
			if q, asking := open.(*question); asking && name == "ctrl+c" && q.quits {
				q.yes(m)
			}
			return
		}
		open.handleKey(m, key)
		return
	}
	for _, b := range m.activeBindings() {
		if slices.Contains(strings.Fields(b.keys), name) {
			b.do(m)
			return
		}
	}
}

// keyGroup is a heading of the help screen and the manual.
type keyGroup struct {
	name     string
	bindings []binding
}

func (m *model) keyGroups() []keyGroup {
	groups := []keyGroup{{"Everywhere, unless the screen has the key", slices.Concat(m.datasetBindings(), generalBindings())}}
	for _, s := range append(m.screens(), &m.backtest, &m.runs, &m.features, &m.welcome) {
		groups = append(groups, keyGroup{s.name(), s.bindings()})
	}
	return groups
}

func (m *model) showHelp() {
	groups := m.keyGroups()
	at := slices.IndexFunc(groups, func(g keyGroup) bool { return g.name == m.visible().name() })
	var lines []textLine
	for _, group := range slices.Concat(groups[at:at+1], groups[:at], groups[at+1:]) {
		lines = append(lines, textLine{text: group.name, role: themes.Heading})
		for _, b := range group.bindings {
			lines = append(lines, textLine{label: strings.ReplaceAll(b.keys, " ", ", "), text: b.help})
		}
		lines = append(lines, textLine{})
	}
	lines = append(lines, textLine{text: fmt.Sprintf("The mouse wheel scrolls tables and zooms plots. A click selects, and a second one opens. Theme: %s.", m.config.Theme.Name), role: themes.Muted})
	m.popup = &textPopup{title: "Keys", lines: lines}
}
