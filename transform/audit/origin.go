package audit

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/runs"
)

// RunOf returns the record of the run that wrote a table. It is nil for another program's table,
// and if the record is gone or damaged.
func (a *Audit) RunOf(table data.Table) *runs.Record {
	later, isOurs := a.Status.LaterRuns[table]
	if !isOurs {
		return nil
	}
	var found *runs.Record
	err := runs.Runs.Newest(a.Folders, func(record *runs.Record) bool {
		// A run that began after the audit was opened is none of those that it counted.
		wrote := record.Command == runs.RunCommand && record.Outcome == runs.Done && !record.Started.After(a.opened)
		if wrote && later == 0 {
			found = record
		}
		if wrote {
			later--
		}
		return found == nil
	})
	if err != nil {
		return nil
	}
	return found
}
