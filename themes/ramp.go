package themes

import (
	"fmt"
	"image/color"
	"math"
	"strings"
)

// Ramp is the colours that stand for values from low to high, evenly spaced. A theme without colour has an empty one.
type Ramp []color.RGBA

// parseRamp reads two or more colours as #rrggbb, or the word none.
func parseRamp(text string) (Ramp, error) {
	words := strings.Fields(strings.ToLower(text))
	if len(words) == 1 && words[0] == "none" {
		return nil, nil
	}
	if len(words) < 2 {
		return nil, fmt.Errorf("a ramp is two or more colours or none, and not %q", text)
	}
	ramp := make(Ramp, len(words))
	for i, word := range words {
		if !hexColour.MatchString(word) {
			return nil, fmt.Errorf("%q in a ramp is not #rrggbb", word)
		}
		colour := &ramp[i]
		colour.A = math.MaxUint8
		if _, err := fmt.Sscanf(word, "#%02x%02x%02x", &colour.R, &colour.G, &colour.B); err != nil {
			return nil, err
		}
	}
	return ramp, nil
}

// At blends the colour at a position from 0 to 1. The ramp must not be empty.
func (r Ramp) At(position float64) color.RGBA {
	along := min(max(position, 0), 1) * float64(len(r)-1)
	before := min(int(along), len(r)-2)
	share := along - float64(before)
	blend := func(a, b uint8) uint8 { return uint8(math.Round(float64(a)*(1-share) + float64(b)*share)) }
	a := r[before]
	b := r[before+1]
	return color.RGBA{R: blend(a.R, b.R), G: blend(a.G, b.G), B: blend(a.B, b.B), A: math.MaxUint8}
}

// InkOn returns black or white, whichever stands out more on a colour.
func InkOn(background color.RGBA) color.RGBA {
	const middleGrey = 128
	if color.GrayModel.Convert(background).(color.Gray).Y >= middleGrey {
		return color.RGBA{A: math.MaxUint8}
	}
	return color.RGBA{R: math.MaxUint8, G: math.MaxUint8, B: math.MaxUint8, A: math.MaxUint8}
}
