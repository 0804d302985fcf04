package tui

import (
	"context"
	"errors"
	"fmt"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
)

// viewKey names a view.
type viewKey struct {
	audit *audit.Audit
	table data.Table
	id    int64
}

func (m *model) viewKey() viewKey {
	if m.at.ofProject {
		return viewKey{m.audit, m.table(), m.household().Project}
	}
	return viewKey{m.audit, m.table(), m.at.household}
}

func (k viewKey) open(ctx context.Context) (*audit.View, error) {
	switch {
	case len(k.audit.Households) == 0:
		return nil, errors.New("the index lists no households")
	case k.table == "":
		return nil, errors.New("this folder has no such table; u switches between household and project")
	}
	return k.audit.View(ctx, k.table, k.id)
}

// shown is the series that the Series and Rows screens share.
type shown struct {
	series     loader[seriesKey, *loadedSeries]
	provenance loader[*loadedSeries, *audit.Provenance]
}

type seriesKey struct {
	viewKey
	variable string
}

type loadedSeries struct {
	// Series has the table's rows and stamps. Steps has those that measure something, labelled
	// by their start, which is how plots and the cursor tell time.
	audit.Series
	steps    audit.Series
	view     *audit.View
	variable data.Variable
	subject  string
	table    data.Table
}

// skipped is how many of the table's rows come before the steps.
func (l *loadedSeries) skipped() int { return l.Grid.Len - l.steps.Grid.Len }

// rowAt returns the table's row whose step holds a moment.
func (l *loadedSeries) rowAt(at data.Stamp) int { return l.steps.Grid.Row(at) + l.skipped() }

// startOf returns the moment at which a row's step starts.
func (l *loadedSeries) startOf(row int) data.Stamp { return l.steps.Grid.At(row - l.skipped()) }

// request loads the values first, since tracing a project's takes much longer.
func (s *shown) request(m *model) {
	key := seriesKey{m.viewKey(), m.variable()}
	subject := m.subjectName(m.at.ofProject)
	s.series.need(m, key, func(ctx context.Context) (*loadedSeries, error) {
		view, err := key.open(ctx)
		if err != nil {
			return nil, err
		}
		name := view.Nearest(key.variable)
		if name == "" {
			return nil, fmt.Errorf("%s has no numbers to show", key.table)
		}
		values, err := view.Series(ctx, name)
		if err != nil {
			return nil, err
		}
		variable := data.Describe(name)
		variable.Name = name
		return &loadedSeries{
			Series: audit.Series{Values: values, Grid: view.Grid}, steps: view.Steps(values),
			view: view, variable: variable, subject: subject, table: key.table,
		}, nil
	})
	if loaded, ok := s.series.current(); ok {
		s.provenance.need(m, loaded, func(ctx context.Context) (*audit.Provenance, error) {
			return loaded.view.Provenance(ctx, loaded.variable.Name)
		})
	}
}

// get returns the series on screen, which is the previous one while the next loads. Either result may be nil.
func (s *shown) get() (*loadedSeries, *audit.Provenance) {
	if provenance, ok := s.provenance.current(); ok && s.provenance.key == s.series.value {
		return s.series.value, provenance
	}
	return s.series.value, nil
}
