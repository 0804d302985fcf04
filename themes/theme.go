// Package themes gives the explorer's colours by role, and its ASCII stand-ins for drawing characters.
package themes

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Role is what a piece of the screen means.
type Role uint8

// The roles that a theme styles.
const (
	Text Role = iota
	Muted
	Border
	Focus // the border and title of the pane that has the keys
	Heading
	Key
	Selected
	Measured
	Coarse
	Imputed
	Outage
	Missing
	Good
	Warning
	Error
	Overlay
	Band // the range around a line
	// Second to Fifth tell lines apart, after a first one that is Measured.
	Second
	Third
	Fourth
	Fifth

	NumRoles = 21
)

var roleNames = []string{
	"text", "muted", "border", "focus", "heading", "key", "selected", "measured",
	"coarse", "imputed", "outage", "missing", "good", "warning", "error", "overlay",
	"band", "second", "third", "fourth", "fifth",
}

// Style is how a role looks. A colour is "#rrggbb", a terminal colour from 0 to 255, or empty for the terminal's own.
type Style struct {
	Foreground, Background          string
	Bold, Faint, Reverse, Underline bool
}

// Theme is a style for each role, and the colours that stand for values.
type Theme struct {
	Name   string
	Styles [NumRoles]Style
	// Sequential colours values from low to high. Diverging does so around 0, which has the colour in its middle.
	Sequential, Diverging Ramp
}

var hexColour = regexp.MustCompile(`^#[0-9a-f]{6}$`)

// parseStyle reads words such as "bold #d75f00 on 236".
func parseStyle(text string) (Style, error) {
	var style Style
	colour := &style.Foreground
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		switch word {
		case "plain":
		case "bold":
			style.Bold = true
		case "faint":
			style.Faint = true
		case "reverse":
			style.Reverse = true
		case "underline":
			style.Underline = true
		case "on":
			colour = &style.Background
		default:
			if !isColour(word) {
				const others = "on, bold, faint, reverse, underline or plain"
				return Style{}, fmt.Errorf("%q is not #rrggbb, a colour from 0 to 255, %s", word, others)
			}
			*colour = word
		}
	}
	return style, nil
}

func isColour(word string) bool {
	_, err := strconv.ParseUint(word, 10, 8)
	return err == nil || hexColour.MatchString(word)
}
