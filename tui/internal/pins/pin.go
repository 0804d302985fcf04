package pins

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/selection"
)

// pin says what to read, and holds no values for good: it is read anew after a run or a correction.
type pin struct {
	settings settings
	// A pin is of a subject, or of the mean of some homes, or it follows the subject in view.
	subject  subject
	homes    []int64
	listName string
	follows  bool
	// variable was in view when a subject was pinned.
	variable string

	// other is the dataset under the pin's settings, for as long as another one is open.
	other load.Latest[*audit.Audit, *audit.Audit]
	reads map[string]*load.Latest[readKey, Line] // by the variable that a screen draws
}

func (p *pin) sameAs(other *pin) bool {
	return p.settings == other.settings && p.subject == other.subject && p.variable == other.variable &&
		p.follows == other.follows && slices.Equal(p.homes, other.homes)
}

// subject is a table of a home or a project.
type subject struct {
	table     data.Table
	id        int64
	ofProject bool
}

func (s subject) name() string {
	if s.ofProject {
		return selection.ProjectName(s.id)
	}
	return selection.HomeName(s.id)
}

// settings are those that a pin can differ in. An empty method is that of the environment.
type settings struct {
	method      transform.Method
	environment string
}

func (s settings) holdIn(current settings) bool {
	return s.environment == current.environment && (s.method == "" || s.method == current.method)
}

// describeBeside is empty for settings that hold.
func (s settings) describeBeside(current settings) string {
	switch {
	case s.holdIn(current):
		return ""
	case s.environment == current.environment:
		return fmt.Sprintf("method %s", s.method)
	case s.environment == "":
		return "no environment"
	}
	return "environment " + s.environment
}

// open opens the workspace's dataset with the settings. Like the explorer, it previews what has not been run.
func (s settings) open(ws pipeline.Workspace, current *audit.Audit) (*audit.Audit, error) {
	if s.environment != ws.Given.Environment {
		// What flags and keys have said is about the environment in view.
		given := ws.Given
		ws.Given = transform.Options{Folders: given.Folders, Clock: given.Clock, Environment: s.environment}
		ws.Given.Folders.Aggregate = ""
	}
	ws.Given.Method = s.method
	ws, err := ws.Resolve()
	if err != nil {
		return nil, err
	}
	other, err := audit.Open(ws.Options)
	if err != nil {
		return nil, err
	}
	if filledBy := other.Status.Methods[data.Calculated]; other.Index == nil && filledBy != ws.Options.Method {
		return nil, fmt.Errorf("without the mapped folder there is no preview of method %s", ws.Options.Method)
	}
	other.Inherit(current)
	other.KeepLittle()
	return other, nil
}

type readKey struct {
	// audit has the pin's settings, and inView those of the explorer.
	audit, inView *audit.Audit
	subject       subject
	variable      string
}

func (k readKey) readMean(ctx context.Context, homes []int64) (Line, error) {
	mean, err := k.audit.MeanOf(ctx, homes, k.variable)
	return Line{Steps: mean.Series, Variable: data.Describe(k.variable), homes: mean.Homes}, err
}

func (k readKey) readSubject(ctx context.Context) (Line, error) {
	view, err := k.audit.View(ctx, k.table(), k.subject.id)
	if err != nil {
		return Line{}, err
	}
	name, found := view.NameFor(k.variable)
	if !found {
		return Line{}, fmt.Errorf("%s has no %s", selection.TableName(view.Table), k.variable)
	}
	isMeasured, err := k.measures(ctx, view, name)
	if err != nil {
		return Line{}, err
	}
	if !isMeasured {
		return Line{}, fmt.Errorf("it has no meter for %s", cmp.Or(data.Describe(name).Label, name))
	}
	values, err := view.Series(ctx, name)
	if err != nil {
		return Line{}, err
	}
	return Line{Steps: view.Steps(values), Variable: data.Describe(name)}, nil
}

// measures asks the dataset in view, which has assessed its homes already. Settings give a home no other meters.
func (k readKey) measures(ctx context.Context, view *audit.View, name string) (bool, error) {
	if k.audit == k.inView || view.OfProject {
		return view.Measures(ctx, name)
	}
	inView, err := k.inView.View(ctx, view.Table, view.ID)
	if err != nil {
		return view.Measures(ctx, name) // only the other environment has this table
	}
	name, _ = inView.NameFor(name)
	return inView.Measures(ctx, name)
}

// table is the subject's own, unless that is not there or holds the values of other settings. Then it is previewed.
func (k readKey) table() data.Table {
	table := k.subject.table
	isStored := k.audit.Has(table) && k.audit.Status.Tables[table] != transform.OutOfDate
	switch {
	case isStored || k.audit.Index == nil || table == data.Imputed:
		return table
	case k.subject.ofProject:
		return data.AggregatedDiff
	}
	return data.Calculated
}
