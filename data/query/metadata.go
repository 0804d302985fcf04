package query

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/internal/knmi"
	"github.com/etd-explorer/etd/data/internal/parquet"
	"github.com/etd-explorer/etd/data/store"
)

// joinStations reads the stations file, whose cells go to each home of their project that has none of its own.
func (d *Dataset) joinStations() error {
	if d.Index != nil {
		d.MetadataNames = slices.Clone(d.Index.Columns)
	}
	if d.Folders.Stations == "" {
		return nil
	}
	columns, projects, err := dataset.ReadStations(d.Folders)
	if err != nil {
		return err
	}
	d.projectMetadata = projects
	for _, name := range columns {
		if !slices.Contains(d.MetadataNames, name) {
			d.MetadataNames = append(d.MetadataNames, name)
		}
	}
	return nil
}

func (d *Dataset) withProjectMetadata(h data.Household) data.Household {
	cells := d.projectMetadata[h.Project]
	if cells == nil {
		return h
	}
	own := h.Metadata
	h.Metadata = maps.Clone(cells)
	maps.Copy(h.Metadata, own)
	// The file's station is the one that is joined, so filters and exports must not show the index's.
	if name := cmp.Or(cells[data.StationFileNumber], cells[data.Station]); name != "" {
		station, _ := knmi.Find(name)
		h.Metadata[data.Station] = cmp.Or(station.Name, cells[data.Station], name)
	}
	return h
}

// AttributeNames lists what a home has one value of: its ids, its status and note, and its metadata.
func (d *Dataset) AttributeNames() []string {
	return slices.Concat([]string{data.ProjectID, data.HouseholdID, data.Include, data.Notes}, d.MetadataNames)
}

// Attribute returns a home's id, status, note or metadata by its column's name, and nothing for any other.
func Attribute(h data.Household, name string) string {
	switch name {
	case data.HouseholdID:
		return strconv.FormatInt(h.ID, 10)
	case data.ProjectID:
		if h.Project == data.NoProject {
			return ""
		}
		return strconv.FormatInt(h.Project, 10)
	case data.Include:
		if h.Status == data.Unreviewed {
			return ""
		}
		return strconv.FormatBool(h.Status == data.Included)
	case data.Notes:
		return h.Note
	}
	return h.Metadata[name]
}

func attributeValues(households []data.Household, name string) []string {
	values := make([]string, len(households))
	for i, h := range households {
		values[i] = Attribute(h, name)
	}
	return values
}

func attributeKind(households []data.Household, name string) store.Kind {
	return cmp.Or(parquet.KindOfTexts(name, attributeValues(households, name)), store.Text)
}

// Cohort returns the homes for which an [expr.Condition] on their ids and metadata holds.
func (d *Dataset) Cohort(where string) ([]data.Household, error) {
	households, err := d.Households()
	if err != nil {
		return nil, err
	}
	condition, err := expr.ParseCondition(where, expr.Scope{
		Names:    d.AttributeNames(),
		Values:   func(name string) []string { return attributeValues(households, name) },
		Searches: true,
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(households), func(h data.Household) bool {
		return !condition.Matches(func(name string) string { return Attribute(h, name) })
	}), nil
}
