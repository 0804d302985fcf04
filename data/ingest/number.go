package ingest

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/sheet"
)

// exactDigits are as many as a float64 always holds.
const exactDigits = 15

// eitherMark is for a file whose first rows have whole numbers only, and in which a comma is no separator.
const eitherMark = 0

// numberStyle is how a file writes its numbers.
type numberStyle struct {
	mark byte // before the decimals
	// grouped says that the file is known to mark its thousands.
	grouped bool
	// typed says that the file also has numbers that were stored as such, which have a point whatever its text has.
	typed bool
}

var (
	groupedNumber = map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,' \x{a0}\x{202f}]\d{3})+(\.\d*)?$`),
		',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.' \x{a0}\x{202f}]\d{3})+(,\d*)?$`),
	}
	// either has a mark that may be for decimals or for thousands.
	either = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

var numberLike = regexp.MustCompile(`^[-+−]?[\d.,' \x{a0}\x{202f}]*\d\.?([eE][-+]?\d+)?$`)

// IsNumber reports whether a cell looks like one, in any style.
func IsNumber(text string) bool { return numberLike.MatchString(text) }

// parse reads a cell without spaces around it.
func (s numberStyle) parse(text string) (float64, error) {
	// So few digits and a power of ten are exact, so their quotient is rounded correctly.
	var whole int64
	digits := 0
	point := -1
	for i := 0; i < len(text) && digits >= 0; i++ {
		switch c := text[i]; {
		case isDigit(c):
			whole = 10*whole + int64(c-'0')
			digits++
		case c == s.mark && point < 0 && c != eitherMark:
			point = digits
		default:
			digits = -1 // it is no plain number
		}
	}
	switch {
	case digits > 0 && digits <= exactDigits && point < 0:
		return float64(whole), nil
	case digits > 0 && digits <= exactDigits:
		return float64(whole) / math.Pow10(digits-point), nil
	case text == "":
		return data.Null(), nil
	}
	return s.parseRare(text)
}

// isStored reports whether a cell can be what sheet.Number made of a number.
func isStored(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && sheet.Number(text) == text
}

var errUncalculated = errors.New("it has a formula without a saved result; " +
	"open and save the workbook in a spreadsheet program")

// otherMark is the one that is for thousands where a mark is for decimals.
func otherMark(mark byte) byte {
	if mark == '.' {
		return ','
	}
	return '.'
}

// parseRare reads what is more than digits and a decimal mark: a sign, an exponent, thousands or a word.
func (s numberStyle) parseRare(text string) (float64, error) {
	text = strings.Replace(text, "−", "-", 1) // the minus sign of a web page
	switch {
	case text == sheet.Uncalculated:
		return 0, errUncalculated
	case s.typed && isStored(text):
		s.mark = '.'
	case s.mark == eitherMark && either.MatchString(text):
		return 0, doubt(text)
	case s.mark == eitherMark && strings.Contains(text, ","):
		s.mark = ','
	case s.mark == eitherMark:
		s.mark = '.'
	}
	plain, err := s.withoutThousands(text)
	if err != nil {
		return 0, err
	}

	v, err := strconv.ParseFloat(strings.Replace(plain, ",", ".", 1), 64)
	switch {
	case err == nil && data.IsFinite(v) && !strings.ContainsAny(plain, "xX_"): // Go's own 0x10 and 1_000 are none
		return v, nil
	case IsNullWord(text):
		return data.Null(), nil
	case text == "true":
		return 1, nil
	case text == "false":
		return 0, nil
	}
	return 0, fmt.Errorf("%q is not a number", text)
}

// withoutThousands takes their marks out of a number, and refuses any that may be something else.
func (s numberStyle) withoutThousands(text string) (string, error) {
	if !IsNumber(text) || !strings.ContainsAny(text, string(otherMark(s.mark))+"' \u00a0\u202f") {
		return text, nil
	}
	if !groupedNumber[s.mark].MatchString(text) || either.MatchString(text) && !s.grouped {
		return "", fmt.Errorf("%q is not a number with %q before its decimals; the key decimal sets that mark",
			text, s.mark)
	}
	return strings.Map(func(r rune) rune {
		if r == rune(s.mark) || r == '-' || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, text), nil
}

// numberEvidence gathers what some cells show of their style.
type numberEvidence struct {
	style numberStyle
	// doubtful is a cell that can be read either way. hundreds says that others are from 1 to 999.
	doubtful string
	hundreds bool
}

func (e *numberEvidence) add(text string) {
	text = strings.TrimPrefix(text, "−")
	last := strings.LastIndexAny(text, ".,")
	if last < 0 {
		e.hundreds = e.hundreds || len(text) <= 3 && text != "0" && !IsNullWord(text)
		return
	}
	mark := text[last]
	first := strings.IndexAny(text, ".,")
	if first == last && e.style.mark != 0 {
		return
	}
	if either.MatchString(text) {
		e.doubtful = text
		return
	}
	if first != last && text[first] == mark {
		mark = otherMark(mark) // one that comes twice is for thousands
	}
	if _, err := (numberStyle{mark: mark}).parse(text); err == nil && (e.style.mark == 0 || e.style.mark == mark) {
		e.style = numberStyle{mark: mark, grouped: e.style.grouped || first != last}
	}
}

// knowsMark reports that more cells would not change the conclusion.
func (e *numberEvidence) knowsMark(decimalComma bool) bool {
	return e.style.mark != 0 || e.doubtful == "" && !decimalComma
}

// conclude takes a doubtful mark for a decimal one, unless the file gives reason to think otherwise.
func (e *numberEvidence) conclude(decimalComma bool) (numberStyle, error) {
	hasComma := strings.Contains(e.doubtful, ",")
	switch {
	case e.style.mark != 0:
		return e.style, nil
	case e.doubtful != "" && (decimalComma && e.hundreds || decimalComma != hasComma):
		return e.style, doubt(e.doubtful)
	case hasComma:
		return numberStyle{mark: ','}, nil
	case e.doubtful == "" && decimalComma:
		return numberStyle{mark: eitherMark}, nil
	}
	return numberStyle{mark: '.'}, nil
}

// ErrWhichMark marks a number that the key decimal must settle.
var ErrWhichMark = errors.New(`may have decimals or thousands; say which with decimal: "." or decimal: ","`)

func doubt(text string) error {
	return fmt.Errorf("%q %w", text, ErrWhichMark)
}
