package importer

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// This file joins the files of several formats into one home, such as a supplier's export and a P1 log.

// DraftName is what the name of a drafted import starts with. A number follows.
const DraftName = "supplier-"

var draftNames = regexp.MustCompile(`^` + DraftName + `\d+$`)

// namesFormat reports a supplier's name that only tells how a file was read. Such a supplier has no ids of its own.
func namesFormat(supplier string) bool {
	isIt := func(i Import) bool { return !i.isOwnFormat() && strings.EqualFold(i.Name, supplier) }
	return draftNames.MatchString(supplier) || slices.ContainsFunc(builtIn(), isIt)
}

// mayShareHome reports whether the name that the user gave stands for one home under two suppliers.
// Two true suppliers may each have a home 12.
func (j *job) mayShareHome(supplier, other string) bool {
	return j.Home != "" && j.Supplier == "" && (namesFormat(supplier) || namesFormat(other))
}

// namesakeOf returns the row of the only household that has a home's name under another supplier.
func (x *index) namesakeOf(h *home) (row int, found bool) {
	var rows []int
	for key, row := range x.byKey {
		if key.name == fold(h.name) && x.job.mayShareHome(h.supplier, key.supplier) {
			rows = append(rows, row)
		}
	}
	if len(rows) != 1 {
		return 0, false
	}
	return rows[0], true
}

// doubtSecondHome asks or tells about a file that gives a dataset of one home a second, by nothing but its name.
func (x *index) doubtSecondHome() error {
	j := x.job
	if len(x.byID) != 1 || len(j.homes) != 1 || j.Home+j.Supplier != "" {
		return nil
	}
	h := j.homes[0]
	row := slices.Collect(maps.Values(x.byID))[0]
	name := x.get(data.SupplierHouseholdID, row)
	mayJoin := namesFormat(h.supplier) || namesFormat(x.get(data.Supplier, row))
	if !h.isNew || !h.tracks[0].from.byFileName || !mayJoin || name == "" {
		return nil
	}
	if !j.AsksWhose {
		const format = "this is a second home; if the files are of %q too, take them back with --undo and give --home %[1]q"
		j.report.note(h, fmt.Sprintf(format, name))
		return nil
	}
	return &Question{
		Flag:      HomeFlag,
		Doubt:     fmt.Sprintf("the dataset has one home, %q, and the files do not say whose they are", name),
		Answers:   fmt.Sprintf("%q if they are of that home, or else a name of their own", name),
		KnownHome: name,
	}
}
