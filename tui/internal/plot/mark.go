package plot

import (
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
)

// Mark is how a stretch of the time axis shows what is known of it.
type Mark struct {
	Glyph rune
	Role  themes.Role
}

// The marks of an open finding, and of a repair or a correction.
var (
	OpenMark      = Mark{Glyph: '!', Role: themes.Error}
	CorrectedMark = Mark{Glyph: '*', Role: themes.Warning}
)

// MarkOf returns that of a finding.
func MarkOf(f *transform.Finding) Mark {
	if f.State == transform.Open {
		return OpenMark
	}
	return CorrectedMark
}

// Label puts the mark before a text.
func (m Mark) Label(text string) string { return string(m.Glyph) + " " + text }
