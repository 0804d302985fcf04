package canvas

import (
	"image/color"
	"math"
	"strings"
	"sync"

	"github.com/lucasb-eyer/go-colorful"
	"github.com/muesli/termenv"

	"github.com/etd-explorer/etd/themes"
)

// Tone is a colour of one of the theme's ramps.
type Tone uint8

// NoTone is that of a cell with text.
const NoTone Tone = 0

// tonesPerRamp is more than an eye tells apart. It is odd, so that the diverging ramp has a middle.
const tonesPerRamp = 65

// ToneAt returns the tone at a position from 0 to 1 on the sequential ramp, or on the diverging one.
func ToneAt(position float64, isDiverging bool) Tone {
	tone := 1 + Tone(math.Round(min(max(position, 0), 1)*(tonesPerRamp-1)))
	if isDiverging {
		return tone + tonesPerRamp
	}
	return tone
}

// Pixels are the two halves of a cell. One without a tone has the colour of the terminal.
type Pixels struct {
	Upper, Lower Tone
	// Mark, unless it is 0, is written in black or white on a cell that is all of the upper tone.
	Mark rune
}

// SetPixels colours one cell. With fewer than 256 colours, or in ASCII, the glyph and its role stand in for that.
func (a Area) SetPixels(x, y int, pixels Pixels, role themes.Role, glyph rune) {
	if a.Contains(a.X+x, a.Y+y) {
		a.Set(x, y, role, glyph)
		a.canvas.cells[(a.Y+y)*a.canvas.width+a.X+x].pixels = pixels
	}
}

// toneCodes are the escape codes of a tone, and of the ink that can be read on it.
type toneCodes struct{ foreground, background, ink string }

// newToneCodes is nil for 16 colours too: each terminal has its own, so no order of them is sure to look like a ramp.
func newToneCodes(theme themes.Theme, profile termenv.Profile) []toneCodes {
	hasColours := profile == termenv.TrueColor || profile == termenv.ANSI256
	if !hasColours || theme.Sequential == nil || theme.Diverging == nil {
		return nil
	}
	escape := func(colour termenv.Color, isBackground bool) string {
		return termenv.CSI + colour.Sequence(isBackground) + "m"
	}
	const ownBackground = termenv.CSI + "49m"
	codes := []toneCodes{NoTone: {background: ownBackground}}
	for _, ramp := range []themes.Ramp{theme.Sequential, theme.Diverging} {
		for i := range tonesPerRamp {
			colour := ramp.At(float64(i) / (tonesPerRamp - 1))
			shown := profile.FromColor(colour)
			if profile == termenv.ANSI256 {
				shown = nearestOf256(colour)
			}
			codes = append(codes, toneCodes{
				foreground: escape(shown, false),
				background: escape(shown, true),
				ink:        escape(profile.FromColor(themes.InkOn(colour)), false),
			})
		}
	}
	return codes
}

// firstFixed is the first of the 256 colours that is the same in every terminal.
const firstFixed = 16

// fixedColours has those in CIELAB.
var fixedColours = sync.OnceValue(func() (labs [][3]float64) {
	for code := firstFixed; code <= math.MaxUint8; code++ {
		l, a, b := termenv.ConvertToRGB(termenv.ANSI256Color(code)).Lab()
		labs = append(labs, [3]float64{l, a, b})
	}
	return labs
})

// nearestOf256 goes by the eye. Termenv rounds each channel by itself, which puts olive between red and orange.
func nearestOf256(colour color.RGBA) (nearest termenv.ANSI256Color) {
	wanted, _ := colorful.MakeColor(colour)
	least := math.Inf(1)
	l, a, b := wanted.Lab()
	for i, lab := range fixedColours() {
		// An error in lightness counts double, since that is what orders a ramp.
		if distance := math.Hypot(2*(l-lab[0]), math.Hypot(a-lab[1], b-lab[2])); distance < least {
			least = distance
			nearest = termenv.ANSI256Color(firstFixed + i)
		}
	}
	return nearest
}

// writePixels writes cells that have tones. A colour is only sent when it changes, since each takes some 19 bytes.
func (p *Palette) writePixels(out *strings.Builder, cells []cell) {
	var foreground, background string
	change := func(current *string, code string) {
		if *current != code {
			*current = code
			out.WriteString(code)
		}
	}
	for _, cell := range cells {
		upper := p.tones[cell.pixels.Upper]
		switch {
		case cell.pixels.Mark != 0:
			change(&background, upper.background)
			change(&foreground, upper.ink)
			out.WriteRune(cell.pixels.Mark)
		case cell.pixels.Upper == cell.pixels.Lower:
			change(&background, upper.background)
			out.WriteByte(' ')
		case cell.pixels.Upper == NoTone:
			change(&background, upper.background)
			change(&foreground, p.tones[cell.pixels.Lower].foreground)
			out.WriteRune('▄')
		default:
			change(&background, p.tones[cell.pixels.Lower].background)
			change(&foreground, upper.foreground)
			out.WriteRune('▀')
		}
	}
	out.WriteString(termenv.CSI + termenv.ResetSeq + "m")
}
