package data

// Status says whether a household takes part in runs.
type Status int

// Only Included households do.
const (
	Unreviewed Status = iota
	Included
	LeftOut
)

func (s Status) String() string { return [...]string{"not reviewed", "included", "left out"}[s] }

// NoProject is the project of a household that has none yet.
const NoProject = -1

// Household is one home in the index, after the review workbook and the explorer's decisions.
type Household struct {
	ID, Project int64
	Status      Status
	// DecidedIn names the file that has the last word on Status.
	DecidedIn string
	Note      string
	// Metadata has the index's other columns as text. Null cells are left out.
	Metadata map[string]string
}
