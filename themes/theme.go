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

	NumRoles = 16
)

var roleNames = []string{
	"text", "muted", "border", "focus", "heading", "key", "selected", "measured",
	"coarse", "imputed", "outage", "missing", "good", "warning", "error", "overlay",
}

func (r Role) String() string { return roleNames[r] }

// Style is how a role looks. A colour is "#rrggbb", a terminal colour from 0 to 255, or empty for the terminal's own.
type Style struct {
	Foreground, Background          string
	Bold, Faint, Reverse, Underline bool
}

// Theme is a style for each role.
type Theme struct {
	Name   string
	Styles [NumRoles]Style
}

var hexColour = regexp.MustCompile(`^#[0-9a-f]{6}$`)

// parseStyle reads words such as "bold #d75f00 on 236".
func parseStyle(text string) (Style, error) {
	var s Style
	colour := &s.Foreground
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		attribute := map[string]*bool{"bold": &s.Bold, "faint": &s.Faint, "reverse": &s.Reverse, "underline": &s.Underline}[word]
		switch _, err := strconv.ParseUint(word, 10, 8); {
		case attribute != nil:
			*attribute = true
		case word == "on":
			colour = &s.Background
		case err == nil || hexColour.MatchString(word):
			*colour = word
		case word != "plain":
			return Style{}, fmt.Errorf("%q is not #rrggbb, a colour from 0 to 255, on, bold, faint, reverse, underline or plain", word)
		}
	}
	return s, nil
}
