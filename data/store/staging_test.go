package store_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

// With these set, the test binary runs the pipeline in a workspace and is killed at a change to the disk.
const (
	killDir    = "ETD_TEST_KILL_DIR"
	killStep   = "ETD_TEST_KILL_STEP"
	killLayout = "ETD_TEST_KILL_LAYOUT"
	// killAction names one of the mappedActions to do in the place of the run.
	killAction = "ETD_TEST_KILL_ACTION"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(killDir); dir != "" {
		step, _ := strconv.ParseInt(os.Getenv(killStep), 10, 64)
		var steps atomic.Int64
		beforeEachChange(func(string) error {
			if self, err := os.FindProcess(os.Getpid()); err == nil && steps.Add(1) > step {
				_ = self.Kill()
				select {}
			}
			return nil
		})
		if action := os.Getenv(killAction); action != "" {
			fmt.Println(mappedActions[action](dir))
			return
		}
		options := transform.Options{Folders: store.Workspace(dir), Layout: data.Layout(os.Getenv(killLayout))}
		if _, err := transform.Run(context.Background(), options); err != nil {
			fmt.Println(err)
		}
		return
	}
	os.Exit(m.Run())
}

// replacement is a workspace whose outputs a run has to replace. Project 1
// changes its step, and project 2 can be copied.
type replacement struct {
	folders store.Folders
	layout  data.Layout
	saved   string
	// files counts those in the aggregate folder after the run.
	files         int
	before, after map[data.Table]uint32
	steps, stride int64
}

// inEachLayout tries a replacement in both layouts, and the change from either to the other.
func inEachLayout(t *testing.T, try func(*testing.T, *replacement)) {
	storetest.Long(t)
	layouts := []data.Layout{data.SingleFiles, data.Parts}
	for _, before := range layouts {
		for _, after := range layouts {
			t.Run(fmt.Sprint(before, " to ", after), func(t *testing.T) { try(t, newReplacement(t, before, after)) })
		}
	}
}

func newReplacement(t *testing.T, before, after data.Layout) *replacement {
	table := func(step int) []store.NamedColumn {
		return []store.NamedColumn{storetest.Minutes(0, step, 2*step), storetest.Floats(data.Solar.String(), 1, 1.25, 1.75)}
	}
	r := &replacement{folders: storetest.Project(t, table(5), table(60)), layout: before, saved: t.TempDir()}
	storetest.Write(t, r.folders.IndexPath(),
		storetest.Floats(data.HouseholdID, 1, 2),
		storetest.Floats(data.ProjectID, 1, 2),
		storetest.Floats(data.Include, 1, 1))
	storetest.Must(t, r.run(t))
	storetest.Must(t, os.WriteFile(filepath.Join(r.folders.Aggregate, "notes.txt"), []byte("the user's"), 0o666))
	storetest.Must(t, os.CopyFS(r.saved, os.DirFS(r.folders.Aggregate)))
	r.before = r.visible(t)

	storetest.Write(t, r.folders.HouseholdPath(1), append(table(15), storetest.Floats("CO2", 1, 2, 3))...)
	r.layout = after
	r.stride = 5
	if before == data.SingleFiles && after == data.SingleFiles {
		r.stride = 1
	}
	var steps atomic.Int64
	defer beforeEachChange(func(string) error { steps.Add(1); return nil })()
	storetest.Must(t, r.run(t))
	r.after = r.visible(t)
	r.steps = steps.Load()
	r.files = len(storetest.Checksums(t, r.folders.Aggregate, "*"))
	if len(r.before) != 19 || len(r.after) != 19 {
		t.Fatalf("%d tables before and %d after", len(r.before), len(r.after))
	}
	return r
}

func (r *replacement) run(t *testing.T) error {
	_, err := transform.Run(t.Context(), transform.Options{Folders: r.folders, Layout: r.layout})
	return err
}

// triedSteps gives all steps between single files. With parts there are several times as
// many, most of which repeat for each of the 19 tables, so every fifth still meets each kind.
func (r *replacement) triedSteps() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for step := int64(0); step < r.steps && yield(step); {
			step += r.stride
		}
	}
}

func (r *replacement) restore(t *testing.T) {
	storetest.Must(t, os.RemoveAll(r.folders.Aggregate))
	storetest.Must(t, os.CopyFS(r.folders.Aggregate, os.DirFS(r.saved)))
}

