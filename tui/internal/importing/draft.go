package importing

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/importer/draft"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
)

// hoursInPlot gives each hour of a day a bar.
const hoursInPlot = 24

// draft guesses an import for the files that have none, and has the user review it before it is saved and used.
func (i *Importer) draft(
	ctx context.Context, file *pipeline.File, misfit error, files []string, answers importer.Answers,
) (load.Change, error) {
	options := draft.Options{Files: files, Imports: file.Imports, Zone: file.Timezone, OnlyUnknown: true}
	drafts, err := draft.Make(ctx, options)
	if err != nil {
		return nil, errors.Join(misfit, err)
	}
	review := dialog.Review{
		Title:        "No import fits " + filepath.Base(drafts[0].File) + ": is this guess right?",
		ItemHeading:  "column",
		GuessHeading: "guess",
		Verb:         "save and import",
		Accept: func() error {
			if title, question, _ := drafts.NextQuestion(); question != "" {
				return errors.New(title + " has a question, which enter answers")
			}
			if err := drafts.Save(file.Path); err != nil {
				return err
			}
			i.start(files, answers)
			i.jobs.Log(themes.Text, "saved the draft in "+file.Path)
			return nil
		},
	}
	for _, d := range drafts {
		review.Items = append(review.Items, i.timeItem(&d.Time))
		for _, c := range d.Columns {
			review.Items = append(review.Items, i.columnItem(d, c))
		}
	}
	return func() {
		i.jobs.Log(themes.Warning, "no import fits, and nothing is imported until a draft is accepted")
		i.dialogs.Review(review)
	}, nil
}

func (i *Importer) timeItem(t *draft.Time) dialog.Item {
	return dialog.Item{
		Title: t.Title,
		State: func() dialog.State {
			return dialog.State{Guess: "time: " + t.Guess(), Remark: t.Remark(), IsOpen: t.Question() != ""}
		},
		Change: func() {
			i.dialogs.Ask(dialog.Prompt{
				Title:  t.Title,
				Hint:   "A time zone, such as UTC or Europe/Amsterdam. Or start or end, for where in its step a stamp is.",
				Accept: t.Answer,
			})
		},
	}
}

func (i *Importer) columnItem(d *draft.Draft, c *draft.Column) dialog.Item {
	item := dialog.Item{Title: c.Title, Plot: &dialog.Plot{}}
	drawPlot := func() {
		var isOfDay bool
		item.Plot.Values, isOfDay = c.Profile(hoursInPlot)
		item.Plot.Caption = "from the first row to the last"
		if isOfDay {
			item.Plot.Caption = "a mean day, from 0:00 to 24:00"
		}
	}
	drawPlot()
	item.State = func() dialog.State {
		return dialog.State{Guess: c.Guess(), Remark: c.Remark(), IsOpen: c.Question() != "", IsLeftOut: !c.IsUsed()}
	}
	item.Change = func() {
		var choices []dialog.Choice
		for _, choice := range c.Choices() {
			choices = append(choices, dialog.Choice{Label: choice.Answer, Detail: choice.Label, Do: func() {
				if err := d.Answer(c, choice.Answer); err != nil {
					i.dialogs.Tell(themes.Error, "%v", err)
				}
				drawPlot() // readings and amounts have another
			}})
		}
		i.dialogs.Pick(c.Title, choices, "")
	}
	return item
}
