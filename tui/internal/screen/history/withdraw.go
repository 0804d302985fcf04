package history

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/job"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
)

// Withdrawer takes back the last import, and removes homes.
type Withdrawer struct {
	workspace *pipeline.Workspace
	at        *selection.Selection
	jobs      *job.Runner
	loop      *load.Loop
	dialogs   *dialog.Host
	showLog   func()
}

// NewWithdrawer returns one that calls showLog when it starts to change the mapped folder.
func NewWithdrawer(
	ws *pipeline.Workspace, at *selection.Selection, jobs *job.Runner, loop *load.Loop, dialogs *dialog.Host,
	showLog func(),
) *Withdrawer {
	return &Withdrawer{workspace: ws, at: at, jobs: jobs, loop: loop, dialogs: dialogs, showLog: showLog}
}

// UndoKey asks whether to take back the last import.
func (w *Withdrawer) UndoKey() screen.Binding {
	return screen.Binding{Keys: "U", Hint: "U undo import", Help: "take back the last import", Do: w.askUndo}
}

// RemoveKey asks whether to remove the selected home.
func (w *Withdrawer) RemoveKey() screen.Binding {
	return screen.Binding{Keys: "X", Help: "remove the selected home for good", Do: w.askRemove}
}

// askUndo first tries it, so that the question can say what would go.
func (w *Withdrawer) askUndo() {
	if w.jobs.TellIfBusy() {
		return
	}
	folders := w.workspace.Options.Folders
	resume := w.dialogs.Wait()
	w.loop.Go(func(context.Context) load.Change {
		trial, err := importer.Undo(folders, true)
		return func() { resume(func() { w.confirmUndo(trial, err) }) }
	})
}

func (w *Withdrawer) confirmUndo(trial *importer.Withdrawal, err error) {
	if err != nil {
		w.dialogs.ShowError("Nothing was taken back", err)
		return
	}
	undo := func(folders store.Folders) (*importer.Withdrawal, error) { return importer.Undo(folders, false) }
	question := "This " + trial.Headline() + ". To have it again, you need its files. Go on?"
	w.dialogs.Confirm(question, func() { w.start("undo", "taking back the last import", undo) })
}

func (w *Withdrawer) askRemove() {
	if w.jobs.TellIfBusy() {
		return
	}
	if w.at.OfProject || w.at.Subject() == nil {
		w.dialogs.Tell(themes.Muted, "select the home to remove")
		return
	}
	id := w.at.HomeID()
	remove := func(folders store.Folders) (*importer.Withdrawal, error) {
		return importer.Remove(folders, []int64{id}, false)
	}
	const hint = "This deletes its values and its row in the index. It cannot be undone, and after it neither can " +
		"the last import. To only leave the home out, press esc and then m. Type %d to remove it."
	w.dialogs.Ask(dialog.Prompt{
		Title: "Remove " + strings.ToLower(selection.HomeName(id)) + " for good",
		Hint:  fmt.Sprintf(hint, id),
		Accept: func(text string) error {
			if text != fmt.Sprint(id) {
				return errors.New("that is not this home's number; esc keeps the home")
			}
			w.start("removal", fmt.Sprintf("removing household %d", id), remove)
			return nil
		},
	})
}

func (w *Withdrawer) start(noun, announcement string, do func(store.Folders) (*importer.Withdrawal, error)) {
	folders := w.workspace.Options.Folders
	w.showLog()
	w.jobs.Start(noun, announcement, func(context.Context, *job.Reporter) (load.Change, error) {
		withdrawal, err := do(folders)
		if err != nil {
			return nil, err
		}
		return func() {
			w.jobs.Log(themes.Good, withdrawal.Summary()...)
			w.dialogs.Tell(themes.Good, "the %s is done; the outputs follow at the next run", noun)
		}, nil
	})
}
