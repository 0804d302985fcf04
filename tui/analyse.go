package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/table"
)

// The homes that an analysis is of. The screen has its own scope, so that a look at one home does not change it.
const (
	ofProject = iota
	ofHousehold
	ofCohort
)

// What the Analyse screen gives its room to.
const (
	plotAndTable = iota
	plotOnly
	tableOnly

	numLayouts = 3
)

// analyseScreen shows one analysis at a time.
type analyseScreen struct {
	at, scope, layout int
	cohort            string
	// settings keeps each choice, also while the analysis in view has no use for it.
	settings analysis.Request
	part     int // which table, and which figure if there is room for only one
	table    table.Table
	result   slowLoader[analysisKey, *analysis.Result]
}

type analysisKey struct {
	audit *audit.Audit
	analysis.Request
}

func (*analyseScreen) name() string { return "Analyse" }

func (s *analyseScreen) analysis() analysis.Analysis { return analysis.All()[s.at] }

func (s *analyseScreen) show(at int) {
	count := len(analysis.All())
	s.at = (at + count) % count
	s.part = 0
	s.table = table.Table{}
}

func next[T comparable](current T, values ...T) T {
	return values[(slices.Index(values, current)+1)%len(values)]
}

func (s *analyseScreen) bindings() []binding {
	set := &s.settings
	// using tells the user of a key that would change nothing.
	using := func(setting analysis.Setting, do func(*model)) func(*model) {
		return func(m *model) {
			if s.analysis().Uses&setting == 0 {
				m.tell(themes.Muted, "%s has no such setting", s.analysis().Title)
				return
			}
			do(m)
		}
	}
	step := func(by int) func(*model) { return func(m *model) { m.stepUnit(by, s.scope != ofHousehold) } }
	focused := func() *table.Table { return &s.table }
	return slices.Concat([]binding{
		{"a", "choose an analysis", "a analysis", s.chooseAnalysis},
		{"n", "next analysis", "n/N next", func(*model) { s.show(s.at + 1) }},
		{"N", "previous analysis", "", func(*model) { s.show(s.at - 1) }},
		{"u", "switch between the project, the household and all homes", "u homes", func(*model) {
			s.scope = (s.scope + 1) % (ofCohort + 1)
			s.cohort = ""
		}},
		{"enter", "plot the row's home and moment; on a peak, choose among its homes", "enter plot", s.enter},
		{"tab", "next table", "tab table", func(*model) {
			s.part = s.part + 1
			s.table = table.Table{}
		}},
		{"/", "pick a cohort by metadata", "/ cohort", s.askCohort},
		{"v", "choose a variable", "v variable", using(analysis.UsesVariable, s.chooseVariable)},
		{"t", "choose a period", "t period", s.askPeriod},
		{"+ =", "raise the threshold, or the days of the mean", "", using(analysis.UsesThreshold|analysis.UsesDays, func(*model) { s.adjust(1) })},
		{"-", "lower it", "", using(analysis.UsesThreshold|analysis.UsesDays, func(*model) { s.adjust(-1) })},
		{"K", "switch between kWh and kW", "K kW", using(analysis.UsesUnit, func(*model) { set.Unit = next(cmp.Or(set.Unit, s.analysis().Unit), "kW", data.KWh) })},
		{"A", "scale each home to 100 m², or stop", "A area", using(analysis.UsesArea, func(*model) { set.PerArea = !set.PerArea })},
		{"S", "sum the homes to the next step, or to that of most homes again", "", using(analysis.UsesStep, func(*model) {
			set.Step = next(set.Step, append(data.Steps()[1:], 0)...)
		})},
		{"I", "leave imputed values out, or take them in", "I imputed", func(*model) { set.MeasuredOnly = !set.MeasuredOnly }},
		{"s", "profile of summer, winter or all seasons", "", using(analysis.UsesCalendar, func(*model) { set.Season = next(set.Season, "", "summer", "winter") })},
		{"w", "profile of weekdays, weekends or all days", "", using(analysis.UsesCalendar, func(*model) { set.DayType = next(set.DayType, "", "weekday", "weekend") })},
		{"f", "give all room to the plot, the table or both", "f full", func(*model) { s.layout = (s.layout + 1) % numLayouts }},
		{"i", "show the findings and notes in full", "", s.showText},
		{"]", "next household or project", "", step(1)},
		{"[", "previous household or project", "", step(-1)},
	}, columnBindings(focused), rowBindings(focused, func(_ *model, by int) {
		if t := s.shownTable(); t != nil {
			s.table.Move(by, t.Len())
		}
	}))
}

func (s *analyseScreen) adjust(direction int) {
	if set := &s.settings; s.analysis().Uses&analysis.UsesDays != 0 {
		set.Days = max(cmp.Or(set.Days, analysis.DefaultDays)+direction, 1)
	} else {
		tenths := int(10*cmp.Or(set.Threshold, analysis.DefaultThreshold) + 0.5)
		set.Threshold = float64(max(tenths+direction, 1)) / 10
	}
}

