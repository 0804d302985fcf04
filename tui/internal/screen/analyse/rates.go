package analyse

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/opened"
)

const blank = "-"

// Rates is the form for the section bill of the pipeline file.
type Rates struct {
	workspace *pipeline.Workspace
	dataset   *opened.Dataset
	dialogs   *dialog.Host
	// unsaved keeps what was typed, since one esc too many closes the form.
	unsaved *transform.BillingForm
}

// NewRates returns a form that has the dataset opened again once it is saved.
func NewRates(ws *pipeline.Workspace, dataset *opened.Dataset, dialogs *dialog.Host) *Rates {
	return &Rates{workspace: ws, dataset: dataset, dialogs: dialogs}
}

// Ask opens the form.
func (r *Rates) Ask() {
	ws, err := r.workspace.Resolve()
	if err != nil {
		r.dialogs.ShowError("The pipeline file cannot be read", err)
		return
	}
	form := transform.NewBillingForm(ws.File.Bill)
	if ws.File.Bill == nil {
		r.unsaved = cmp.Or(r.unsaved, form)
		form = r.unsaved
	}
	review := dialog.Review{
		Title:        "Rates without VAT; leave a contract blank to do without it",
		ItemHeading:  "rate",
		GuessHeading: "yours",
		Verb:         "save",
		Accept:       func() error { return r.save(ws.File, form) },
	}
	for _, rate := range form.Rates() {
		review.Items = append(review.Items, r.rateItem(rate))
	}
	review.Items = append(review.Items, r.pricesItem(form), r.unitItem(form.PriceUnit()))
	r.dialogs.Review(review)
}

func (r *Rates) save(file *pipeline.File, form *transform.BillingForm) error {
	if err := file.SetBill(form.Billing()); err != nil {
		return err
	}
	r.unsaved = nil
	r.dataset.Reload()
	r.dialogs.Tell(themes.Good, "saved the rates in %s", file.Path)
	return nil
}

func (r *Rates) rateItem(rate transform.Rate) dialog.Item {
	typed := func() string {
		if *rate.Value == nil {
			return ""
		}
		return strconv.FormatFloat(**rate.Value, 'f', -1, 64)
	}
	accept := func(text string) error {
		if text == "" {
			*rate.Value = nil
			return nil
		}
		number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		if err != nil {
			return errors.New("write one number, as in 0.12 or 0,12")
		}
		*rate.Value = &number
		return nil
	}
	return dialog.Item{
		Title: rate.Name,
		State: func() dialog.State {
			return dialog.State{Guess: cmp.Or(typed(), blank) + " " + rate.Unit, Remark: rate.Help, IsLeftOut: typed() == ""}
		},
		Change: func() {
			title := fmt.Sprintf("%s, in %s", rate.Name, rate.Unit)
			r.dialogs.Ask(dialog.Prompt{Title: title, Value: typed(), Hint: rate.Help, Accept: accept})
		},
	}
}

func (r *Rates) pricesItem(form *transform.BillingForm) dialog.Item {
	const (
		title = "dynamic: prices"
		help  = "A CSV file with a column of Dutch times, and one with the market's prices without taxes."
	)
	accept := func(text string) error {
		path, err := filepath.Abs(text)
		if err != nil {
			return err
		}
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			return fmt.Errorf("there is no file %s", path)
		}
		return form.SetPrices(path)
	}
	return dialog.Item{
		Title: title,
		State: func() dialog.State {
			return dialog.State{Guess: cmp.Or(form.Prices(), blank), Remark: help, IsLeftOut: form.Prices() == ""}
		},
		Change: func() { r.dialogs.Ask(dialog.Prompt{Title: title, Hint: help, Accept: accept}) },
	}
}

func (r *Rates) unitItem(unit *string) dialog.Item {
	const title = "dynamic: unit of prices"
	current := func() string { return cmp.Or(*unit, transform.PerMWh) }
	var choices []dialog.Choice
	for _, name := range []string{transform.PerMWh, transform.PerKWh} {
		choices = append(choices, dialog.Choice{Label: name, Do: func() { *unit = name }})
	}
	return dialog.Item{
		Title: title,
		State: func() dialog.State {
			return dialog.State{Guess: current(), Remark: "That of the file with the prices."}
		},
		Change: func() { r.dialogs.Pick(title, choices, current()) },
	}
}
