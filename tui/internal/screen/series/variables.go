package series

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

// ChooseVariable asks for a variable, and plots it.
func (p *Plot) ChooseVariable() { p.chooseVariable(p.show) }

// ChooseVariable asks for the variable whose columns come first.
func (r *Rows) ChooseVariable() { r.chooseVariable(func() {}) }

// WithVariables hands a choice for each variable of the selection to a function that opens a dialog.
// There are none if the selection cannot be read. Taking one selects that variable, and calls then.
func (p *Plot) WithVariables(then func(), open func([]dialog.Choice)) {
	p.withView(func(view *audit.View, err error) {
		if err != nil {
			open(nil)
			return
		}
		open(p.variableChoices(view, then))
	})
}

func (s *source) chooseVariable(then func()) {
	s.withView(func(view *audit.View, err error) {
		if err != nil {
			s.dialogs.ShowError("No variables", err)
			return
		}
		s.dialogs.Pick("Variable", s.variableChoices(view, then), view.Nearest(s.at.VariableName()))
	})
}

// withView hands the view of the selection to a function that opens a dialog, in the background if it has to be read.
func (s *source) withView(open func(*audit.View, error)) {
	key := s.viewKey()
	if loaded, ok := s.values.Current(); ok && s.values.Key().viewKey == key {
		open(loaded.view, nil)
		return
	}
	resume := s.dialogs.Wait()
	s.loop.Go(func(ctx context.Context) load.Change {
		view, err := key.open(ctx)
		return func() {
			resume(func() { open(view, err) })
		}
	})
}

// variableChoices lists a view's numeric columns. Those of meters that the home lacks come last.
func (s *source) variableChoices(view *audit.View, then func()) []dialog.Choice {
	subject := s.at.Subject()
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
		if isAbsent(variable) {
			detail += ", absent"
			ranks[field.Name] = len(roleOrder)
		}
		choose := func() {
			s.at.Variable = field.Name
			then()
		}
		choices = append(choices, dialog.Choice{Label: field.Name, Detail: detail, Do: choose})
	}
	slices.SortStableFunc(choices, func(a, b dialog.Choice) int { return ranks[a.Label] - ranks[b.Label] })
	return choices
}
