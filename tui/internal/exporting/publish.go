package exporting

import (
	"context"
	"fmt"
	"os"

	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/publish"
	"github.com/etd-explorer/etd/tui/internal/dialog"
)

// namesFolder reports a path that ends in a separator.
func namesFolder(path string) bool { return path != "" && os.IsPathSeparator(path[len(path)-1]) }

// AskToPublish asks for a folder, and publishes the dataset there.
func (e *Exporter) AskToPublish(a *audit.Audit) {
	e.dialogs.Ask(dialog.Prompt{
		Title: "Publish",
		Value: "public",
		Hint: fmt.Sprintf("Makes a folder with the project tables, a report and what it takes to repeat the run. "+
			"No value rests on fewer than %d homes, and no notes, supplier ids or metadata go out.",
			publish.DefaultMinHomes),
		Accept: func(folder string) error { return e.publish(a, folder) },
	})
}

func (e *Exporter) publish(a *audit.Audit, folder string) error {
	options := publish.Options{Folder: folder}
	if err := options.Validate(); err != nil {
		return err
	}
	ws := *e.workspace
	write := func(ctx context.Context, _ string) ([]string, error) {
		if err := checkOut(ws, folder); err != nil {
			return nil, err
		}
		outcome, err := publish.Write(ctx, a, options)
		if err != nil {
			return nil, err
		}
		return append([]string{outcome.Summary}, outcome.Warnings...), nil
	}
	plan := Plan{Command: []string{"publish"}, Write: write}
	plan.Flags.addZone(a)
	e.write(plan, folder)
	return nil
}
