package draft

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// This file settles what each column measures, where its own words say too little, and holds that to its values.

// with returns the columns that have one of some roles, and are neither left out nor asked about.
func (d *Draft) with(roles ...role) (columns []*Column) {
	for _, c := range d.Columns {
		if slices.Contains(roles, c.role) && c.meterDoubt == "" && c.reason == "" {
			columns = append(columns, c)
		}
	}
	return columns
}

// busiest returns the column with a role that counts most, or nil if none counts anything.
func (d *Draft) busiest(roles ...role) (found *Column) {
	for _, c := range d.with(roles...) {
		if !c.isIdle() && (found == nil || c.pace() > found.pace()) {
			found = c
		}
	}
	return found
}

func (d *Draft) guessRoles(around surroundings) {
	d.takeRoleFrom(around)
	d.matchReadings()
	d.settleVolumes()
	d.settleBatteries()
	d.settleProduction(around)
	d.settleUnnamed()
	d.settleUse(around)
	d.settleNet()
	for _, c := range d.with(elsewhere) {
		c.leaveOut("etd has no meter for it")
	}
	for _, c := range d.with(ownUse) {
		c.leaveOut("it is all that the home uses, which is not its import")
	}
	for _, c := range d.with(noMeter) {
		c.coverBy("it is no meter")
	}
	for _, c := range d.with(unnamed) {
		c.leaveOut("nothing says what it measures")
		c.isUnknown = true
	}
	d.checkRoles()
}

// surroundings is what a file says of all its columns: in its name, its sheet's name and its titles.
type surroundings struct {
	role          role
	isElectricity bool
}

func surroundingsOf(texts []string) (s surroundings) {
	var roles []role
	for _, text := range texts {
		words := fileWords().ReplaceAllString(plainWords(text), "")
		s.isElectricity = s.isElectricity || electricityWord.MatchString(words)
		found := roleIn(words)
		if found == production {
			found = solar
		}
		if !slices.Contains([]role{unnamed, use, net, ownUse, charge, discharge}, found) && !slices.Contains(roles, found) {
			roles = append(roles, found)
		}
	}
	switch {
	case len(roles) != 1:
	case roles[0] == gas && s.isElectricity:
		s.isElectricity = false
	default:
		s.role = roles[0]
	}
	return s
}

// fileWords are said of a file, and not of its energy.
var fileWords = anyOf(`\b(export|import)\w*`)

// takeRoleFrom is for a sheet with one kind of series, whose own name says little.
func (d *Draft) takeRoleFrom(around surroundings) {
	vague := d.with(unnamed, use)
	if around.role == unnamed || len(vague)+len(d.with(noMeter)) < len(d.Columns) {
		return
	}
	for _, c := range vague {
		isOtherCarrier := around.role == gas && (c.says(electricityWord) || c.tariff != noTariff)
		isVague := c.role == use || c.unit != "" || len(vague) == 1
		switch {
		case isOtherCarrier || !isVague:
		case around.role == solar && c.role == use && !c.says(deliveredWord):
			c.ask("The file is about PV, and so it may be the home's whole use")
		case around.role == exported && c.role == use:
			c.ask("Its name says use, and the file's says export")
		default:
			c.role = around.role
			d.isForOneName = true
		}
	}
}

// matchReadings gives a counter without a name that of the amounts that it adds up.
func (d *Draft) matchReadings() {
	for _, c := range d.with(unnamed) {
		at := slices.IndexFunc(d.Columns, func(other *Column) bool {
			isNamed := other.role != unnamed && other.role != noMeter
			return isNamed && c.kind == readings && other.kind == amounts && c.addsUp(other)
		})
		if at >= 0 {
			c.role = d.Columns[at].role
			c.tariff = d.Columns[at].tariff
		}
	}
}

// addsUp reports readings that rise by some amounts, in their step or in the one before.
func (c *Column) addsUp(other *Column) bool {
	const leeway = 0.05
	added := c.amounts()
	distance := min(added.distanceTo(other.values, 0), added.distanceTo(other.values, c.step))
	return slices.Equal(c.labels, other.labels) && c.agreesWith(other) && distance < leeway*other.values.size()
}

// settleVolumes keeps m3 from passing for electricity.
func (d *Draft) settleVolumes() {
	// Water does not come from a supplier of energy, which has EANs and directions.
	isOfEnergy := d.has(func(c *Column) bool { return c.quantity() == "energy" || c.labels != nil && c.role != unnamed })
	hasGas := d.with(gas) != nil
	for _, c := range d.with(unnamed, use, imported, exported, production, net) {
		switch {
		case !c.isVolume():
		case isOfEnergy && (c.role == use || c.role == imported) && !hasGas:
			c.role = gas
		case hasGas:
			c.leaveOut("another column has the gas")
		default:
			c.ask("It is a volume, which may be gas or water")
		}
	}
}

