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
	"github.com/etd-explorer/etd/data/ingest"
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
	// Period is that of the homes' rows in the files, on the dataset's clock.
	Period
	// Notes say what was made of some homes' rows.
	Notes []*Note `json:"notes"`
	// Totals has what the homes gained. Known counts the values that they had already.
	Totals []Total `json:"totals"`
	Known  int     `json:"known"`
	// Empty counts the cells without a value.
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
		Notes: []*Note{}, DryRun: dryRun, totals: map[string]map[int64]Total{},
	}
}

// FileReport is about one file, or one sheet of it.
type FileReport struct {
	Name   string   `json:"name"`
	Import string   `json:"import"`
	Rows   int      `json:"rows"`
	Notes  []string `json:"notes,omitempty"`
	// DateOrder is how dates were read that could have another. Period has the times as the file writes them.
	DateOrder ingest.DateOrder `json:"date_order,omitempty"`
	Period
}

// Period runs from the first to the last of some times. Both are empty if there is none.
type Period struct {
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`

	first, last data.Stamp
}

func (p *Period) addStamps(stamps []data.Stamp) {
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

func (f *FileReport) noteDates(reading ingest.DateReading, hasOrder bool) {
	if reading.Swapped {
		f.DateOrder = ingest.YearDayMonth
	} else if hasOrder {
		f.DateOrder = reading.Order
	}
}

// Note is something that holds for some households.
type Note struct {
	Text       string  `json:"text"`
	Households []int64 `json:"households"`
}

func (r *Report) note(h *home, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.Notes, func(n *Note) bool { return n.Text == text })
	if at < 0 {
		at = len(r.Notes)
		r.Notes = append(r.Notes, &Note{Text: text})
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
	estimated   = reason{Flagged, "that the supplier estimated, and that a run counts as imputed"}
	outdated    = reason{Dropped, "estimated, where another row has the measured value"}
	measured    = reason{Changed, "from the supplier's estimate to what was measured"}
	finer       = reason{Changed, "from an equal share of a longer step to what was measured"}
	idleTariff  = reason{Changed, "from empty to 0, as the other tariff ran"}
	silence     = reason{Flagged, "next to a silence that is too long to hold, and stays a gap"}
	secondPass  = reason{Changed, "in the hour that autumn repeats, and by their rise its second pass"}
	bothPasses  = reason{Changed, "in the hour that autumn repeats, and by their size shared between both passes"}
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

	lines map[*delivery]*lineSet
}

// lineSet has a bit for each line of a file.
type lineSet []uint64

func (s *lineSet) add(line int32) {
	*s = append(*s, make([]uint64, max(int(line/64)+1-len(*s), 0))...)
	(*s)[line/64] |= 1 << (line % 64)
}

func (s *lineSet) has(line int32) bool {
	return int(line/64) < len(*s) && (*s)[line/64]&(1<<(line%64)) != 0
}

func (r *Report) adjustment(why reason, f *feed, values int, amount float64) *Adjustment {
	at := slices.IndexFunc(r.Adjustments, func(a *Adjustment) bool { return a.reason == why })
	if at < 0 {
		at = len(r.Adjustments)
		r.Adjustments = append(r.Adjustments, &Adjustment{reason: why, Amounts: map[string]float64{}, lines: map[*delivery]*lineSet{}})
	}
	a := r.Adjustments[at]
	a.Values += values
	if f != nil && f.isAmounts() && (why.Effect == Dropped || strings.HasPrefix(why.Why, byRule)) {
		a.Amounts[f.name] += amount
	}
	return a
}

// adjustRow counts a line of a file, and the amount of a feed in it if one is given.
func (r *Report) adjustRow(why reason, d *delivery, line int32, f *feed, value float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	values := 1
	if f == nil {
		values = 0
	}
	a := r.adjustment(why, f, values, value)
	if a.lines[d] == nil {
		a.lines[d] = &lineSet{}
	}
	a.lines[d].add(line)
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
		for row, v := range c.checked {
			if data.IsNull(v) || !c.fresh[row] || row == 0 && c.isAmounts() {
				continue
			}
			total.Values++
			if c.isAmounts() {
				total.Amount += v
			}
		}
		if c.kind == Readings {
			limit := limits.PerStep(c.meter, h.grid.Step)
			total.Amount = c.countedRise(h.grid, limit)
			r.addLostEnds(c, findings, limit)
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

// addLostEnds gives what readings have lost at their ends to the last rule that removed any.
func (r *Report) addLostEnds(c *column, findings []check.Finding, limit float64) {
	lost := c.lostToRules(limit)
	for _, f := range slices.Backward(findings) {
		if lost > 0 && f.Variable == c.name && f.Changed > 0 {
			r.mu.Lock()
			r.adjustment(reason{Changed, byRule + f.Manager}, nil, 0, 0).Amounts[c.name] += lost
			r.mu.Unlock()
			return
		}
	}
}

// finish puts in a fixed order what the homes added in any.
func (r *Report) finish() {
	for _, name := range slices.Sorted(maps.Keys(r.totals)) {
		sum := Total{Variable: name}
		for _, id := range slices.Sorted(maps.Keys(r.totals[name])) {
			own := r.totals[name][id]
			sum.Values = sum.Values + own.Values
			sum.Amount = sum.Amount + own.Amount
			sum.Unit = own.Unit
		}
		sum.Amount = round6(sum.Amount)
		if sum.Values > 0 {
			r.Totals = append(r.Totals, sum)
		}
	}
	for _, a := range r.Adjustments {
		for name, amount := range a.Amounts {
			a.Amounts[name] = round6(amount)
		}
		for _, d := range slices.Backward(slices.SortedFunc(maps.Keys(a.lines), func(a, b *delivery) int { return cmp.Compare(a.name, b.name) })) {
			for i, word := range slices.Backward(*a.lines[d]) {
				a.Rows += bits.OnesCount64(word)
				if word != 0 {
					a.First = d.name + ", line " + strconv.Itoa(64*i+bits.TrailingZeros64(word))
				}
			}
		}
	}
	for _, note := range r.Notes {
		slices.Sort(note.Households)
	}
	slices.SortFunc(r.Notes, func(a, b *Note) int { return cmp.Compare(a.Text, b.Text) })
	order := []Effect{Dropped, Changed, Flagged}
	slices.SortFunc(r.Adjustments, func(a, b *Adjustment) int {
		return cmp.Or(slices.Index(order, a.Effect)-slices.Index(order, b.Effect), cmp.Compare(a.Why, b.Why))
	})
}

func round6(v float64) float64 { return math.Round(v*1e6) / 1e6 }
