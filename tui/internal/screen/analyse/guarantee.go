package analyse

import (
	"slices"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/tui/internal/dialog"
)

const noGuarantee = "none"

// chooseGuarantee offers the columns of the index that have numbers.
func (s *Screen) chooseGuarantee() {
	choice := func(label, detail, column string) dialog.Choice {
		return dialog.Choice{Label: label, Detail: detail, Do: func() { s.choices.Against = column }}
	}
	choices := []dialog.Choice{choice(noGuarantee, "no verdict", "")}
	for _, column := range s.dataset.Audit.AttributeNames() {
		var numbers []float64
		for _, h := range s.dataset.Audit.Households {
			if number, err := strconv.ParseFloat(h.Metadata[column], 64); err == nil {
				numbers = append(numbers, number)
			}
		}
		if len(numbers) > 0 && !data.IsSupplierID(column) {
			detail := data.Amount(slices.Min(numbers)) + " to " + data.Amount(slices.Max(numbers))
			choices = append(choices, choice(column, detail, column))
		}
	}
	s.dialogs.Pick("Guarantee, in kWh a year", choices, s.choices.Against)
}
