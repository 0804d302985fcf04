package importer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/check"
)

// Report is the outcome of an import.
type Report struct {
	Files []*FileReport `json:"files"`
	// PassedOver names the files and sheets that hold no data.
	PassedOver []string `json:"passed_over"`
	// Added, Changed and Unchanged are households, by HuisIdBSV.
	Added     []int64 `json:"added"`
	Changed   []int64 `json:"changed"`
	Unchanged []int64 `json:"unchanged"`
	// WithoutValues are those of them for which the files have only empty cells.
	WithoutValues []int64 `json:"without_values"`
	// Totals has what the homes gained. Known counts the values that they had already.
	Totals []Total `json:"totals"`
	Known  int     `json:"known"`
	// Empty counts the cells without a value. In a workbook, a formula that was never calculated is one.
	Empty int `json:"empty"`
	// Adjustments count every row and value that was dropped, changed or flagged.
	Adjustments []*Adjustment `json:"adjustments"`
	// Written lists the mapped folder and the plain tables, if they changed.
	Written []string      `json:"written"`
	DryRun  bool          `json:"dry_run"`
	Took    time.Duration `json:"-"`

	mu     sync.Mutex
	totals map[string]map[int64]Total
}

// newReport has empty lists, so that its JSON has no null.
func newReport(dryRun bool) *Report {
	return &Report{
		PassedOver: []string{}, Added: []int64{}, Changed: []int64{}, Unchanged: []int64{}, WithoutValues: []int64{}, Totals: []Total{}, Adjustments: []*Adjustment{}, Written: []string{},
		DryRun: dryRun, totals: map[string]map[int64]Total{},
	}
}

// FileReport is about one file, or one sheet of it.
type FileReport struct {
	Name   string   `json:"name"`
	Import string   `json:"import"`
	Rows   int      `json:"rows"`
	Notes  []string `json:"notes,omitempty"`
}

// Total is what was imported of one variable. The amount of readings is the sum of their plausible rises.
type Total struct {
	Variable string  `json:"variable"`
	Values   int     `json:"values"`
	Amount   float64 `json:"amount"`
	Unit     string  `json:"unit,omitempty"`
}

// Effect is what an adjustment did.
type Effect string

// The effects.
const (
	Dropped Effect = "dropped"
	Changed Effect = "changed"
	Flagged Effect = "flagged"
)

type reason struct {
	Effect Effect `json:"effect"`
	Why    string `json:"why"`
}

var (
	untimed     = reason{Dropped, "without a time"}
	unselected  = reason{Dropped, "of no variable of the import"}
	skippedHour = reason{Dropped, "in the hour that the clock skips in spring"}
	stray       = reason{Dropped, "stamped months away from the rest"}
	repeated    = reason{Dropped, "repeated"}
	outvoted    = reason{Dropped, "in conflict with another row"}
	incomplete  = reason{Dropped, "in a step that the rows do not cover"}
	kept        = reason{Dropped, "in conflict with an earlier import"}
	replaced    = reason{Changed, "in the place of an earlier import's"}
	madeZero    = reason{Changed, "from empty to 0, as their status says"}
	estimated   = reason{Flagged, "that the supplier estimated, and that count as measured"}
	guessedHour = reason{Changed, "in the hour that autumn repeats, and taken as its first pass"}
	moved       = reason{Changed, "moved to the nearest stamp"}
	regridded   = reason{Changed, "put on the grid"}
)

// Adjustment counts what was dropped, changed or flagged for one reason.
type Adjustment struct {
	reason
	// Rows counts the files' rows. It is 0 for what was done on the grid.
	Rows   int `json:"rows"`
	Values int `json:"values"`
	// Amounts has the energy or volume that was lost, by meter. It is below 0 for what interpolation added.
	Amounts map[string]float64 `json:"amounts,omitempty"`
	// First says where it happened first.
	First string `json:"first"`

	lines map[*delivery][]uint64 // a bit each
}

func (r *Report) adjustment(why reason, f *feed, values int, amount float64) *Adjustment {
	at := slices.IndexFunc(r.Adjustments, func(a *Adjustment) bool { return a.reason == why })
	if at < 0 {
		at, r.Adjustments = len(r.Adjustments), append(r.Adjustments, &Adjustment{reason: why, Amounts: map[string]float64{}, lines: map[*delivery][]uint64{}})
	}
	a := r.Adjustments[at]
	if a.Values += values; f != nil && f.kind == Energy && (why.Effect == Dropped || strings.HasPrefix(why.Why, byRule)) {
		a.Amounts[f.name] += amount
	}
	return a
}