// settleBatteries leaves out a charge that may be a car's, or a sum of money.
func (d *Draft) settleBatteries() {
	for _, c := range d.with(charge) {
		if !c.says(batteryWord) && d.with(discharge) == nil {
			c.role = elsewhere
		}
	}
}

// settleProduction tells what the panels made from what a supplier calls production, which is export.
func (d *Draft) settleProduction(around surroundings) {
	hasExport := d.with(exported) != nil
	hasSolar := d.with(solar) != nil
	taken := d.busiest(imported, use)
	hasTariffs := slices.ContainsFunc(d.with(production), func(c *Column) bool { return c.tariff != noTariff })
	isOfSupplier := d.with(gas) != nil || hasTariffs

	made := d.busiest(production)
	givesWay := cannotTell
	if taken != nil && made != nil {
		givesWay = taken.amounts().givesWayTo(made.amounts())
	}
	for _, c := range d.with(production) {
		switch {
		case hasExport || around.role == solar || d.with(charge, ownUse) != nil:
			c.role = solar
		case hasTariffs || givesWay == yes && d.with(imported) == nil || isOfSupplier && givesWay != no:
			c.role = exported
		case taken == nil || givesWay == no || hasSolar:
			c.role = solar
		default:
			c.ask("Production may be what the panels made, or what went to the grid")
		}
	}
}

// settleUnnamed takes a column for import if it has a tariff, or is the one that export lacks a partner for.
func (d *Draft) settleUnnamed() {
	exports := d.with(exported)
	if d.with(imported) != nil || d.with(solar) != nil {
		return
	}
	hasUse := d.with(use) != nil
	for _, c := range d.with(unnamed) {
		isPartner := slices.ContainsFunc(exports, func(export *Column) bool {
			return export.unit == c.unit && (export.kind == c.kind || export.isIdle()) && export.tariff == c.tariff
		})
		hasNamedTariff := c.tariff == low || c.tariff == high
		if (hasNamedTariff || isPartner) && (!hasUse || c.kind == readings) {
			c.role = use
		}
	}
}

// settleUse tells import from gas, and from all that a home with panels uses.
func (d *Draft) settleUse(around surroundings) {
	hasImport := d.with(imported) != nil
	hasSolar := d.with(solar, charge) != nil
	outflow := d.busiest(exported)
	if outflow == nil {
		outflow = d.busiest(solar)
	}
	isElectric := around.isElectricity || d.with(exported, solar, gas, heatPump) != nil

	hasTariffs := slices.ContainsFunc(d.with(use), func(c *Column) bool { return c.tariff != noTariff })

	for _, c := range d.with(use) {
		givesWay := cannotTell
		if outflow != nil {
			givesWay = c.amounts().givesWayTo(outflow.amounts())
		}
		switch {
		case hasImport && c.tariff == noTariff:
			c.role = ownUse
		case c.says(deliveredWord) && len(d.Columns) == 1 && !c.runsAtNight():
			c.ask("It may be delivered to the home, or by its panels")
		case hasTariffs && !hasSolar || c.tariff != noTariff || givesWay == yes || d.isBelowOwnUse(c):
			c.role = imported
		case hasSolar && (givesWay == no || hasTariffs || d.with(exported) == nil || d.with(net) != nil):
			c.role = ownUse
		case hasSolar || givesWay == no:
			c.ask("It may be import, or all that the home uses")
		case !isElectric && !c.says(electricityWord) && c.pausesAtNight():
			c.ask("It is often 0 at night, as gas is, and a home's electricity is not")
		case isElectric || c.unit != "" || c.says(electricityWord) || c.kind == power || c.isAlwaysOn():
			c.role = imported
		case c.says(suppliedWord) && len(d.Columns) == 1 && d.hasOutdoorTemperature && c.step >= time.Hour:
			c.role = gas // a supplier of electricity gives export too
		default:
			c.ask("The file names no unit, so it may be electricity or gas")
		}
	}
}

// isBelowOwnUse reports amounts that are often less than what the home kept of its PV, and so not all that it used.
func (d *Draft) isBelowOwnUse(c *Column) bool {
	const (
		clearly       = 0.7
		stepsPerBelow = 3
	)
	made := d.busiest(solar)
	given := d.busiest(exported)
	isUnlike := func(other *Column) bool { return other == nil || other.kind != c.kind || other.unit != c.unit }
	if isUnlike(made) || isUnlike(given) || d.has(isOfBattery) || d.with(charge) != nil {
		return false
	}
	madeAt := made.amounts().byTime()
	givenAt := given.amounts().byTime()
	used := c.amounts()
	below := used.where(func(p point) bool { return p.value < clearly*(madeAt[p.when()]-math.Abs(givenAt[p.when()])) })
	return len(below)*stepsPerBelow > len(used)
}

