package importer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/transform/check"
)

// Report is the outcome of an import.
type Report struct {
	Files []*fileReport `json:"files"`
	// PassedOver names the files and sheets that hold no data.
	PassedOver []string `json:"passed_over"`
	// Added, Changed and Unchanged are homes, by HuisIdBSV.
	Added     []int64 `json:"added"`
	Changed   []int64 `json:"changed"`
	Unchanged []int64 `json:"unchanged"`
	// WithoutValues are those of them for which the files have only empty cells.
	WithoutValues []int64 `json:"without_values"`
	// From and To span the homes' rows in the files, on the dataset's clock.
	period
	// Notes say what was made of some homes' rows.
	Notes []*homeNote `json:"notes"`
	// Totals has what the homes gained. Known counts the values that they had already.
	Totals []Total `json:"totals"`
	Known  int     `json:"known"`
	// Changes tells of each home and variable what is new, backfilled, revised, estimated and absent.
	Changes []homeChange `json:"changes"`
	// CorrectionsToCheck are the user's that lie over revised or backfilled values.
	CorrectionsToCheck []string `json:"corrections_to_check,omitempty"`
	// Empty counts the cells without a value.
	Empty int `json:"empty"`
	// Adjustments count every row and value that was dropped, changed or flagged.
	Adjustments []*Adjustment `json:"adjustments"`
	// Written lists the mapped folder and the plain tables, if they changed.
	Written []string `json:"written"`
	DryRun  bool     `json:"dry_run"`
	// Refused says that a conflict has stopped the import.
	Refused bool `json:"refused,omitempty"`
	// Record is the id of the import's record, if it left one. RecordError says why that could not be written.
	Record      string        `json:"record,omitempty"`
	RecordError string        `json:"record_error,omitempty"`
	Took        time.Duration `json:"-"`

	// mu guards what the homes add, of which several are in hand at a time.
	mu sync.Mutex
	// totals has those of each variable by home, so that they can be added up in one order.
	totals map[string]map[int64]Total
}

// newReport has empty lists, so that its JSON has no null.
func newReport(dryRun bool) *Report {
	return &Report{
		PassedOver:    []string{},
		Added:         []int64{},
		Changed:       []int64{},
		Unchanged:     []int64{},
		WithoutValues: []int64{},
		Notes:         []*homeNote{},
		Totals:        []Total{},
		Changes:       []homeChange{},
		Adjustments:   []*Adjustment{},
		Written:       []string{},
		DryRun:        dryRun,
		totals:        map[string]map[int64]Total{},
	}
}

// fileReport is about one file, or one sheet of it.
type fileReport struct {
	Name   string   `json:"name"`
	Import string   `json:"import"`
	Rows   int      `json:"rows"`
	Notes  []string `json:"notes,omitempty"`
	// DateOrder is how dates were read that could have another. From and To are the times as the file writes them.
	DateOrder ingest.DateOrder `json:"date_order,omitempty"`
	period
}