// adjustRow counts a line of a file, and the value of a feed in it if one is given.
func (r *Report) adjustRow(why reason, d *delivery, line int32, f *feed, value float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	values := 1
	if f == nil {
		values = 0
	}
	a := r.adjustment(why, f, values, value)
	set := a.lines[d]
	if words := int(line/64) + 1; len(set) < words {
		set = append(set, make([]uint64, words-len(set))...)
		a.lines[d] = set
	}
	set[line/64] |= 1 << (line % 64)
}

// adjustCells counts values on the grid. The homes take turns, so the least of their examples is kept.
func (r *Report) adjustCells(why reason, f *feed, values int, amount float64, example func() string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if a, text := r.adjustment(why, f, values, amount), example(); a.First == "" || text < a.First {
		a.First = text
	}
}

func (r *Report) count(counter *int, values int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*counter += values
}

const byRule = "removed or replaced by "

func (r *Report) addFinding(f check.Finding, where string) {
	example := func() string { return fmt.Sprintf("%s, %s, %s", where, f.Variable, f.First) }
	if f.Changed > 0 {
		var of *feed
		if v := data.Describe(f.Variable); v.Role == data.RoleDiff {
			of = &feed{target: target{name: v.Meter.String(), kind: Energy}}
		}
		r.adjustCells(reason{Changed, byRule + f.Manager}, of, f.Changed, f.Lost, example)
	}
	if flagged := f.Failed - f.Changed - len(f.Dropped); flagged > 0 {
		r.adjustCells(reason{Flagged, "by " + f.Manager}, nil, flagged, 0, example)
	}
}

func (r *Report) addFindings(h *home, findings []check.Finding, columns []*column, limits data.Limits) {
	for _, finding := range findings {
		r.addFinding(finding, fmt.Sprintf("household %d", h.id))
	}
	for _, c := range columns {
		total := Total{Variable: c.placed.name}
		for row, v := range c.values {
			if data.IsNull(v) || !c.fresh[row] {
				continue
			}
			total.Values++
			if c.isAmounts() {
				total.Amount += v
			}
		}
		if c.kind == Readings {
			total.Amount = plausibleRise(c.values, c.diffs, c.fresh, limits.PerStep(c.meter, h.grid.Step))
		}
		if c.kind != sensor {
			total.Unit = c.meter.Unit()
		}
		r.mu.Lock()
		if r.totals[total.Variable] == nil {
			r.totals[total.Variable] = map[int64]Total{}
		}
		r.totals[total.Variable][h.id] = total
		r.mu.Unlock()
	}
}

// finish puts in a fixed order what the homes added in any.
func (r *Report) finish() {
	for _, name := range slices.Sorted(maps.Keys(r.totals)) {
		sum := Total{Variable: name}
		for _, id := range slices.Sorted(maps.Keys(r.totals[name])) {
			own := r.totals[name][id]
			sum.Values, sum.Amount, sum.Unit = sum.Values+own.Values, sum.Amount+own.Amount, own.Unit
		}
		if sum.Amount = round6(sum.Amount); sum.Values > 0 {
			r.Totals = append(r.Totals, sum)
		}
	}
	for _, a := range r.Adjustments {
		for name, amount := range a.Amounts {
			a.Amounts[name] = round6(amount)
		}
		for _, d := range slices.Backward(slices.SortedFunc(maps.Keys(a.lines), func(a, b *delivery) int { return cmp.Compare(a.name, b.name) })) {
			for i, word := range slices.Backward(a.lines[d]) {
				if a.Rows += bits.OnesCount64(word); word != 0 {
					a.First = d.name + ", line " + strconv.Itoa(64*i+bits.TrailingZeros64(word))
				}
			}
		}
	}
	order := []Effect{Dropped, Changed, Flagged}
	slices.SortFunc(r.Adjustments, func(a, b *Adjustment) int {
		return cmp.Or(slices.Index(order, a.Effect)-slices.Index(order, b.Effect), cmp.Compare(a.Why, b.Why))
	})
}

func round6(v float64) float64 { return math.Round(v*1e6) / 1e6 }
