package backtest

import (
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
)

// SHIM: all of this file waits for its last users to switch.

const All = pooled

type Method int

func (m Method) String() string { return MethodNames[m] }

type Key = key
type Scores = scores
type Measure = measure

var Measures = measures

func Variables() []string                                { return scoredVariables() }
func ParseGrouping(words []string) (Grouping, error)     { return GroupBy(words, nil) }
func (m measure) Short(all Scores, method Method) string { return m.figureOf(&all).Short[method] }
func (m measure) IsBest(all Scores, method Method) bool  { return m.figureOf(&all).Best == int(method) }
func (m measure) Text(all Scores, method Method) string {
	if v := m.figureOf(&all).Values[method]; !data.IsNull(v) {
		return m.format(v) + m.Unit
	}
	return "-"
}
func (all scores) Describe(method Method) string {
	var parts []string
	for _, m := range measures {
		if !m.Relative && !m.OfProject {
			parts = append(parts, strings.ToLower(m.Title)+" "+m.Short(all, method)+m.Unit)
		}
	}
	return strings.Join(parts, ", ")
}
func (r *Result) Keys(g Grouping, variables ...string) []Key {
	g.Variables = variables
	return r.keys(g)
}
func (r *Result) Scores(k Key) (Scores, bool) { return *r.scores[k], true }
func (r *Result) LengthName(k Key) string     { return r.Request.lengthName(k.Length) }
func (r *Result) Basis() string               { return r.Hidden }
func (r *Result) Timing() string              { return r.Speed }
func (r *Result) Table(keys []Key) export.Table {
	var rows []Row
	for _, k := range keys {
		rows = append(rows, r.rowOf(k, r.scores[k]))
	}
	t := fileTable(rows)
	builder := export.NewBuilder(t.Names()...)
	for _, row := range t.Rows {
		builder.Add(row...)
	}
	return builder.Columns()
}
