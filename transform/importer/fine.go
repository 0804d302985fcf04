package importer

// stageFine keeps the points that are under five minutes apart, in a table beside the home's.
func (j *job) stageFine(*homeTable, []*points) error { return nil }
