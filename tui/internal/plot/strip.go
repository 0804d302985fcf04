package plot

import (
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// Absent is the glyph of a meter that a home does not have.
const Absent = '-'

// looks has each state's colour, and its glyph for a small, a middling and a large share of a period.
var looks = [...]struct {
	glyphs []rune
	role   themes.Role
}{
	audit.Measured: {glyphs: []rune("···"), role: themes.Muted},
	audit.Coarse:   {glyphs: []rune("~~~"), role: themes.Coarse},
	audit.Imputed:  {glyphs: []rune("░▒█"), role: themes.Imputed},
	audit.Outage:   {glyphs: []rune("ooO"), role: themes.Outage},
	audit.Missing:  {glyphs: []rune("xxX"), role: themes.Missing},
}

// Glyph sums up a period's rows. Each state has its own shape, and a single bad row shows.
func Glyph(cell audit.Cell) (rune, themes.Role) {
	if cell.Rows() == 0 {
		return ' ', themes.Muted
	}
	state, shade := cell.Look()
	return looks[state].glyphs[shade], looks[state].role
}

// filledRole is the colour of a line through a period with filled rows.
func filledRole(cell audit.Cell) themes.Role {
	cell[audit.Missing] = 0
	_, role := Glyph(cell)
	return role
}

// DrawStrip draws a glyph for each period.
func DrawStrip(line canvas.Area, cells []audit.Cell, scale Scale) {
	for i, cell := range cells {
		glyph, role := Glyph(cell)
		scale.Over(line.Row(0), i, i).Fill(role, glyph)
	}
}

// DrawLegend explains the glyphs of a strip, and returns the rest of the line.
func DrawLegend(line canvas.Area) canvas.Area {
	explain := func(state audit.State, glyphs, meaning string) {
		line = line.Print(looks[state].role, glyphs).Print(themes.Muted, " "+meaning+"  ")
	}
	explain(audit.Measured, "·", "measured")
	explain(audit.Imputed, "░▒█", "imputed")
	explain(audit.Coarse, "~", "coarser")
	explain(audit.Outage, "oO", "outage")
	explain(audit.Missing, "xX", "missing")
	return line
}
