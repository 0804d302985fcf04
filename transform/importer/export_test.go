package importer

import "testing"

func SetSpoolBytes(t *testing.T, budget int) {
	usual := spoolBytes
	spoolBytes = budget
	t.Cleanup(func() { spoolBytes = usual })
}
