package plot

import (
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// Absent is the glyph of a meter that a household does not have.
const Absent = '-'

// Glyph sums up a period's rows. Each state has its own shape, and a single bad row shows.
func Glyph(cell audit.Cell) (rune, themes.Role) {
	if cell.Rows() == 0 {
		return ' ', themes.Muted
	}
	state, shade := cell.Look()
	return []rune([...]string{"·", "~", "░▒█", "ooO", "xxX"}[state])[shade], stateRole(state)
}

// stateRole is the colour of a state.
func stateRole(state audit.State) themes.Role {
	return [...]themes.Role{themes.Muted, themes.Coarse, themes.Imputed, themes.Outage, themes.Missing}[state]
}

// filledRole is the colour of a line through a period with filled rows.
func filledRole(cell audit.Cell) themes.Role {
	cell[audit.Missing] = 0
	_, role := Glyph(cell)
	return role
}

// DrawStrip draws a glyph for each period.
func DrawStrip(line canvas.Area, cells []audit.Cell, stretch int) {
	for i, cell := range cells {
		glyph, role := Glyph(cell)
		line.Sub(i*stretch, 0, stretch, 1).Fill(role, glyph)
	}
}

// DrawLegend explains the glyphs of a strip, and returns the rest of the line.
func DrawLegend(line canvas.Area) canvas.Area {
	for _, entry := range []struct {
		glyphs, meaning string
		state           audit.State
	}{
		{"·", "measured", audit.Measured}, {"░▒█", "imputed", audit.Imputed}, {"~", "coarser", audit.Coarse},
		{"oO", "outage", audit.Outage}, {"xX", "missing", audit.Missing},
	} {
		line = line.Print(stateRole(entry.state), entry.glyphs).Print(themes.Muted, " "+entry.meaning+"  ")
	}
	return line
}
