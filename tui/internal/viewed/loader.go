// Package viewed loads the variable in view of the selected home or project, for all screens that draw it.
package viewed

import (
	"context"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/selection"
)

// Loader loads the series of the selection, and tells where its values come from. The screens share one.
type Loader struct {
	dataset *opened.Dataset
	at      *selection.Selection
	loop    *load.Loop
	dialogs *dialog.Host

	values load.Latest[seriesKey, *Series]
	traced load.Latest[*Series, *audit.Provenance]
	ahead  Ahead
}

type seriesKey struct {
	Key
	variable string
}

// NewLoader returns a loader that has not loaded anything.
func NewLoader(dataset *opened.Dataset, at *selection.Selection, loop *load.Loop, dialogs *dialog.Host) *Loader {
	return &Loader{dataset: dataset, at: at, loop: loop, dialogs: dialogs}
}

// Key names the table in view of the selection.
func (l *Loader) Key() Key {
	return Key{Audit: l.dataset.Audit, Table: l.at.Table(), ID: l.at.SubjectID(), Subject: l.at.Title(l.at.OfProject)}
}

// Request starts the loads for the selection: the values first, since tracing a project's takes much longer.
// After those it reads the next home.
func (l *Loader) Request() {
	key := seriesKey{Key: l.Key(), variable: l.at.VariableName()}
	l.values.Need(l.loop, key, func(ctx context.Context) (*Series, error) { return key.Read(ctx, key.variable) })

	if loaded, ok := l.values.Current(); ok {
		l.traced.Need(l.loop, loaded, func(ctx context.Context) (*audit.Provenance, error) {
			return loaded.View.Provenance(ctx, loaded.Variable.Name)
		})
		if !l.traced.Pending() {
			l.ReadAhead(&l.ahead, readAndTrace)
		}
	}
}

// Current returns the series of the selection, once it has loaded.
func (l *Loader) Current() (*Series, bool) { return l.values.Current() }

// Shown returns the series on screen, which is the previous one while the next loads. It may be nil.
func (l *Loader) Shown() *Series { return l.values.Last() }

// Pending reports whether the series of the selection is still loading.
func (l *Loader) Pending() bool { return l.values.Pending() }

// Provenance is that of the series on screen, or nil until it has been traced.
func (l *Loader) Provenance() *audit.Provenance {
	if l.traced.Key() != l.Shown() {
		return nil
	}
	provenance, _ := l.traced.Current()
	return provenance
}

// ProvenanceErr says why the series could not be traced.
func (l *Loader) ProvenanceErr() error { return l.traced.Err() }

// DrawBox draws the frame of a screen that shows the series. If there is none to draw in it, it says why.
func (l *Loader) DrawBox(area canvas.Area) (inside canvas.Area) {
	loaded := l.Shown()
	if loaded == nil {
		inside = area.Box(l.at.Title(l.at.OfProject), true)
		if err := l.values.Err(); err != nil {
			inside.Message(themes.Error, err.Error())
		} else {
			inside.Message(themes.Muted, "loading…")
		}
		return inside
	}
	inside = area.Box(loaded.Subject+" › "+loaded.Variable.Name, true)
	l.DrawOrigin(area, loaded.View, l.Pending())
	return inside
}

// DrawOrigin says in the caption of a box which table a view is of, and whether that can be relied on.
func (l *Loader) DrawOrigin(box canvas.Area, view *audit.View, isLoading bool) {
	a := l.dataset.Audit
	origin := selection.TableName(view.Table)
	role := themes.Muted
	switch {
	case isLoading:
		origin += " · loading…"
	case view.Preview:
		origin += " · preview"
		role = themes.Warning
	case a.Status.Tables[view.Table] == transform.OutOfDate:
		origin += " · out of date"
		role = themes.Warning
	}
	box.Caption(role, origin+" · "+data.FormatDuration(view.Grid.Step)+" steps · "+a.WallClock().String())
}
