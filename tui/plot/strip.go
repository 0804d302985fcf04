package plot

import (
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/qc"
	"github.com/etd-explorer/etd/tui/canvas"
)

// Absent is the glyph of a meter that a household does not have.
const Absent = '-'

// someShare is where a period's shade goes from light to medium. It is full above qc.HeavyShare.
const someShare = 0.1

// Glyph sums up a period's rows. Each state has its own shape, and a single bad row shows.
func Glyph(cell qc.Cell) (rune, themes.Role) {
	// The rarer, graver states show even when they are outnumbered.
	worst := qc.Imputed
	if 10*cell[qc.Missing] > cell[qc.Imputed]+cell[qc.Outage] {
		worst = qc.Missing
	} else if 3*cell[qc.Outage] > cell[qc.Imputed] {
		worst = qc.Outage
	}
	switch {
	case cell.Rows() == 0:
		return ' ', themes.Muted
	case cell[worst] == 0 && cell[qc.Coarse] > 0:
		return '~', themes.Coarse
	case cell[worst] == 0:
		return '·', themes.Muted
	}
	shades := map[qc.State]string{qc.Missing: "xxX", qc.Outage: "ooO", qc.Imputed: "░▒█"}[worst]
	share, shade := float64(cell[qc.Missing]+cell[qc.Outage]+cell[qc.Imputed])/float64(cell.Rows()), 0
	if share > qc.HeavyShare {
		shade = 2
	} else if share >= someShare {
		shade = 1
	}
	return []rune(shades)[shade], StateRole(worst)
}

// StateRole is the colour of a state.
func StateRole(state qc.State) themes.Role {
	return [...]themes.Role{themes.Muted, themes.Coarse, themes.Imputed, themes.Outage, themes.Missing}[state]
}

// filledRole is the colour of a line through a period with filled rows.
func filledRole(cell qc.Cell) themes.Role {
	cell[qc.Missing] = 0
	_, role := Glyph(cell)
	return role
}

// DrawStrip draws a glyph for each period.
func DrawStrip(line canvas.Area, cells []qc.Cell, stretch int) {
	for i, cell := range cells {
		glyph, role := Glyph(cell)
		line.Sub(i*stretch, 0, stretch, 1).Fill(role, glyph)
	}
}

// DrawLegend explains the glyphs of a strip, and returns the rest of the line.
func DrawLegend(line canvas.Area) canvas.Area {
	for _, entry := range []struct {
		glyphs, meaning string
		state           qc.State
	}{
		{"·", "measured", qc.Measured}, {"░▒█", "imputed", qc.Imputed}, {"~", "coarser", qc.Coarse},
		{"oO", "outage", qc.Outage}, {"xX", "missing", qc.Missing},
	} {
		line = line.Print(StateRole(entry.state), entry.glyphs).Print(themes.Muted, " "+entry.meaning+"  ")
	}
	return line
}
