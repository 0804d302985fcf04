package runs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
)

// Kind is what some values of a delivery are to the earlier deliveries.
type Kind string

// The kinds.
const (
	// Revised values differ from those that the home had.
	Revised Kind = "revised"
	// Backfilled values lie in a gap of the home's table.
	Backfilled Kind = "backfilled"
	// Absent is the time for which a delivery lacks a home or a meter that came before.
	Absent Kind = "absent"
	// Estimated values are new or backfilled ones that the supplier did not measure.
	Estimated Kind = "estimated"
	// Fresh values extend the table, or are the first of their variable.
	Fresh Kind = "new"
)

// kindOrder has first what most needs a look.
var kindOrder = []Kind{Revised, Backfilled, Absent, Estimated, Fresh}

// Settlement is what became of revised values.
type Settlement string

// The settlements.
const (
	InConflict       Settlement = "in conflict"
	KeptEarlier      Settlement = "earlier kept"
	Replaced         Settlement = "replaced"
	ReplacedEstimate Settlement = "estimate replaced"
)

// Period runs from one stamp up to and including another, on the dataset's clock.
type Period struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Change is the values of one kind that a delivery has for one variable of one home.
type Change struct {
	Household int64 `json:"household"`
	// Variable is empty for a home that is absent as a whole.
	Variable   string     `json:"variable,omitempty"`
	Kind       Kind       `json:"kind"`
	Settlement Settlement `json:"settlement,omitempty"`
	Period
	// Periods has the parts of that, if they are over a day apart.
	Periods []Period `json:"periods,omitempty"`
	Values  int      `json:"values"`
	// Amount is what the meter counted. For revised values it is how much more they count than the earlier ones.
	Amount float64 `json:"amount"`
	// Unit is empty if there is no amount, as for a sensor.
	Unit string `json:"unit,omitempty"`
}

// CompareChanges orders them by kind, and then by home.
func CompareChanges(a, b Change) int {
	return cmp.Or(
		cmp.Compare(slices.Index(kindOrder, a.Kind), slices.Index(kindOrder, b.Kind)),
		cmp.Compare(a.what(), b.what()),
		cmp.Compare(a.Household, b.Household),
		cmp.Compare(a.Variable, b.Variable),
	)
}

func (c Change) what() string {
	if c.Kind == Absent && c.Variable != "" {
		return "absent meter"
	}
	if c.Settlement == "" {
		return string(c.Kind)
	}
	return fmt.Sprintf("%s (%s)", c.Kind, c.Settlement)
}

const allMeters = "all meters"

// shortName is the variable's, as flags and corrections have it.
func (c Change) shortName() string {
	if v := data.Describe(c.Variable); v.OfMeter() {
		return v.Meter.Short()
	}
	return cmp.Or(c.Variable, allMeters)
}

// amountText is empty if there is no amount.
func (c Change) amountText() string {
	if c.Unit == "" {
		return ""
	}
	text := data.Amount(c.Amount) + " " + c.Unit
	if c.Kind == Revised && c.Amount > 0 {
		return "+" + text
	}
	return text
}

// ChangeTable has a row for each change.
func ChangeTable(changes []Change) *export.ResultTable {
	table := export.NewResultTable("changes", "Home", "What", "Meter", "From", "To", "Amount", "Values", "Periods")
	for _, c := range changes {
		table.Add(c.Household, c.what(), c.shortName(), c.From, c.To, c.amountText(), c.Values, max(len(c.Periods), 1))
	}
	return table
}

// ChangeLines sums up changes that are in order, in a few lines however many homes there are.
// Names has the supplier's ids to show beside the numbers, and may be nil.
func ChangeLines(changes []Change, names map[int64]string) (lines []string) {
	const mostApart = 5
	for _, alike := range splitBy(changes, Change.what) {
		homes := splitBy(alike, func(c Change) int64 { return c.Household })
		if len(homes) > mostApart || alike[0].Kind == Fresh {
			homes = [][]Change{alike}
		}
		for _, together := range homes {
			lines = append(lines, headline(together, names))
			if amounts := amountsByVariable(together); amounts != allMeters {
				lines = append(lines, "  "+amounts)
			}
		}
	}
	return lines
}

// HomeName is a home's number, with its supplier's id if that is given.
func HomeName(id int64, supplierID string) string {
	if supplierID == "" {
		return fmt.Sprint(id)
	}
	return fmt.Sprintf("%d (%s)", id, supplierID)
}

// splitBy cuts a list wherever a key changes.
func splitBy[K comparable](changes []Change, key func(Change) K) (parts [][]Change) {
	for i, c := range changes {
		if i == 0 || key(c) != key(changes[i-1]) {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], c)
	}
	return parts
}

// headline names the homes and the period of changes of one kind.
func headline(changes []Change, names map[int64]string) string {
	var homes []string
	span := changes[0].Period
	isBroken := false
	for _, c := range changes {
		homes = append(homes, HomeName(c.Household, names[c.Household]))
		span = Period{From: min(span.From, c.From), To: max(span.To, c.To)}
		isBroken = isBroken || c.Periods != nil
	}
	homes = slices.Compact(homes)
	who := "household " + homes[0]
	if len(homes) > 1 {
		who = "households " + data.Some(homes)
	}
	text := fmt.Sprintf("%s: %s, from %s to %s", changes[0].what(), who, span.From, span.To)
	if isBroken {
		text += " with breaks"
	}
	return text
}

// amountsByVariable adds up changes of one kind.
func amountsByVariable(changes []Change) string {
	sorted := slices.SortedStableFunc(slices.Values(changes), func(a, b Change) int {
		return cmp.Compare(a.shortName(), b.shortName())
	})
	var texts []string
	for _, alike := range splitBy(sorted, Change.shortName) {
		sum := alike[0]
		for _, c := range alike[1:] {
			sum.Amount += c.Amount
		}
		texts = append(texts, strings.TrimSpace(sum.shortName()+" "+sum.amountText()))
	}
	return strings.Join(texts, ", ")
}
