package draft

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// Column is one series of a file, and the guess for it. In a file with a row per register, each has its own.
type Column struct {
	// Title is its name, after the labels of its rows.
	Title string

	// sources has its name in the header, and those of the other phases if it adds them up.
	sources []string
	labels  []label
	// timeColumn is for a meter with stamps of its own, as gas has in a P1 telegram.
	timeColumn string
	meaning
	values series
	step   time.Duration

	// variable is empty for a column that is not imported, or whose meter is asked.
	variable string
	kind     kind
	// isSigned says that it is negative for the other direction, and isNegated that it is so for its own.
	isSigned, isNegated bool
	// assumedUnit stands in for a unit that the file does not name.
	assumedUnit string
	// reason says why it is not imported, or what to check if it is.
	// IsCovered says that nothing is lost by that.
	reason    string
	isCovered bool
	// isUnknown says that nothing tells what it measures.
	isUnknown bool
	// rivalFor is the variable that its name says, if another's says so too.
	rivalFor string
	// The doubts are questions. A column is imported only without any.
	meterDoubt, unitDoubt, kindDoubt string
}

// leaveOut keeps a column from being imported.
func (c *Column) leaveOut(reason string) {
	c.variable = ""
	c.meterDoubt = ""
	c.isUnknown = false
	c.reason = reason
}

// coverBy leaves out a column whose energy others have.
func (c *Column) coverBy(reason string) {
	c.leaveOut(reason)
	c.isCovered = true
}

// ask needs no answer for a column that never counts anything.
func (c *Column) ask(doubt string) {
	if c.isIdle() {
		c.coverBy("it counts nothing")
		return
	}
	c.variable = ""
	c.meterDoubt = doubt
}

// IsUsed reports whether the column is imported.
func (c *Column) IsUsed() bool { return c.variable != "" }

// IsLost reports a column of energy that is not imported, and that no other stands in for.
func (c *Column) IsLost() bool {
	isEnergy := c.unit != "" || c.role != unnamed || c.kind == readings
	return isEnergy && !c.isWritten() && !c.isCovered && !c.isIdle()
}

func (c *Column) isIdle() bool { return c.amounts().size() == 0 }

func (c *Column) meter() (m data.Meter, isMeter bool) {
	m, err := data.ParseMeter(c.variable)
	return m, err == nil
}

func (c *Column) isOfGrid() bool {
	m, isMeter := c.meter()
	return isMeter && (m.IsImport() || m.IsExport())
}

func (c *Column) quantity() string { return ingest.Quantity(c.unit) }

func (c *Column) isVolume() bool { return c.quantity() == "volume" || c.quantity() == "flow" }

func (c *Column) hasUnitOfPower() bool { return c.quantity() == "power" || c.quantity() == "flow" }

// amounts is what the column counted in each step, or its power.
func (c *Column) amounts() series {
	if c.kind == readings {
		return c.values.changes()
	}
	return c.values
}

// pace is the mean amount per hour, in the file's own unit.
func (c *Column) pace() float64 {
	switch c.kind {
	case readings:
		return c.values.perHour()
	case power:
		return c.values.size()
	}
	return c.values.size() / c.step.Hours()
}

// Guess says in a few words what becomes of the column.
func (c *Column) Guess() string {
	m, isMeter := c.meter()
	switch {
	case c.meterDoubt != "":
		return open
	case !c.IsUsed():
		return "not used"
	case !isMeter:
		return c.variable
	}
	name := strings.TrimSuffix(m.Label(), ", one register")
	if c.isSigned {
		name = "import and export"
	}
	return name + ": " + c.kindKey() + " in " + c.unitKey()
}

// Remark is the column's question, or else the reason for its guess. It may be empty.
func (c *Column) Remark() string {
	if question := c.Question(); question != "" {
		return question
	}
	return c.reason
}

// Question is empty unless the column keeps its draft from being used.
func (c *Column) Question() string {
	switch {
	case c.meterDoubt != "":
		return "what does it measure? " + c.meterDoubt
	case !c.IsUsed():
		return ""
	case c.kindDoubt != "":
		return "are these readings, or the energy of each step? " + c.kindDoubt
	case c.unitDoubt != "":
		return "what is its unit? " + c.unitDoubt
	}
	return ""
}

// Profile returns what the column counts over a mean day, or over the whole file if its rows are days.
// A bin without values is null.
func (c *Column) Profile(bins int) (means []float64, isOfDay bool) {
	counted := c.amounts()
	if len(counted) == 0 {
		return data.Nulls(bins), false
	}
	if tellsHours(c.step) {
		return counted.means(bins, func(p point) int {
			return int(int64(p.at-p.at.Floor(data.Day)) * int64(bins) / int64(data.Day))
		}), true
	}
	from := slices.MinFunc(counted, byTime).at
	span := float64(slices.MaxFunc(counted, byTime).at-from) + float64(c.step)
	return counted.means(bins, func(p point) int {
		return min(int(math.Floor(float64(p.at-from)/span*float64(bins))), bins-1)
	}), false
}
