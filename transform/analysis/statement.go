package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/signature"
)

// quantity is a line of the statement.
type quantity struct {
	data.Variable
	column string
	kind   signature.Kind
	// startsIdle is for a meter that may be there for a while before it is connected.
	startsIdle bool
	// metered has the homes with the meters for it.
	metered map[int64]bool
}

// The places of some of the quantities.
const (
	importQuantity = iota
	exportQuantity
	netQuantity
	solarQuantity
	heatPumpQuantity
)

func statementQuantities() []quantity {
	return []quantity{
		importQuantity:   {Variable: totalOf(data.ImportTotal), column: "import", kind: signature.Import, startsIdle: true},
		exportQuantity:   {Variable: totalOf(data.ExportTotal), column: "export", kind: signature.Yield},
		netQuantity:      {Variable: totalOf(data.NetExchange), column: "net", kind: signature.Net},
		solarQuantity:    {Variable: amountOf(data.Solar), column: "pv", kind: signature.Yield, startsIdle: true},
		heatPumpQuantity: {Variable: totalOf(data.HeatPumpTotal), column: "heat_pump", startsIdle: true},
		{Variable: totalOf(data.BuildingTotal), column: "building"},
		{Variable: totalOf(data.DomesticTotal), column: "household"},
	}
}

// kindIn leaves the sun out of the grid's meters in a home without PV.
func (q quantity) kindIn(hasYield bool) signature.Kind {
	if !hasYield && q.kind != signature.Yield {
		return signature.Use
	}
	return q.kind
}

// statement gives each home's years, as they were and in normal weather, and holds one quantity against a guarantee.
func (j *job) statement() error {
	guarantees, err := j.guaranteeColumn()
	if err != nil {
		return err
	}
	if err := j.coverAll(); err != nil {
		return err
	}
	quantities, subject, err := j.chooseQuantities()
	if err != nil {
		return err
	}
	years, err := j.readYears(quantities)
	if err != nil {
		return err
	}
	j.Units = "kWh a year"
	j.Subject = quantities[subject].Label + " (" + quantities[subject].Name + ")"

	smallest := j.smallestGuarantee(guarantees)
	rulings := make([]ruling, len(years))
	for i, y := range years {
		rulings[i] = rule(y, y.entries[subject], quantities[subject], guarantees, smallest)
	}
	j.listYears(quantities, subject, rulings)
	j.listQuantities(quantities, years)
	j.plotRulings(quantities[subject], rulings)
	j.sumUpRulings(quantities[subject], rulings, guarantees)
	return nil
}

// chooseQuantities also returns the place of the one to judge. By default that is the first of
// net exchange, import, the heat pump and PV that any home has.
func (j *job) chooseQuantities() (quantities []quantity, subject int, err error) {
	quantities = statementQuantities()
	for _, q := range quantities {
		if strings.EqualFold(strings.ReplaceAll(j.Variable, "-", "_"), q.column) {
			j.Variable = q.Name
		}
	}
	if j.Variable != "" {
		v, err := j.variable(data.NetExchange)
		if err != nil {
			return nil, 0, err
		}
		if unit, _ := v.UnitAt(data.Day, true); unit != kW {
			return nil, 0, fmt.Errorf("a statement is of electricity, which %s is not", v.Name)
		}
		subject = slices.IndexFunc(quantities, func(q quantity) bool { return q.Name == v.Name })
		if subject < 0 {
			subject = len(quantities)
			quantities = append(quantities, quantity{Variable: v, column: v.Name, kind: kindOf(v)})
		}
	}
	if err := j.findMetered(quantities); err != nil {
		return nil, 0, err
	}
	choices := []int{netQuantity, importQuantity, heatPumpQuantity, solarQuantity}
	if j.Variable != "" {
		choices = []int{subject}
	}
	for _, i := range choices {
		if len(quantities[i].metered) > 0 {
			return quantities, i, nil
		}
	}
	return nil, 0, fmt.Errorf("%w of %s: none of these homes has the meters for it, or they never rose",
		errNoValues, quantities[choices[0]].Name)
}

func (j *job) findMetered(quantities []quantity) error {
	var variables []data.Variable
	for _, q := range quantities {
		variables = append(variables, q.Variable)
	}
	homes, err := j.meteredFor(variables...)
	for i, own := range homes {
		quantities[i].metered = own
	}
	return err
}

