package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	scientific = regexp.MustCompile(`^\d(?:[.,]\d+[eE]\+?|[eE]\+)\d+$`)
	longNumber = regexp.MustCompile(`^[1-9]\d{17,}$`)
)

// keptDigits is as many as a spreadsheet keeps of a number.
const keptDigits = 15

// isEAN checks the last digit of a connection's code, as GS1 has it.
func isEAN(id string) bool {
	sum := 0
	for i := range len(id) {
		sum += int(id[len(id)-1-i]-'0') * (1 + 2*(i%2))
	}
	return len(id) == 18 && sum%10 == 0
}

// looksRounded reports a long id that ends in zeros, or in a file with stored numbers, one that a float spells so.
func looksRounded(id string, typed bool) bool {
	if strings.Trim(id[keptDigits:], "0") == "" {
		return true
	}
	v, _ := strconv.ParseFloat(id, 64)
	return typed && (strconv.FormatFloat(v, 'f', -1, 64) == id || strconv.FormatFloat(v, 'f', 0, 64) == id)
}

// roundedID returns one of a sheet's ids that has lost its last digits, so that several homes may share it.
// A true code can end in zeros too, but then its check digit fits, or the others do not.
func roundedID(ids []string, typed bool) (string, bool) {
	var long []string
	for _, id := range ids {
		digits, isFloat := strings.CutSuffix(id, ".0")
		if scientific.MatchString(id) || isFloat && longNumber.MatchString(digits) {
			return id, true
		}
		if longNumber.MatchString(id) {
			long = append(long, id)
		}
	}
	if long == nil || slices.ContainsFunc(long, func(id string) bool { return !looksRounded(id, typed) }) {
		return "", false
	}
	at := slices.IndexFunc(long, func(id string) bool { return !isEAN(id) || strings.HasSuffix(id, "000000") })
	return long[max(at, 0)], at >= 0
}

func roundedError(id string) string {
	return fmt.Sprintf("the id %s has lost its last digits, as in a spreadsheet that took it for a number, "+
		"so other homes may have it too", id)
}
