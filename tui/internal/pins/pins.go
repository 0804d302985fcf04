// Package pins keeps what the user has pinned, and loads its series for the screens that draw others against it.
//
// A screen offers [Pins.Keys], calls [Pins.Request] with the variables that it draws, and draws their [Pins.Lines].
package pins

import (
	"fmt"
	"maps"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
)

// Pins are shared by all screens.
type Pins struct {
	workspace *pipeline.Workspace
	dataset   *opened.Dataset
	at        *selection.Selection
	loop      *load.Loop
	dialogs   *dialog.Host

	pinned []*pin // oldest first
}

// New returns no pins.
func New(
	workspace *pipeline.Workspace, dataset *opened.Dataset, at *selection.Selection,
	loop *load.Loop, dialogs *dialog.Host,
) *Pins {
	return &Pins{workspace: workspace, dataset: dataset, at: at, loop: loop, dialogs: dialogs}
}

// Keys are those of a screen that shows the selected home or project.
func (p *Pins) Keys() []screen.Binding {
	return []screen.Binding{
		{Keys: "c", Hint: "c compare", Help: "pin what is in view, to compare others with it", Do: p.pinView},
		p.clearKey(),
		screen.Option("pin the listed homes, a method or an environment", "", p.choose),
	}
}

// ListKeys are those of a screen that shows the list of homes.
func (p *Pins) ListKeys() []screen.Binding {
	return []screen.Binding{
		{Keys: "c", Help: "pin the mean of the listed homes, to compare others with it", Do: p.pinList},
		p.clearKey(),
	}
}

func (p *Pins) clearKey() screen.Binding {
	return screen.Binding{Keys: "C", Help: "remove the pins", Do: p.Clear}
}

// Clear removes all pins.
func (p *Pins) Clear() { p.pinned = nil }

func (p *Pins) inView() subject {
	return subject{table: p.at.Table(), id: p.at.SubjectID(), ofProject: p.at.OfProject}
}

func (p *Pins) settings() settings {
	options := p.dataset.Audit.Options
	return settings{method: options.Method, environment: options.Environment}
}

func (p *Pins) pinView() {
	pinned := &pin{subject: p.inView(), variable: p.at.VariableName(), settings: p.settings()}
	p.add(pinned, "pinned; go to another home, variable or method to compare, and C removes the pin")
}

func (p *Pins) pinList() {
	if len(p.at.Homes.Rows) == 0 {
		p.dialogs.Tell(themes.Warning, "there are no homes in the list to pin")
		return
	}
	pinned := &pin{listName: p.listName(), settings: p.settings()}
	for _, home := range p.at.Homes.Rows {
		pinned.homes = append(pinned.homes, home.ID)
	}
	slices.Sort(pinned.homes)
	homes := data.Count(len(pinned.homes), "home")
	p.add(pinned, fmt.Sprintf("pinned the mean of %s; plots draw it, and C removes the pin", homes))
}

func (p *Pins) listName() string {
	if filter := p.at.Homes.Filter(); filter != "" {
		return filter
	}
	if filter := p.at.Projects.Filter(); filter != "" && p.at.ProjectRow() < 0 {
		return filter
	}
	return p.at.ListTitle()
}

// choose offers what cannot be brought into view. A method or an environment is drawn for whichever home is.
func (p *Pins) choose() {
	current := p.settings()
	listed := data.Count(len(p.at.Homes.Rows), "home") + ": " + p.listName()
	choices := []dialog.Choice{{Label: "the listed homes", Detail: listed, Do: p.pinList}}
	offer := func(other settings) {
		if other == current {
			return
		}
		name := other.describeBeside(current)
		do := func() { p.add(&pin{follows: true, settings: other}, "pinned "+name+"; C removes the pin") }
		choices = append(choices, dialog.Choice{Label: name, Detail: "of each home that you look at", Do: do})
	}
	for _, method := range []transform.Method{transform.Analog, transform.ETD} {
		offer(settings{method: method, environment: current.environment})
	}
	var environments []string
	if file := p.workspace.File; file != nil {
		environments = slices.Sorted(maps.Keys(file.Environments))
	}
	for _, environment := range append(environments, "") {
		if environment != current.environment {
			offer(settings{environment: environment})
		}
	}
	p.dialogs.Pick("Pin", choices, "")
}

// add drops the oldest pin if there is no look left for the new one.
func (p *Pins) add(pinned *pin, notice string) {
	p.pinned = append(slices.DeleteFunc(p.pinned, pinned.sameAs), pinned)
	if len(p.pinned) > len(looks) {
		p.pinned = slices.Delete(p.pinned, 0, 1)
	}
	p.dialogs.Tell(themes.Good, "%s", notice)
}
