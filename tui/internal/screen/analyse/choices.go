package analyse

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// choiceKeys change what an analysis is asked.
func (s *Screen) choiceKeys() []screen.Binding {
	const (
		areaHelp = "scale each home to 100 m², or stop"
		stepHelp = "sum the homes to the next step, or to that of most homes again"
	)
	raise := s.ifUsed(analysis.UsesThreshold|analysis.UsesDays, func() { s.adjust(1) })
	lower := s.ifUsed(analysis.UsesThreshold|analysis.UsesDays, func() { s.adjust(-1) })
	return []screen.Binding{
		{Keys: "v", Hint: "v variable", Help: "choose a variable", Do: s.ifUsed(analysis.UsesVariable, s.chooseVariable)},
		{Keys: "t", Hint: "t period", Help: "choose a period", Do: s.askPeriod},
		{Keys: "+ =", Help: "raise the threshold, or the days of the mean", Do: raise},
		{Keys: "-", Help: "lower it", Do: lower},
		{Keys: "K", Hint: "K kW", Help: "switch between kWh and kW", Do: s.ifUsed(analysis.UsesUnit, s.nextUnit)},
		{Keys: "A", Hint: "A area", Help: areaHelp, Do: s.ifUsed(analysis.UsesArea, s.switchArea)},
		{Keys: "S", Help: stepHelp, Do: s.ifUsed(analysis.UsesStep, s.nextStep)},
		{Keys: "I", Hint: "I imputed", Help: "leave imputed values out, or take them in", Do: s.switchImputed},
		{Keys: "s", Help: "profile of summer, winter or all seasons", Do: s.ifUsed(analysis.UsesCalendar, s.nextSeason)},
		{Keys: "w", Help: "profile of weekdays, weekends or all days", Do: s.ifUsed(analysis.UsesCalendar, s.nextDayType)},
	}
}

// ifUsed makes an action that tells the user when it would change nothing.
func (s *Screen) ifUsed(setting analysis.Setting, do func()) func() {
	return func() {
		if s.analysis().Uses&setting == 0 {
			s.dialogs.Tell(themes.Muted, "%s has no such setting", s.analysis().Title)
			return
		}
		do()
	}
}

// next returns the value after the current one. The last is followed by the first.
func next[T comparable](current T, values ...T) T {
	return values[(slices.Index(values, current)+1)%len(values)]
}

func (s *Screen) nextUnit() {
	s.choices.Unit = next(cmp.Or(s.choices.Unit, s.analysis().Unit), "kW", data.KWh)
}

func (s *Screen) nextStep() {
	const ofMostHomes = 0
	s.choices.Step = next(s.choices.Step, append(data.Steps()[1:], ofMostHomes)...)
}

func (s *Screen) nextSeason() { s.choices.Season = next(s.choices.Season, "", "summer", "winter") }

func (s *Screen) nextDayType() { s.choices.DayType = next(s.choices.DayType, "", "weekday", "weekend") }

func (s *Screen) switchArea() { s.choices.PerArea = !s.choices.PerArea }

func (s *Screen) switchImputed() { s.choices.MeasuredOnly = !s.choices.MeasuredOnly }

// adjust moves the days by one, or the threshold by a tenth. Neither goes down to 0, which means the default.
func (s *Screen) adjust(direction int) {
	if s.analysis().Uses&analysis.UsesDays != 0 {
		s.choices.Days = max(cmp.Or(s.choices.Days, analysis.DefaultDays)+direction, 1)
		return
	}
	tenths := math.Round(10 * cmp.Or(s.choices.Threshold, analysis.DefaultThreshold))
	s.choices.Threshold = max(tenths+float64(direction), 1) / 10
}

func (s *Screen) chooseVariable() {
	choice := func(label, detail, variable string) dialog.Choice {
		return dialog.Choice{Label: label, Detail: detail, Do: func() { s.choices.Variable = variable }}
	}
	choices := []dialog.Choice{choice("default", "what suits the analysis", "")}
	for _, name := range analysis.Variables() {
		choices = append(choices, choice(name, data.Describe(name).Caption(), name))
	}
	s.dialogs.Pick("Variable", choices, s.choices.Variable)
}

func (s *Screen) askPeriod() {
	s.dialogs.Ask(dialog.Prompt{
		Title: "Period",
		Hint:  "As in 2023-01, 2023-01-18 to 2023-01-31, or nothing for all.",
		Accept: func(text string) error {
			period, err := parsePeriod(text, s.dataset.Audit.Clock)
			if err != nil {
				return err
			}
			s.choices.Period = period
			return nil
		},
	})
}

// parsePeriod reads "FROM to TO", or one date, month or year as all of it.
func parsePeriod(text string, clock data.Clock) (data.Period, error) {
	from, to, hasBoth := strings.Cut(text, " to ")
	if !hasBoth {
		to = from
	}
	return data.Calendar{Clock: clock}.ParsePeriod(from, to)
}
