package plausible

// Group adds up the fills of homes. Adding them in the same order gives the same bits.
type Group struct {
	rows     int
	changes  []Changes // of every row, or nil while no home has any
	unjudged int
}

// NewGroup returns a group of no homes yet, whose series has some rows.
func NewGroup(rows int) *Group { return &Group{rows: rows} }

// Add counts in the fills of a home whose first row is at an offset in the group's.
func (g *Group) Add(f Fills, offset int) {
	g.unjudged += f.Unjudged
	for row, changes := range f.Between(-offset, g.rows-offset) {
		if g.changes == nil {
			g.changes = make([]Changes, g.rows)
		}
		g.changes[offset+row].add(changes)
	}
}

// Fills returns those of the homes' sum times a weight for each row, which for a mean is one over the number of homes.
// It empties the group.
func (g *Group) Fills(weight func(row int) float64) Fills {
	f := Fills{changes: g.changes[:0], Unjudged: g.unjudged}
	for row, changes := range g.changes {
		if changes == (Changes{}) {
			continue
		}
		factor := float32(weight(row))
		for fill := range changes {
			changes[fill] *= factor
		}
		f.rows = append(f.rows, row)
		f.changes = append(f.changes, changes)
	}
	*g = Group{rows: g.rows}
	return f
}
