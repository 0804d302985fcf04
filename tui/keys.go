package tui

import (
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

const (
	optionsHint = "o options"
	jumpHint    = ": jump"
	helpHint    = "? help"
	quitHint    = "q quit"
	// suspendKey works in a dialog too.
	suspendKey = "ctrl+z"
)

// datasetBindings work on every screen, once a dataset is open.
func (m *model) datasetBindings() []screen.Binding {
	bindings := []screen.Binding{
		m.pipeline.RunKey(),
		{Keys: "v", Hint: "v variable", Help: "choose a variable", Do: m.chooseVariable},
		m.at.NextKey(),
		m.at.PreviousKey(),
		{Keys: "D", Hint: "D table", Help: "choose a table", Do: m.at.ChooseTable},
		m.at.ScopeKey(),
		m.optionsKey(),
		{Keys: ": ctrl+p", Hint: jumpHint, Help: "jump to any home, variable or command", Do: m.jump},
		{Keys: "e", Hint: "e export", Help: "export what is in view, and show the command that repeats it", Do: m.export},
		m.decisions.Key(!m.at.OfProject),
		{Keys: "U", Help: "undo the last decision", Do: m.decisions.Undo},
		{Keys: "b", Help: "show the project before and after the last decision", Do: m.decisions.ShowEffect},
		m.pipeline.MethodKey(),
		m.importer.Key(),
		m.withdrawer.RemoveKey(),
		m.historyKey(),
		m.features.Key(),
		m.jobs.CancelKey(),
		{Keys: "esc", Help: "go back", Do: m.Back},
	}
	for i, t := range m.tabs {
		open := func() { m.Open(t.screen) }
		bindings = append(bindings, screen.Binding{Keys: strconv.Itoa(i + 1), Help: "go to " + t.name, Do: open})
	}
	return bindings
}

// bindingsOf adds the keys for the other views of its tab to a screen's own.
func (m *model) bindingsOf(s screen.Screen) []screen.Binding {
	if len(m.viewsBeside(s)) < 2 {
		return s.Bindings()
	}
	viewKeys := []screen.Binding{
		{Keys: "tab", Hint: "tab view", Help: "next view", Do: func() { m.turnView(1) }},
		{Keys: "shift+tab", Help: "previous view", Do: func() { m.turnView(-1) }},
	}
	return slices.Concat(viewKeys, s.Bindings())
}

// optionsKey is in the footer only where there are options.
func (m *model) optionsKey() screen.Binding {
	key := screen.Binding{Keys: "o", Help: "change an option of the screen", Do: m.chooseOption}
	if slices.ContainsFunc(m.current.Bindings(), screen.Binding.IsOption) {
		return key.Hinted(optionsHint)
	}
	return key
}

func (m *model) chooseOption() {
	var choices []dialog.Choice
	for _, binding := range m.current.Bindings() {
		if binding.IsOption() {
			choices = append(choices, dialog.Choice{Label: binding.Help, Detail: binding.Value, Do: binding.Do})
		}
	}
	if len(choices) == 0 {
		m.dialogs.Tell(themes.Muted, "%s has no options", m.current.Name())
		return
	}
	m.dialogs.Pick("Options", choices, "")
}

func (m *model) historyKey() screen.Binding {
	const help = "list and compare runs and imports, or undo an import"
	return screen.Binding{Keys: "H", Help: help, Do: func() { m.Open(m.history) }}
}

// generalBindings always work.
func (m *model) generalBindings() []screen.Binding {
	return []screen.Binding{
		{Keys: "ctrl+r", Help: "read the folders and the pipeline file again", Do: m.dataset.Reload},
		{Keys: "T", Help: "next theme", Do: m.nextTheme},
		{Keys: "?", Hint: helpHint, Help: "show the keys", Do: m.showHelp},
		{Keys: suspendKey, Help: "go back to the shell, where fg resumes", Do: m.suspend},
		{Keys: "q ctrl+c", Hint: quitHint, Help: "quit", Do: m.quit},
	}
}

// activeBindings are in order of precedence.
func (m *model) activeBindings() []screen.Binding {
	if !m.hasDataset() {
		return slices.Concat(m.visible().Bindings(), m.generalBindings())
	}
	return slices.Concat(m.bindingsOf(m.current), m.datasetBindings(), m.generalBindings())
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
	if name == " " {
		name = "space"
	}
	if m.dialogs.IsOpen() && name != suspendKey {
		m.dialogs.HandleKey(key)
		return
	}
	for _, binding := range m.activeBindings() {
		if slices.Contains(strings.Fields(binding.Keys), name) {
			binding.Do()
			return
		}
	}
}

// chooseVariable lets the screen ask, if it can show another variable. Any other leaves that to the plot.
func (m *model) chooseVariable() {
	chooser, ok := m.current.(interface{ ChooseVariable() })
	if !ok {
		chooser = m.plot
	}
	chooser.ChooseVariable()
}

// export exports the screen or, if that has nothing of its own, the list of homes.
func (m *model) export() {
	source, ok := m.current.(exporting.Source)
	if !ok {
		source = m.browse
	}
	m.exporter.Ask(source, m.dataset.Audit)
}

func (m *model) suspend() { m.commands = append(m.commands, tea.Suspend) }

func (m *model) quit() {
	leave := func() { m.commands = append(m.commands, tea.Quit) }
	if !m.jobs.IsRunning() {
		leave()
		return
	}
	question := "The " + m.jobs.Last().Noun + " is in progress. Cancel it and quit? Earlier files stay as they are."
	if m.jobs.Last().GoesOn {
		question = "The run is in progress. Quit and leave it to the cluster? Press r next time to take it up."
	}
	m.dialogs.ConfirmQuit(question, leave)
}

func (m *model) setTheme(theme themes.Theme) {
	m.theme = theme
	m.palette = canvas.NewPalette(theme, m.renderer)
}

func (m *model) nextTheme() {
	names := themes.Names()
	next := (slices.Index(names, m.theme.Name) + 1) % len(names)
	theme, err := themes.Find(names[next])
	if err != nil {
		m.dialogs.ShowError("No such theme", err)
		return
	}
	m.setTheme(theme)
	m.dialogs.Tell(themes.Text, "theme: %s", theme.Name)
}
