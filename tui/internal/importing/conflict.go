package importing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/runs"
	"github.com/etd-explorer/etd/tui/internal/dialog"
)

// askConflict lets the user say for each home whether the later values count. The report may be nil.
func (i *Importer) askConflict(err error, report *importer.Report, files []string, answers importer.Answers) {
	ids, choices := homesInConflict(report)
	if len(ids) < 2 {
		first, _, _ := strings.Cut(err.Error(), "\n")
		const question = "Nothing was imported. Answer replace to let the later values count, " +
			"or keep to stay with the earlier ones and import the rest."
		i.askFlag(importer.OnConflictFlag, first+"\n\n"+question, files, answers)
		return
	}
	i.dialogs.Tick("Nothing was imported. In which homes do the later values count?", choices, func(ticked []string) {
		answers.OnConflictOf = map[string]importer.Policy{}
		for at, id := range ids {
			policy := importer.Keep
			if slices.Contains(ticked, choices[at].Label) {
				policy = importer.Replace
			}
			answers.OnConflictOf[strconv.FormatInt(id, 10)] = policy
		}
		i.start(files, answers)
	})
}

// homesInConflict returns a choice for each, which tells how much more the later values count.
func homesInConflict(report *importer.Report) (ids []int64, choices []dialog.Choice) {
	if report == nil {
		return nil, nil
	}
	for _, c := range report.Changes {
		if c.Settlement != runs.InConflict {
			continue
		}
		if len(ids) == 0 || ids[len(ids)-1] != c.Household {
			ids = append(ids, c.Household)
			choices = append(choices, dialog.Choice{
				Label:  fmt.Sprintf("household %d (%s)", c.Household, c.Name),
				Detail: "from " + c.From,
			})
		}
		if c.Unit != "" {
			choices[len(choices)-1].Detail += fmt.Sprintf(", %s %s %s more", c.Variable, data.Amount(c.Amount), c.Unit)
		}
	}
	return ids, choices
}
