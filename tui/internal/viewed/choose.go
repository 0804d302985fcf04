package viewed

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
)

// roleOrder lists the kinds of column, the most telling first.
var roleOrder = []data.Role{
	data.RoleDiff, data.RoleDerived, data.RoleMomentary, data.RoleReading, data.RoleHelper, data.RoleFlag, data.RoleOther,
}

// WithVariables hands a choice for each variable of the selection to a function that opens a dialog.
// There are none if the selection cannot be read. Taking one selects that variable, and calls then.
func (l *Loader) WithVariables(then func(), open func([]dialog.Choice)) {
	l.withView(func(view *audit.View, err error) {
		if err != nil {
			open(nil)
			return
		}
		open(l.variableChoices(view, then))
	})
}

// Choose asks for the variable, and calls then once one is chosen.
func (l *Loader) Choose(then func()) {
	l.withView(func(view *audit.View, err error) {
		if err != nil {
			l.dialogs.ShowError("No variables", err)
			return
		}
		l.dialogs.Pick("Variable", l.variableChoices(view, then), view.Nearest(l.at.VariableName()))
	})
}

// withView hands the view of the selection to a function that opens a dialog, in the background if it has to be read.
func (l *Loader) withView(open func(*audit.View, error)) {
	key := l.Key()
	if loaded, ok := l.values.Current(); ok && l.values.Key().Key == key {
		open(loaded.View, nil)
		return
	}
	resume := l.dialogs.Wait()
	l.loop.Go(func(ctx context.Context) load.Change {
		view, err := key.Open(ctx)
		return func() {
			resume(func() { open(view, err) })
		}
	})
}

// variableChoices lists a view's numeric columns.
// Total import and export come first, and the columns of meters that the home lacks last.
func (l *Loader) variableChoices(view *audit.View, then func()) []dialog.Choice {
	subject := l.at.Subject()
	isAbsent := func(v data.Variable) bool {
		return v.OfMeter() && subject.Assessed > 0 && !subject.Meters[v.Meter].Present
	}

	var choices []dialog.Choice
	ranks := map[string]int{}
	for _, field := range view.Fields {
		if !field.Kind.Numeric() {
			continue
		}
		variable := data.Describe(field.Name)
		detail := variable.Caption()
		ranks[field.Name] = slices.Index(roleOrder, variable.Role)
		if variable.Role == data.RoleDerived && isGridTotal(variable.Derived) {
			ranks[field.Name] = -1
		}
		if isAbsent(variable) {
			detail += ", absent"
			ranks[field.Name] = len(roleOrder)
		}
		choose := func() {
			l.at.Variable = field.Name
			then()
		}
		choices = append(choices, dialog.Choice{Label: field.Name, Detail: detail, Do: choose})
	}
	slices.SortStableFunc(choices, func(a, b dialog.Choice) int { return ranks[a.Label] - ranks[b.Label] })
	return choices
}

func isGridTotal(d data.Derived) bool { return d == data.ImportTotal || d == data.ExportTotal }
