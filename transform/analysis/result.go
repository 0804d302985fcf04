package analysis

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform"
)

// ImputedColumn says how much of a row's peak comes from imputed values, in percent.
const ImputedColumn = "imputed_percent"

// Result is an analysis' answer, with what it rests on. It has at least one table and one figure.
type Result struct {
	// Caption is the title and the variable, RestsOn the unit, step, homes, method and clock,
	// and Answer the facts in words. Each is one line for people.
	Caption, RestsOn, Answer string

	// Analysis is the name of the one that ran, and Subject names its variable, if it has one.
	Analysis, Subject string
	Units, Clock      string
	// From and To are the start of the first step and the end of the last, in the request's zone.
	From, To string
	// Homes is how many count, and Households has their ids in order.
	Homes      int
	Households []int64
	// Steps has the one that the numbers are of or, where each home is taken by itself, those of the homes.
	Steps []time.Duration
	// Method filled the gaps. It is empty if another program did.
	Method transform.Method
	// Run is the id of the one that made the outputs, as 'etd runs' has it. It is empty if that is not known.
	Run string
	// Corrections are the user's and the run's repairs, as far as they are of the homes and meters that were read.
	Corrections []data.Correction
	// OutOfDate says that a run would now give other outputs than those that were read. The first note says why.
	OutOfDate bool
	// Imputed is the share of the rows read that was imputed, from 0 to 1, whether or not they were left out.
	Imputed        float64
	ImputedLeftOut bool

	// Findings are the open ones that touch what was read. A note names the largest.
	Findings []transform.Finding

	// Facts has the headline numbers by name. One that these homes cannot give is null.
	Facts map[string]float64
	// Notes say which homes and dates do not count, and why.
	Notes []string
	// LacksWeather says that a download would let a statement correct its years, or correct them more surely.
	LacksWeather bool

	Tables  []*Table
	Figures []Figure

	// stated names the facts that are in the answer, in its order.
	stated []string
}

// Table is one of a result's tables.
type Table struct {
	*export.ResultTable
	// Links, if there are any, say for each row where to look next.
	Links []Link
	// IsCurve says that the rows trace a line, so that some of them give the picture.
	IsCurve bool
}

// Link is a home's variable, in the step that starts at a moment unless that is zero.
type Link struct {
	Household int64
	Variable  string
	At        data.Stamp
	// Value is the home's at a peak, Share its share of the homes' sum, and Imputed the share of it that is.
	Value, Share, Imputed float64
	// Homes are all that have a part in a peak, the largest first.
	Homes []Link
}

// Part finds a table by its name, in any letter case. The empty name gives the first.
func (r *Result) Part(name string) (*Table, error) {
	var names []string
	for _, table := range r.Tables {
		if name == "" || strings.EqualFold(name, table.Name) {
			return table, nil
		}
		names = append(names, table.Name)
	}
	return nil, data.Unknown(name, names)
}

// MarshalJSON gives the facts, the notes and all tables, with what they rest on. It leaves out the figures.
func (r *Result) MarshalJSON() ([]byte, error) {
	facts := map[string]any{}
	for name, value := range r.Facts {
		facts[name] = nil
		if data.IsFinite(value) {
			facts[name] = value
		}
	}
	tables := map[string]any{}
	for _, table := range r.Tables {
		tables[table.Name] = table.Records()
	}
	var method any // null for another program's
	if r.Method != "" {
		method = r.Method
	}
	var run any
	if r.Run != "" {
		run = r.Run
	}
	return json.Marshal(map[string]any{
		"analysis":         r.Analysis,
		"subject":          r.Subject,
		"unit":             r.Units,
		"step":             r.describeSteps(),
		"clock":            r.Clock,
		"from":             r.From,
		"to":               r.To,
		"homes":            r.Homes,
		"households":       append([]int64{}, r.Households...),
		"run":              run,
		"corrections":      r.CorrectionLines(),
		"method":           method,
		"out_of_date":      r.OutOfDate,
		"imputed":          100 * r.Imputed,
		"imputed_left_out": r.ImputedLeftOut,
		"open_faults":      len(r.Findings),
		"facts":            facts,
		"notes":            append([]string{}, r.Notes...),
		"tables":           tables,
	})
}

// fact records a number, and adds its words to the answer. One that is for scripts alone goes straight in Facts.
func (r *Result) fact(name string, value float64, format string, args ...any) {
	r.Facts[name] = value
	r.stated = append(r.stated, name)
	if r.Answer != "" {
		r.Answer += "; "
	}
	r.Answer += fmt.Sprintf(format, args...)
}

// factNames has those of the answer first.
func (r *Result) factNames() []string {
	return unique(slices.Concat(r.stated, slices.Sorted(maps.Keys(r.Facts))))
}

// peakFact is a fact with the share of it that is imputed.
func (r *Result) peakFact(name string, value, imputedShare float64, format string, args ...any) {
	r.fact(name, value, "%s (%s imputed)", fmt.Sprintf(format, args...), data.Percent(imputedShare))
	r.Facts[name+"_"+ImputedColumn] = 100 * imputedShare
}

// note adds one, unless it is empty or there already.
func (r *Result) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); text != "" && !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

// table adds one without rows.
func (r *Result) table(name string, columns ...string) *Table {
	t := &Table{ResultTable: export.NewResultTable(name, columns...)}
	r.Tables = append(r.Tables, t)
	return t
}

// curve is table for rows that trace a line.
func (r *Result) curve(name string, columns ...string) *Table {
	t := r.table(name, columns...)
	t.IsCurve = true
	return t
}

func (r *Result) figure(f Figure) { r.Figures = append(r.Figures, f) }