var suppliedWord = anyOf(`^levering$`)

// pausesAtNight is only for steps that are long enough for a home's standby to show.
func (c *Column) pausesAtNight() bool {
	const stepsPerPause = 4
	night := c.values.where(point.isAtNight)
	isTelling := c.kind == amounts && c.step >= 30*time.Minute && tellsHours(c.step)
	return isTelling && len(night.where(point.isZero))*stepsPerPause > len(night)
}

// isAlwaysOn reports steps that are too short for a burner to run in each.
func (c *Column) isAlwaysOn() bool {
	const (
		fewestSteps = 96
		idleShare   = 0.01
	)
	counted := c.amounts()
	idle := len(counted.where(point.isZero))
	return c.step <= 30*time.Minute && len(counted) >= fewestSteps && float64(idle) < idleShare*float64(len(counted))
}

// settleNet is for a column that has import less export, or the reverse.
func (d *Draft) settleNet() {
	hasImport := d.with(imported) != nil
	hasExport := d.with(exported) != nil
	for _, c := range d.with(net) {
		counted := c.amounts()
		sign := d.signOfImport(c)
		isSigned := slices.ContainsFunc(counted, point.isNegative)
		switch {
		case hasImport && (hasExport || !isSigned):
			c.coverBy("other columns have import and export")
		case hasImport || hasExport && isSigned:
			c.leaveOut("another column has one of its directions")
		case sign == 0:
			c.ask("Its values do not show which sign is import")
		case sign > 0:
			c.role = imported
		default:
			c.role = exported
		}
	}
}

// signOfImport is 0 if the values cannot tell. A home takes from the grid at night, unless it has a battery.
// Then it still takes more at night than in full sun.
func (d *Draft) signOfImport(c *Column) float64 {
	counted := c.amounts()
	night := counted.where(point.isAtNight)
	if !tellsHours(c.step) || night == nil {
		return 0
	}
	if d.with(charge) == nil && !d.has(isOfBattery) {
		return night.sum()
	}
	made := d.busiest(solar)
	if made == nil {
		return 0
	}
	sunny := counted.during(made.amounts())
	if sunny == nil || math.Abs(night.median()-sunny.median()) < counted.size()/2 {
		return 0
	}
	return night.median() - sunny.median()
}

func isOfBattery(c *Column) bool { return c.says(batteryWord) }

// checkRoles asks about a column whose values belie its name.
func (d *Draft) checkRoles() {
	hasBattery := d.has(isOfBattery) || d.with(discharge) != nil
	for _, c := range d.with(solar, exported) {
		counted := c.amounts()
		if counted.where(point.isAtNight).sum() < 0 && counted.sum() > 0 || c.role == exported && c.runsBothWays() {
			continue // that is standby, or import
		}
		// A battery that the file does not name may export at night, but import then runs too.
		isBesideImport := c.role == exported && slices.ContainsFunc(d.with(imported), (*Column).runsAtNight)
		isSpare := c.says(partWord) && len(d.with(solar)) > 1
		if !hasBattery && !isBesideImport && !isSpare && c.runsAtNight() {
			c.ask("Its name says " + roleWords[c.role] + ", but it runs at night")
		}
	}

	const standbyShare = 0.02
	taken := d.busiest(imported)
	given := d.busiest(exported)
	if taken == nil || hasBattery {
		return
	}
	isStandby := given != nil && taken.unit == given.unit && taken.pace() < standbyShare*given.pace()
	if isStandby && taken.values[len(taken.values)-1].at.Add(-data.Day) > taken.values[0].at {
		taken.leaveOut("it is so small that it may be an inverter's standby")
		given.ask("Hardly anything comes in, so this may be a meter on the panels")
	} else if len(d.with(imported)) == 1 && taken.amounts().runsAtNight() == no {
		taken.ask("Its name says import, but it stops at night")
	}
}

func (c *Column) runsAtNight() bool { return c.amounts().runsAtNight() == yes }

var roleWords = map[role]string{solar: "PV", exported: "export"}

func (c *Column) runsBothWays() bool {
	counted := c.amounts()
	return slices.ContainsFunc(counted, point.isNegative) && slices.ContainsFunc(counted, point.isPositive) &&
		counted.where(point.isAtNight).sum() < 0
}
