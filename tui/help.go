package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// keyGroup is a heading of the help, and of the manual's page of keys.
type keyGroup struct {
	name     string
	bindings []screen.Binding
}

func (m *model) keyGroups() []keyGroup {
	everywhere := slices.Concat(m.datasetBindings(), m.generalBindings())
	groups := []keyGroup{{name: "Everywhere", bindings: everywhere}}
	for _, s := range append(m.screens(), m.welcome) {
		groups = append(groups, keyGroup{name: s.Name(), bindings: m.bindingsOf(s)})
	}
	return groups
}

// showHelp lists all keys, those of the visible screen first.
func (m *model) showHelp() {
	groups := m.keyGroups()
	own := slices.IndexFunc(groups, func(group keyGroup) bool { return group.name == m.visible().Name() })
	groups = slices.Concat(groups[own:own+1], groups[:own], groups[own+1:])

	var lines []dialog.Line
	for _, group := range groups {
		lines = append(lines, dialog.Line{Text: group.name, Role: themes.Heading})
		for _, binding := range group.bindings {
			keys := cmp.Or(strings.ReplaceAll(binding.Keys, " ", ", "), "o, then")
			lines = append(lines, dialog.Line{Label: keys, Text: binding.Help})
		}
		lines = append(lines, dialog.Line{})
	}
	const mouse = "The mouse wheel scrolls tables and zooms plots. A click selects, and a second one opens."
	lines = append(lines, dialog.Line{Text: mouse + " Theme: " + m.theme.Name + ".", Role: themes.Muted})
	m.dialogs.Show("Keys", lines...)
}