// visible returns the checksums of the tables as etd sees them.
func (r *replacement) visible(t *testing.T) map[data.Table]uint32 {
	sums := map[data.Table]uint32{}
	for _, stage := range transform.Stages() {
		for _, table := range stage.Tables(data.Intervals()) {
			if path, found := r.folders.TablePath(table); found {
				var err error
				sums[table], err = store.Checksum(path)
				storetest.Must(t, err)
			}
		}
	}
	return sums
}

// checkAfterMishap requires the old set or the new one, and that the next run clears up. It reports which it saw.
func (r *replacement) checkAfterMishap(t *testing.T, step int64) (sawNew bool) {
	t.Helper()
	visible := r.visible(t)
	sawNew = maps.Equal(visible, r.after)
	if !sawNew && !maps.Equal(visible, r.before) {
		t.Fatalf("step %d: etd sees a mix of two runs", step)
	}
	_, problems, err := transform.Verify(t.Context(), transform.Options{Folders: r.folders})
	if err != nil || len(problems) > 0 {
		t.Fatalf("step %d: the manifest is another run's: %v %v", step, problems, err)
	}
	for table, old := range r.before {
		sum, err := store.Checksum(filepath.Join(r.folders.Aggregate, table.File()))
		if err == nil && sum != old && sum != r.after[table] {
			t.Fatalf("step %d: other programs find half of %s", step, table)
		}
	}
	storetest.Must(t, r.run(t))
	files := storetest.Checksums(t, r.folders.Aggregate, "*")
	if !maps.Equal(r.visible(t), r.after) || len(files) != r.files || files["notes.txt"] == "" {
		t.Fatalf("step %d: after the next run the folder has %v", step, files)
	}
	return sawNew
}

func TestEveryWriteMayFail(t *testing.T) { inEachLayout(t, failEachWrite) }

func failEachWrite(t *testing.T, r *replacement) {
	for name, lasts := range map[string]bool{"once": false, "and all after it": true} {
		outcomes := map[bool]int{}
		for step := range r.triedSteps() {
			r.restore(t)
			var steps atomic.Int64
			restore := beforeEachChange(func(string) error {
				if n := steps.Add(1) - 1; n == step || lasts && n > step {
					return syscall.ENOSPC
				}
				return nil
			})
			err := r.run(t)
			restore()
			sawNew := r.checkAfterMishap(t, step)
			outcomes[sawNew]++
			if err == nil && !sawNew || err != nil && !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("step %d fails %s: the run returned %v, and the outputs are new: %v", step, name, err, sawNew)
			}
		}
		if outcomes[false]*int(r.stride) < 50 || outcomes[true]*int(r.stride) < 20 {
			t.Errorf("failing %s: only %v steps were tried before and after the commit", name, outcomes)
		}
	}
}

func TestKilledAtEveryStep(t *testing.T) { inEachLayout(t, killAtEachStep) }

func killAtEachStep(t *testing.T, r *replacement) {
	for kill := range r.triedSteps() {
		r.restore(t)
		command := exec.CommandContext(t.Context(), os.Args[0])
		command.Env = append(os.Environ(), killLayout+"="+string(r.layout),
			killDir+"="+filepath.Dir(r.folders.Mapped), fmt.Sprint(killStep, "=", kill))
		if output, err := command.CombinedOutput(); err == nil {
			t.Fatalf("step %d: the run was not killed: %s", kill, output)
		}
		// This also shows that the lock died with its process.
		r.checkAfterMishap(t, kill)
	}
}

func TestSecondRunIsRefused(t *testing.T) {
	folders := storetest.CopyCase(t, "reference")
	var second error
	first := transform.Options{Folders: folders, Method: transform.ETD} // the method of the expected files
	first.OnProgress = func(transform.Progress) {
		_, second = transform.Run(t.Context(), transform.Options{Folders: folders})
	}
	_, err := transform.Run(t.Context(), first)
	storetest.Must(t, err)
	if !errors.Is(second, store.ErrLocked) {
		t.Errorf("the second run returned %v", second)
	}
	expected := storetest.TestData("reference", "expected", data.Averages.File())
	storetest.CompareFiles(t, expected, filepath.Join(folders.Aggregate, data.Averages.File()))
}

// beforeEachChange has a hook called before each change to the disk, which fails if the hook does.
func beforeEachChange(hook func(path string) error) (restore func()) {
	earlier := disk.BeforeChange
	disk.BeforeChange = hook
	return func() { disk.BeforeChange = earlier }
}
