package analyse

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// choiceKeys change what an analysis is asked.
func (s *Screen) choiceKeys() []screen.Binding {
	return []screen.Binding{
		{Keys: "v", Hint: "v variable", Help: "choose a variable", Do: s.ifUsed(analysis.UsesVariable, s.chooseVariable)},
		{Keys: "t", Hint: "t period", Help: "choose a period", Do: s.askPeriod},
		{Keys: "K", Hint: "K kW", Help: "switch between kWh and kW", Do: s.ifUsed(analysis.UsesUnit, s.nextUnit)},
	}
}

// options are the other choices that the analysis in view has a use for.
func (s *Screen) options() []screen.Binding {
	step := "that of most homes"
	if s.analysis().Uses&analysis.UsesDesign != 0 {
		step = "15min, or that of most homes if longer"
	}
	if s.choices.Step != 0 {
		step = data.FormatDuration(s.choices.Step)
	}
	threshold := fmt.Sprint(cmp.Or(s.choices.Threshold, analysis.DefaultThreshold))
	days := strconv.Itoa(cmp.Or(s.choices.Days, analysis.DefaultDays))

	options := []screen.Binding{
		screen.Option("compare groups by", cmp.Or(s.choices.By, noGroups), s.chooseGroups),
		screen.Switch("leave imputed values out", &s.choices.MeasuredOnly),
	}
	offer := func(setting analysis.Setting, option screen.Binding) {
		if s.analysis().Uses&setting != 0 {
			options = append(options, option)
		}
	}
	offer(analysis.UsesArea, screen.Switch("scale each home to 100 m²", &s.choices.PerArea))
	offer(analysis.UsesStep, screen.Option("step", step, s.nextStep))
	offer(analysis.UsesSeason, screen.Option("season", cmp.Or(s.choices.Season, "all"), s.nextSeason))
	offer(analysis.UsesDayType, screen.Option("type of day", cmp.Or(s.choices.DayType, "all"), s.nextDayType))
	offer(analysis.UsesWeather, screen.Option("weather", cmp.Or(s.choices.When, "any"), s.askWeather))
	offer(analysis.UsesThreshold, screen.Option("threshold", threshold, s.askThreshold))
	offer(analysis.UsesDays, screen.Option("days of the mean", days, s.askDays))
	offer(analysis.UsesGuarantee, screen.Option("guarantee", cmp.Or(s.choices.Against, noGuarantee), s.chooseGuarantee))
	for _, option := range s.designOptions() {
		offer(analysis.UsesDesign, option)
	}
	if s.analysis().Name == "bill" {
		options = append(options, screen.Option("rates", "in the pipeline file", s.askRates))
	}
	return options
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

func (s *Screen) nextSeason() {
	s.choices.Season = next(s.choices.Season, append(analysis.Seasons(), "")...)
}

func (s *Screen) nextDayType() {
	s.choices.DayType = next(s.choices.DayType, append(analysis.DayTypes(), "")...)
}

func (s *Screen) askWeather() {
	hint := "As in: Temperatuur < 0. Nothing means any. Names: " + data.List(analysis.WeatherNames())
	s.ask("Only when", hint, func(request *analysis.Request, text string) error {
		request.When = text
		return nil
	})
}

const noGroups = "nothing"

// chooseGroups offers the columns of the index, each with some of its values.
func (s *Screen) chooseGroups() {
	choices := []dialog.Choice{{Label: noGroups, Detail: "all homes together", Do: func() { s.groupBy("") }}}
	for _, column := range s.dataset.Audit.AttributeNames() {
		seen := map[string]bool{}
		for _, h := range s.dataset.Audit.Households {
			if value := query.Attribute(h, column); value != "" && h.Status == data.Included {
				seen[value] = true
			}
		}
		if len(seen) > 0 && column != data.Include {
			values := data.Some(slices.SortedFunc(maps.Keys(seen), expr.Compare))
			choices = append(choices, dialog.Choice{Label: column, Detail: values, Do: func() { s.groupBy(column) }})
		}
	}
	s.dialogs.Pick("Compare groups by", choices, s.choices.By)
}

// groupBy goes to all homes, since those of one project are often alike in a column.
func (s *Screen) groupBy(column string) {
	s.choices.By = column
	if column != "" && (s.scope == ofHome || s.scope == ofProject && column != data.HouseholdID) {
		s.scope = ofCohort
	}
	s.show(s.index)
}

// ask lets the user type a choice, and takes it if the request is then still a valid one.
func (s *Screen) ask(title, hint string, set func(request *analysis.Request, text string) error) {
	accept := func(text string) error {
		request := s.choices
		if err := set(&request, strings.TrimSpace(text)); err != nil {
			return err
		}
		if _, err := s.analysis().Restrict(request).Resolve(); err != nil {
			return err
		}
		s.choices = request
		return nil
	}
	s.dialogs.Ask(dialog.Prompt{Title: title, Hint: hint, Accept: accept})
}

func (s *Screen) askThreshold() {
	s.ask("Threshold", "As in 1.5, in the unit of the plot.", func(request *analysis.Request, text string) error {
		threshold, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return fmt.Errorf("%q is no number", text)
		}
		request.Threshold = threshold
		return nil
	})
}

func (s *Screen) askDays() {
	s.ask("Days", "How many in a row are averaged.", func(request *analysis.Request, text string) error {
		days, err := strconv.Atoi(text)
		if err != nil {
			return fmt.Errorf("%q is no whole number", text)
		}
		request.Days = days
		return nil
	})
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
	wall := s.dataset.Audit.WallClock()
	s.dialogs.Ask(dialog.Prompt{
		Title: "Period",
		Hint:  fmt.Sprintf("As in 2023-01, or 2023-01-18 to 2023-01-31, in %v. Nothing is all.", wall),
		Accept: func(text string) error {
			period, err := parsePeriod(text, wall)
			if err != nil {
				return err
			}
			s.choices.Period = period
			return nil
		},
	})
}

// parsePeriod reads "FROM to TO", or one date, month or year as all of it.
func parsePeriod(text string, wall data.WallClock) (data.Period, error) {
	from, to, hasBoth := strings.Cut(text, " to ")
	if !hasBoth {
		to = from
	}
	return wall.Calendar().ParsePeriod(from, to)
}