// period runs from the first to the last of some times. Both are empty if there is none.
type period struct {
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`

	first, last data.Stamp
}

func (p *period) addStamps(stamps []data.Stamp) {
	found := p.From != ""
	for _, stamp := range stamps {
		if stamp == data.NoStamp {
			continue
		}
		if !found || stamp < p.first {
			p.first = stamp
		}
		if !found || stamp > p.last {
			p.last = stamp
		}
		found = true
	}
	if found {
		p.From = p.first.String()
		p.To = p.last.String()
	}
}

func (r *Report) addPeriod(grid data.Grid) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.addStamps([]data.Stamp{grid.Start, grid.Last()})
}

// homeNote is something that holds for some homes.
type homeNote struct {
	Text       string  `json:"text"`
	Households []int64 `json:"households"`
}

func (r *Report) note(h *home, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.Notes, func(n *homeNote) bool { return n.Text == text })
	if at < 0 {
		at = len(r.Notes)
		r.Notes = append(r.Notes, &homeNote{Text: text})
	}
	r.Notes[at].Households = append(r.Notes[at].Households, h.id)
}

// Total is what was imported of one variable. The amount of readings is the sum of their plausible rises.
type Total struct {
	Variable string  `json:"variable"`
	Values   int     `json:"values"`
	Amount   float64 `json:"amount"`
	Unit     string  `json:"unit,omitempty"`
}

// count adds to one of the report's counters.
func (r *Report) count(counter *int, values int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*counter += values
}

// addColumns counts what a home gained, and what the rules found in that.
func (r *Report) addColumns(h *home, columns []*column, findings []check.Finding, limits data.Limits) {
	for _, finding := range findings {
		r.addFinding(finding, fmt.Sprintf("household %d", h.id))
	}
	for _, c := range columns {
		if c.kind == kindReadings {
			r.addLostEnds(c, findings, limits.PerStep(c.meter, h.grid.Step))
		}
		r.addTotal(h, c.gained)
	}
}

// totalIn counts the values in some rows, and what the meter counted in those.
func (c *column) totalIn(rows []bool, grid data.Grid, limits data.Limits) Total {
	part := *c
	part.fresh = rows
	total := part.freshTotal()
	if c.kind == kindReadings {
		total.Amount = part.countedRise(grid, limits.PerStep(c.meter, grid.Step))
	}
	return total
}

// freshTotal counts the values that this delivery brought, and adds them up if they are amounts.
func (c *column) freshTotal() Total {
	total := Total{Variable: c.target.name}
	if c.kind != kindSensor {
		total.Unit = c.meter.Unit()
	}
	isAmounts := c.isAmounts()
	for row, v := range c.checked {
		if data.IsNull(v) || !c.fresh[row] || row == 0 && isAmounts {
			continue
		}
		total.Values++
		if isAmounts {
			total.Amount += v
		}
	}
	return total
}

func (r *Report) addTotal(h *home, total Total) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.totals[total.Variable] == nil {
		r.totals[total.Variable] = map[int64]Total{}
	}
	// A meter may have got both readings and amounts.
	other := r.totals[total.Variable][h.id]
	total.Values += other.Values
	total.Amount += other.Amount
	r.totals[total.Variable][h.id] = total
}

// addHomes lists them by what became of their tables.
func (r *Report) addHomes(homes []*home) {
	for _, h := range homes {
		if h.grid.Len == 0 {
			r.WithoutValues = append(r.WithoutValues, h.id)
		}
		switch {
		case h.isNew:
			r.Added = append(r.Added, h.id)
		case h.changed:
			r.Changed = append(r.Changed, h.id)
		default:
			r.Unchanged = append(r.Unchanged, h.id)
		}
	}
}

// finish puts in a fixed order what the homes added in any.
func (r *Report) finish() {
	for _, name := range slices.Sorted(maps.Keys(r.totals)) {
		sum := Total{Variable: name}
		for _, id := range slices.Sorted(maps.Keys(r.totals[name])) {
			own := r.totals[name][id]
			sum.Values += own.Values
			sum.Amount += own.Amount
			sum.Unit = own.Unit
		}
		sum.Amount = round6(sum.Amount)
		if sum.Values > 0 {
			r.Totals = append(r.Totals, sum)
		}
	}

	r.sortChanges()
	for _, note := range r.Notes {
		slices.Sort(note.Households)
	}
	slices.SortFunc(r.Notes, func(a, b *homeNote) int { return cmp.Compare(a.Text, b.Text) })

	for _, a := range r.Adjustments {
		a.finish()
	}
	slices.SortFunc(r.Adjustments, func(a, b *Adjustment) int {
		return cmp.Or(cmp.Compare(a.reason.effect, b.reason.effect), cmp.Compare(a.Why, b.Why))
	})
}

// round6 takes the noise out of a sum, and nothing that a meter can count.
func round6(v float64) float64 { return math.Round(v*1e6) / 1e6 }