// kindOf is for a variable that is not in every statement.
func kindOf(v data.Variable) signature.Kind {
	switch {
	case v.Name == data.SelfConsumption.String(), v.OfMeter() && v.Meter.IsExport():
		return signature.Yield
	case v.OfMeter() && v.Meter.IsImport():
		return signature.Import
	}
	return signature.Use
}

func (j *job) readYears(quantities []quantity) (years []*homeYear, err error) {
	doubts, err := j.doubts()
	if err != nil {
		return nil, err
	}
	climates := j.climates()
	read := func(r *reader) []*homeYear {
		return (&ledgerReader{reader: r, doubts: doubts[r.ID]}).years(quantities, climates[r.ID])
	}
	var without []int64
	err = eachHome(j, j.homes, read, func(h *home, own []*homeYear) {
		years = append(years, own...)
		if len(own) == 0 {
			without = append(without, h.ID)
			delete(j.used, h.ID)
		}
		for _, y := range own {
			j.noteNewDevices(y)
			if climates[h.ID] != nil && !y.hasSun && y.entries[solarQuantity] != nil {
				j.note("the weather has no radiation for %s, so PV is completed by the usual sun of each date, "+
					"and is not corrected", y.name())
			}
		}
	})
	if err == nil && len(years) == 0 {
		err = fmt.Errorf("%w for a whole day", errNoValues)
	}
	if len(without) > 0 {
		j.note("left out for lack of a whole day: %s", nameHomes(without))
	}
	return years, err
}

// listYears has a row for each home and year: every quantity as it was, and the subject in normal weather.
func (j *job) listYears(quantities []quantity, subject int, rulings []ruling) {
	// The verdict comes early, since a terminal may not have room for all the quantities.
	columns := []string{data.HouseholdID, "year", "verdict", "guarantee", "normal", "low", "high", "measured_percent"}
	for _, q := range quantities {
		columns = append(columns, q.column)
	}
	table := j.table("years", columns...)
	for _, r := range rulings {
		measured := data.Null()
		if e := r.year.entries[subject]; e != nil {
			measured = 100 * e.measured
		}
		row := []any{r.year.home.ID, r.year.name(), orNull(r.verdict), r.guarantee, r.normal, r.low, r.high, measured}
		for _, e := range r.year.entries {
			total := data.Null()
			if e != nil {
				total = e.Total.Value
			}
			row = append(row, total)
		}
		table.Add(row...)
		table.Links = append(table.Links, Link{Household: r.year.home.ID, Variable: quantities[subject].Name})
	}
}

// listQuantities has a row for each home, year and quantity.
func (j *job) listQuantities(quantities []quantity, years []*homeYear) {
	table := j.table("quantities", data.HouseholdID, "year", "first_day", "quantity", "measured_percent", "counted",
		"days_completed", "total", "total_low", "total_high", "normal", "normal_low", "normal_high", "remark")
	for _, y := range years {
		for i, e := range y.entries {
			if e == nil {
				continue
			}
			totalLow, totalHigh := e.totalInterval(quantities[i])
			normalLow, normalHigh := e.normalInterval(quantities[i])
			table.Add(y.home.ID, y.name(), dayText(y.days.Start), quantities[i].column, 100*e.measured, e.Counted,
				e.LackingDays, e.Total.Value, totalLow, totalHigh, e.Normal.Value, normalLow, normalHigh, orNull(e.remark()))
			table.Links = append(table.Links, Link{Household: y.home.ID, Variable: quantities[i].Name})
		}
	}
}

// totalInterval does not reach under what a meter has counted already.
func (e *entry) totalInterval(q quantity) (low, high float64) {
	low, high = e.Total.Interval()
	if q.kind != signature.Net && e.LackingDays > 0 {
		low = max(low, min(e.Counted, e.Total.Value))
	}
	return low, high
}

func (e *entry) normalInterval(q quantity) (low, high float64) {
	low, high = e.Normal.Interval()
	if q.kind != signature.Net {
		low = max(low, 0)
	}
	return low, high
}

func (e *entry) remark() string {
	switch {
	case len(e.newDevices) > 0 && e.Lack != "":
		return fmt.Sprintf("%s since %s", e.Lack, e.nameNewDevices())
	case len(e.newDevices) > 0:
		return "the normal year has " + e.nameNewDevices() + " all year"
	case e.doubted == "":
		return string(e.Lack)
	case e.Lack == "":
		return "leaves out the time of " + e.doubted
	}
	return fmt.Sprintf("%s outside the time of %s", e.Lack, e.doubted)
}

// orNull makes an empty text a null cell.
func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