// homes returns the condition that picks the homes, and what to call them.
func (s *analyseScreen) homes(m *model) (where, name string) {
	if s.scope == ofCohort {
		return s.cohort, cmp.Or(s.cohort, "All homes")
	}
	where, _ = m.unitCondition(s.scope == ofProject)
	return where, m.subjectName(s.scope == ofProject)
}

func (s *analyseScreen) request(m *model) {
	key := analysisKey{m.audit, s.analysis().Restrict(s.settings)}
	key.Where, _ = s.homes(m)
	if !m.options.Zone.IsZero() {
		key.Zone = m.options.Zone.String()
	}
	s.result.need(m, key, func(ctx context.Context, progress func(transform.Progress)) (*analysis.Result, error) {
		return analysis.Run(ctx, key.audit, key.Request, progress)
	})
}

// shown is the result on screen: the last one while the same analysis is worked out anew. It may be nil.
func (s *analyseScreen) shown() *analysis.Result {
	if r := s.result.value; r != nil && r.Analysis == s.analysis().Name {
		return r
	}
	return nil
}

func (s *analyseScreen) shownTable() *analysis.Table {
	if r := s.shown(); r != nil {
		return r.Tables[s.part%len(r.Tables)]
	}
	return nil
}

func (s *analyseScreen) chooseAnalysis(m *model) {
	var choices []choice
	for i, a := range analysis.All() {
		choices = append(choices, choice{label: a.Title, detail: a.Help, do: func(*model) { s.show(i) }})
	}
	m.pick("Analysis", choices, s.analysis().Title)
}

func (s *analyseScreen) chooseVariable(m *model) {
	choices := []choice{{label: "default", detail: "what suits the analysis", do: func(*model) { s.settings.Variable = "" }}}
	for _, name := range analysis.Variables() {
		choices = append(choices, choice{label: name, detail: data.Describe(name).Caption(), do: func(*model) { s.settings.Variable = name }})
	}
	m.pick("Variable", choices, s.settings.Variable)
}

func (s *analyseScreen) askCohort(m *model) {
	m.popup = &prompt{
		title: "Cohort", field: newField(s.cohort),
		hint: "As in: Oppervlakte >= 100 && ProjectIdBSV != 2. Nothing means all homes. Names: " + strings.Join(m.audit.MetadataNames, ", "),
		accept: func(m *model, text string) error {
			_, err := m.audit.Cohort(text)
			if err == nil {
				s.scope = ofCohort
				s.cohort = text
			}
			return err
		},
	}
}

func (s *analyseScreen) askPeriod(m *model) {
	m.popup = &prompt{
		title: "Period", field: newField(""), hint: "As in 2023-01, 2023-01-18 to 2023-01-31, or nothing for all.",
		accept: func(_ *model, text string) error {
			from, to, two := strings.Cut(text, " to ")
			if !two {
				to = from
			}
			period, err := data.ParsePeriod(from, to)
			if err == nil {
				s.settings.Period = period
			}
			return err
		},
	}
}

func (s *analyseScreen) showText(m *model) {
	if r := s.shown(); r != nil {
		lines := []textLine{{text: r.Basis(), role: themes.Muted}, {text: r.From + " to " + r.To, role: themes.Muted}, {}, {text: r.Headline()}}
		for _, note := range r.Notes {
			lines = append(lines, textLine{}, textLine{text: note, role: themes.Warning})
		}
		m.popup = &textPopup{title: r.Heading(), lines: lines}
	}
}

func (s *analyseScreen) enter(m *model) {
	t := s.shownTable()
	if t == nil || s.table.Cursor >= len(t.Links) {
		m.tell(themes.Muted, "this row is not of one home")
		return
	}
	link := t.Links[s.table.Cursor]
	if len(link.Homes) < 2 {
		m.follow(link)
		return
	}
	var choices []choice
	for _, home := range link.Homes {
		detail := fmt.Sprintf("%s %s, %s of the peak", data.Amount(home.Value), s.shown().Units, data.Percent(home.Share))
		if home.Imputed > 0 {
			detail += ", " + data.Percent(home.Imputed) + " imputed"
		}
		choices = append(choices, choice{label: "House " + strconv.FormatInt(home.Household, 10), detail: detail, do: func(m *model) {
			link.Household = home.Household
			m.follow(link)
		}})
	}
	m.pick("The homes at "+t.Text(1, s.table.Cursor), choices, "")
}

// follow plots what a row of an analysis is about.
func (m *model) follow(link analysis.Link) {
	m.showMoment(link.Household, link.Variable)
	if link.At != 0 {
		m.window.Show(link.At, time.Hour, m.plotWidth())
	}
}
