package pins

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/selection"
)

// looks tell the pins apart, by shape as well as by colour.
var looks = []plot.Overlay{
	{Mark: plot.DoubleLine, Role: themes.Third},
	{Mark: '^', Role: themes.Fourth},
	{Mark: '%', Role: themes.Fifth},
}

// Line is one variable of a pin.
type Line struct {
	// Name has what sets the pin apart from what is in view.
	Name string
	Mark rune
	Role themes.Role
	// Steps are labelled by their start. They are empty while the line loads, and if there is an error.
	Steps    frame.Series
	Variable data.Variable
	Err      error

	homes int // that count in a mean
}

// IsLoaded reports whether there is something to draw.
func (l Line) IsLoaded() bool { return l.Steps.Grid.Len > 0 }

// Describe gives the name, and says why there is nothing to draw.
func (l Line) Describe() string {
	switch {
	case l.Err != nil:
		return l.Name + ": " + l.Err.Error()
	case !l.IsLoaded():
		return l.Name + "…"
	}
	return l.Name
}

// Overlay gives a loaded line's statistic per period. An amount is given per some time, so an hour gives kW.
func (l Line) Overlay(scale plot.Scale, statistic plot.Statistic, per time.Duration) plot.Overlay {
	factor := 1.0
	if l.Variable.PerStep() {
		factor = float64(per) / float64(l.Steps.Grid.Step)
	}
	return plot.Overlay{Values: statistic.OfEach(scale.Buckets(l.Steps), factor), Mark: l.Mark, Role: l.Role}
}

// Request loads the pins for the variables that a screen draws, and forgets those for any others.
func (p *Pins) Request(variables ...string) { p.request(variables, false) }

// RequestForAll is [Pins.Request] for a screen with many homes, which draws a pin of the selected one too.
func (p *Pins) RequestForAll(variable string) { p.request([]string{variable}, true) }

func (p *Pins) request(variables []string, ofAll bool) {
	for _, pinned := range p.pinned {
		if pinned.reads == nil {
			pinned.reads = map[string]*load.Latest[readKey, Line]{}
		}
		maps.DeleteFunc(pinned.reads, func(name string, _ *load.Latest[readKey, Line]) bool {
			return !slices.Contains(variables, name)
		})
		p.requestOther(pinned)
		for _, variable := range variables {
			p.requestLine(pinned, variable, len(variables) == 1, ofAll)
		}
	}
}

func (p *Pins) requestOther(pinned *pin) {
	if pinned.settings.holdIn(p.settings()) {
		return
	}
	ws := *p.workspace
	current := p.dataset.Audit
	pinned.other.Need(p.loop, current, func(context.Context) (*audit.Audit, error) {
		return pinned.settings.open(ws, current)
	})
}

// requestLine has a pin follow the variable in view. But where it would only lie on the line in view,
// it goes back to the variable that was pinned, if a screen draws just one. That compares two variables of a home.
func (p *Pins) requestLine(pinned *pin, variable string, isOnly, ofAll bool) {
	key := readKey{audit: p.dataset.Audit, inView: p.dataset.Audit, subject: pinned.subject, variable: variable}
	if pinned.follows {
		key.subject = p.inView()
	}
	switch {
	case !pinned.settings.holdIn(p.settings()):
		key.audit, _ = pinned.other.Current()
	case key.subject != p.inView(), ofAll:
	case isOnly && !pinned.follows && pinned.variable != p.at.VariableName():
		key.variable = pinned.variable
	default:
		key.audit = nil
	}
	if key.audit == nil {
		delete(pinned.reads, variable)
		return
	}

	if pinned.reads[variable] == nil {
		pinned.reads[variable] = &load.Latest[readKey, Line]{}
	}
	pinned.reads[variable].Need(p.loop, key, func(ctx context.Context) (Line, error) {
		if pinned.homes != nil {
			return key.readMean(ctx, pinned.homes)
		}
		return key.readSubject(ctx)
	})
}

// Lines returns the pins for a variable that was requested. A pin of just what is in view has no line.
func (p *Pins) Lines(variable string) (lines []Line) {
	for i, pinned := range p.pinned {
		var line Line
		switch read := pinned.reads[variable]; {
		case read != nil:
			line, _ = read.Current()
			line.Err = read.Err()
		case !pinned.settings.holdIn(p.settings()):
			line.Err = pinned.other.Err()
		default:
			continue
		}
		line.Name = p.nameOf(pinned, line.homes)
		line.Mark = looks[i].Mark
		line.Role = looks[i].Role
		lines = append(lines, line)
	}
	return lines
}

// Latest returns the line of the newest pin, for plots that are too small for more.
func (p *Pins) Latest(variable string) (line Line, found bool) {
	lines := p.Lines(variable)
	if len(lines) == 0 {
		return Line{}, false
	}
	return lines[len(lines)-1], true
}

func (p *Pins) nameOf(pinned *pin, homes int) string {
	var parts []string
	switch {
	case pinned.homes != nil && homes > 0:
		parts = append(parts, "mean of "+data.Count(homes, "home")+" ("+pinned.listName+")")
	case pinned.homes != nil:
		parts = append(parts, pinned.listName)
	case !pinned.follows:
		parts = append(parts, pinned.subject.name())
		if inView := p.inView(); inView.ofProject == pinned.subject.ofProject && inView.table != pinned.subject.table {
			parts = append(parts, selection.TableName(pinned.subject.table))
		}
	}
	if differing := pinned.settings.describeBeside(p.settings()); differing != "" {
		parts = append(parts, differing)
	}
	return strings.Join(parts, ", ")
}
