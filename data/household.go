package data

// Status says whether a home takes part in runs.
type Status int

// Only Included homes do.
const (
	Unreviewed Status = iota
	Included
	LeftOut
)

// String gives the words that screens and tables use.
func (s Status) String() string { return [...]string{"not reviewed", "included", "left out"}[s] }

// NoProject is the project of a home that has none yet.
const NoProject = -1

// Household is one home in the index, after the review workbook and the explorer's decisions.
type Household struct {
	ID, Project int64
	Status      Status
	// DecidedIn names the file that has the last word on Status.
	DecidedIn string
	Note      string
	// Corrections are the user's, in the order of the decisions file.
	Corrections []Correction
	// Metadata has the index's other columns as text. Null cells are left out.
	Metadata map[string]string
}
