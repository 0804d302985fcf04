package data

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Count gives a number with its noun, as in "1 project" or "3 projects".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Thousands(int64(n)) + " " + noun
}

// Thousands gives a whole number with commas between its thousands.
func Thousands(n int64) string {
	text := strconv.FormatInt(n, 10)
	sign := strings.Count(text, "-")
	for at := len(text) - 3; at > sign; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Percent gives a share from 0 to 1 with one decimal. It never rounds some to none, or most to all.
func Percent(share float64) string {
	switch {
	case IsNull(share):
		return "-"
	case share == 0:
		return "0%"
	case share < 0.0005:
		return "<0.1%"
	case share >= 1:
		return fmt.Sprintf("%.0f%%", 100*share)
	}
	return fmt.Sprintf("%.1f%%", min(100*share, 99.9))
}

// Amount gives a value with about four significant digits, and null as a dash.
func Amount(v float64) string {
	size := math.Abs(v)
	switch {
	case IsNull(v):
		return "-"
	case size < 5e-7: // what rounding thousands of fills leaves behind
		return "0"
	case size >= 1e12:
		return strconv.FormatFloat(v, 'g', 3, 64)
	case size >= 1000:
		return Thousands(int64(math.Round(v)))
	}
	decimals := min(3-int(math.Floor(math.Log10(size))), 6)
	text := strconv.FormatFloat(v, 'f', decimals, 64)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// Printable makes text from a file safe to show on one line of a terminal, by
// replacing control characters and those that change the direction of writing.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return '?'
		}
		return r
	}, text)
}

// Exact gives a value to six decimals, finer than any meter reads, and null as a dash.
func Exact(v float64) string {
	if IsNull(v) || math.Abs(v) >= 1e12 {
		return Amount(v)
	}
	return strconv.FormatFloat(math.Round(v*1e6)/1e6+0, 'f', -1, 64) // Adding 0 turns -0 into 0.
}

// Texts gives each of some values as it prints.
func Texts[T any](values []T) (texts []string) {
	for _, v := range values {
		texts = append(texts, fmt.Sprint(v))
	}
	return texts
}

// List gives values with commas between them.
func List[T any](values []T) string { return strings.Join(Texts(values), ", ") }

// Some lists the first few of some values, and counts the rest.
func Some[T any](values []T) string {
	const named = 5
	if len(values) > named {
		return fmt.Sprintf("%s and %d more", List(values[:named]), len(values)-named)
	}
	return List(values)
}
