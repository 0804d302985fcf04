package dataset

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
)

// People type reviews and suppliers' lists of homes, so their headings and cells come in many spellings.
// This file brings those back to the index's own, for a review that overrides the index and for one that is imported.

var indexColumns = []string{
	data.HouseholdID, data.SupplierHouseholdID, data.ProjectID, data.SupplierProjectID, data.Supplier,
	data.Include, data.Notes, data.Station, data.FloorArea, data.BuildYear, data.HouseType,
	data.SolarPanels, data.PanelPower,
}

// IndexColumn returns the index's name for a heading, whatever its letter case, spaces and punctuation.
// A supplier's HuisId and ProjectId are its own ids. Known is false for a column that the ETD's index does not define.
func IndexColumn(heading string) (name string, known bool) {
	plain := lettersAndDigits(heading)
	for _, name := range indexColumns {
		own := lettersAndDigits(name)
		if plain == own || data.IsSupplierID(name) && plain+"leverancier" == own {
			return name, true
		}
	}
	return data.Canonical(heading), false
}

func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// commaNumber has a decimal comma. With three digits after it, the comma may as well divide thousands.
var commaNumber = regexp.MustCompile(`^(-?\d+),(\d{1,2}|\d{4,})$`)

// IndexText spells a cell of a column as the index does: an id as a whole number, Meenemen as true or false,
// and any other number with a decimal point. Supplier ids and notes stay as they are.
func IndexText(column, cell string) (string, error) {
	switch {
	case cell == "" || data.IsSupplierID(column) || column == data.Notes:
		return cell, nil
	case column == data.HouseholdID || column == data.ProjectID:
		id, err := ParseID(cell)
		return strconv.FormatInt(id, 10), err
	case column == data.Include:
		status, err := parseStatus(cell)
		return strconv.FormatBool(status == data.Included), err
	}
	number := commaNumber.ReplaceAllString(cell, "$1.$2")
	if v, err := strconv.ParseFloat(number, 64); err == nil && strings.Contains(number, ".") {
		return strconv.FormatFloat(v, 'f', -1, 64), nil
	}
	return cell, nil
}

// ParseID reads the id of a home or a project, also as a spreadsheet or pandas may write it, such as 12.0.
func ParseID(text string) (int64, error) { return ids.Parse(text) }

// parseStatus reads a cell of Meenemen.
func parseStatus(text string) (data.Status, error) {
	switch strings.ToLower(text) {
	case "1", "1.0", "true", "waar", "yes", "ja":
		return data.Included, nil
	case "0", "0.0", "false", "onwaar", "no", "nee":
		return data.LeftOut, nil
	}
	return 0, fmt.Errorf("%q is neither true (1) nor false (0)", text)
}
