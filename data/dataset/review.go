package dataset

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/store"
)

var reviewLayout = layout{sheet: "Data", key: data.HouseholdID, name: reviewColumn}

// reviewColumn is more lenient than the index, since people type a review.
func reviewColumn(heading string) string {
	name, _ := IndexColumn(heading)
	return registerName(name)
}

// readOverrides reads a review, if a path is given, and makes sure that its numbers are those of the listed homes.
func readOverrides(f store.Folders, path string, listed []entry) (*register, []entry, error) {
	if path == "" {
		return &register{}, nil, nil
	}
	review, overrides, err := readReview(path)
	if err != nil {
		return nil, nil, err
	}
	if err := checkSameHomes(path, overrides, listed); err != nil {
		return nil, nil, err
	}
	return review, overrides, checkReviewedHomes(f, path, overrides, listed)
}

func readReview(path string) (review *register, rows []entry, err error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv", ".tsv", ".txt":
		review, err = readReviewCSV(path)
	default:
		review, err = reviewLayout.readWorkbook(path)
	}
	if err != nil {
		return nil, nil, err
	}
	if !review.has(data.Include) && !review.has(data.ProjectID) {
		return nil, nil, fmt.Errorf("%s: there is no column %s or %s", path, data.Include, data.ProjectID)
	}
	rows, err = review.entries()
	return review, rows, err
}

// blankWords are what R, pandas and databases write for an empty cell.
var blankWords = []string{"na", "<na>", "nan", "null", "none"}

// groupedDigits is an id such as 1.000, which is 1 or 1000.
var groupedDigits = regexp.MustCompile(`^\d{1,3}[.,]\d{3}$`)

func readReviewCSV(path string) (*register, error) {
	review, err := reviewLayout.readCSV(path)
	if err != nil {
		return nil, err
	}
	for i, row := range review.rows {
		for column, name := range review.header[:min(len(row), len(review.header))] {
			// A note that was saved in a Windows code page must not end up in an export as broken text.
			row[column] = strings.ToValidUTF8(row[column], "\uFFFD")
			cell := strings.TrimSpace(row[column])
			if slices.Contains(blankWords, strings.ToLower(cell)) {
				row[column] = ""
			}
			isID := name == data.HouseholdID || name == data.ProjectID || name == ids.BatchColumn
			if isID && groupedDigits.MatchString(cell) {
				return nil, fmt.Errorf("%s: row %d: column %s: %q can be read in two ways; "+
					"save ids as plain whole numbers", path, review.firstRow+i, name, cell)
			}
		}
	}
	return review, nil
}

// checkSameHomes refuses a review whose numbers are those of an earlier mapped folder, as its supplier ids show.
func checkSameHomes(path string, reviewed, listed []entry) error {
	supplierID := func(e entry) string { return strings.ToLower(e.Metadata[data.SupplierHouseholdID]) }
	numbers := map[string][]int64{}
	for _, e := range listed {
		numbers[supplierID(e)] = append(numbers[supplierID(e)], e.ID)
	}
	for _, e := range reviewed {
		now := numbers[supplierID(e)]
		if supplierID(e) != "" && len(now) > 0 && !slices.Contains(now, e.ID) {
			return fmt.Errorf("%s: row %d is about household %d, but its %s is that of household %d; "+
				"if the mapped folder was made again, give the review its new numbers",
				path, e.row, e.ID, data.SupplierHouseholdID, now[0])
		}
	}
	return nil
}
