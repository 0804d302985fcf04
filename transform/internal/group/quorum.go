package group

import (
	"maps"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// The published method lets three homes in five speak for them all.
const (
	quorumHomes = 3
	quorumOutOf = 5
)

// Enough is the least number of some homes that may speak for them all.
func Enough(homes float64) int {
	return int(math.Ceil(float64(quorumHomes)/quorumOutOf*homes - data.Epsilon))
}

// Quorum is a rule for how many homes must have a value in a row for it to have a mean.
// The rules are [Anyone], [Published] and [Running].
type Quorum interface {
	// enforce makes the values null of the rows that have too few homes.
	enforce(m *Mean, values []float64)
}

// Anyone is content with one home. It is the rule of the average that imputation borrows from.
type Anyone struct{}

func (Anyone) enforce(*Mean, []float64) {}

// Published is the rule of the project tables: 60% of the homes that have the row, whether or not they have
// the meter. A home that runs alone thus makes the mean alone.
type Published struct {
	// Present is how many homes have each row.
	Present []int64
}

func (q Published) enforce(m *Mean, values []float64) {
	for row := range values {
		if int64(m.homesIn(row))*quorumOutOf < q.Present[row]*quorumHomes {
			values[row] = data.Null()
		}
	}
}

// Running is the rule of every mean that a user is shown: 60% of the members that run at the time, and no
// fewer than some number, so that a home that starts early cannot make the group's peak.
type Running struct {
	// Fewest usually comes from a [Roster].
	Fewest int
}

func (q Running) enforce(m *Mean, values []float64) {
	// The number of homes that run changes only where one starts or ends.
	changes := map[int]int{len(values): 0}
	for _, member := range m.members {
		changes[member.from]++
		changes[member.to]--
	}
	from := 0
	running := 0
	for _, to := range slices.Sorted(maps.Keys(changes)) {
		needed := max(q.Fewest, Enough(float64(running)))
		for row := from; row < to; row++ {
			if m.homesIn(row) < needed {
				values[row] = data.Null()
			}
		}
		from = to
		running += changes[to]
	}
}
