package runs_test

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/runs"
)

func TestRecordsWrittenAtOnceAreAllKept(t *testing.T) {
	folders := store.Workspace(t.TempDir())
	staging, err := folders.Stage()
	storetest.Must(t, err)
	defer staging.Close()
	storetest.Must(t, runs.New("run", "", "test").Stage(folders, staging))
	storetest.Must(t, runs.Runs.Newest(folders, func(r *runs.Record) bool {
		t.Errorf("run %d shows before its commit", r.Number)
		return true
	}))
	var builds errgroup.Group
	for i := range 12 {
		builds.Go(func() error { return runs.New(fmt.Sprint("features ", i), "", "test").End(folders, nil) })
	}
	storetest.Must(t, builds.Wait())
	storetest.Must(t, staging.Commit())

	numbers := map[string]int{}
	storetest.Must(t, runs.Runs.Newest(folders, func(r *runs.Record) bool {
		numbers[r.Command] = r.Number
		return true
	}))
	if len(numbers) != 13 || numbers["run"] != 1 {
		t.Errorf("the records are %v", numbers)
	}
}
