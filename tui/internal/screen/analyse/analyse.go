// Package analyse is the screen that shows one analysis at a time.
package analyse

import (
	"context"
	"errors"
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
	"github.com/etd-explorer/etd/transform/report"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// scope is the homes that an analysis is of. The screen has its own, so that a look at one home does not change it.
type scope int

const (
	ofProject scope = iota
	ofHome
	ofCohort
)

// layout is what the screen gives its room to.
type layout int

const (
	plotAndTable layout = iota
	plotOnly
	tableOnly
)

// aroundMoment is how much of a plot a row's moment zooms in on.
const aroundMoment = time.Hour

// Screen shows an analysis of the selected home, its project or a cohort.
type Screen struct {
	dataset *opened.Dataset
	at      *selection.Selection
	loop    *load.Loop
	dialogs *dialog.Host
	plot    func(selection.Moment)

	getWeather, askRates func()

	index  int // in analysis.All
	scope  scope
	cohort string
	// choices keeps each choice, also while the analysis in view has no use for it.
	choices analysis.Request
	result  load.Slow[resultKey, *analysis.Result]
	pin     *pin

	layout layout
	part   int // which table, and which figure if there is room for only one
	table  table.Table
}

type resultKey struct {
	audit   *audit.Audit
	request analysis.Request
}

// New returns the screen. Plot shows what a row of a table is about. The others get what an analysis may lack.
func New(
	dataset *opened.Dataset, at *selection.Selection, loop *load.Loop, dialogs *dialog.Host, plot func(selection.Moment),
	getWeather, askRates func(),
) *Screen {
	return &Screen{
		dataset: dataset, at: at, loop: loop, dialogs: dialogs, plot: plot, getWeather: getWeather, askRates: askRates,
	}
}

// Name implements [screen.Screen].
func (*Screen) Name() string { return "Analyse" }

// Bindings implements [screen.Screen].
func (s *Screen) Bindings() []screen.Binding {
	step := func(by int) func() { return func() { s.at.Step(by, s.scope != ofHome) } }
	return slices.Concat(
		[]screen.Binding{
			{Keys: "A", Hint: "A analysis", Help: "choose an analysis", Do: s.chooseAnalysis},
			{Keys: "n", Hint: "n/N next", Help: "next analysis", Do: func() { s.show(s.index + 1) }},
			{Keys: "N", Help: "previous analysis", Do: func() { s.show(s.index - 1) }},
			{Keys: "u", Hint: "u homes", Help: "switch between the project, the home and all homes", Do: s.nextScope},
			s.enterKey(),
			{Keys: "tab", Hint: "tab table", Help: "next table", Do: s.nextTable},
			{Keys: "/", Hint: "/ cohort", Help: "pick a cohort by metadata", Do: s.askCohort},
		},
		s.choiceKeys(),
		s.options(),
		[]screen.Binding{
			{Keys: "f", Hint: "f full", Help: "give all room to the plot, the table or both", Do: s.nextLayout},
			{Keys: "c", Help: "pin this result, to draw the next against it", Do: s.pinResult},
			{Keys: "C", Help: "remove the pin", Do: func() { s.pin = nil }},
			{Keys: "i", Help: "show the findings and notes in full", Do: s.showFindings},
			{Keys: "]", Help: "next home or project", Do: step(1)},
			{Keys: "[", Help: "previous home or project", Do: step(-1)},
		},
		screen.ColumnKeys(&s.table),
		screen.RowKeys(&s.table, s.move),
	)
}

// enterKey gets what the analysis lacks, as long as there is no table.
func (s *Screen) enterKey() screen.Binding {
	switch err := s.result.Err(); {
	case errors.Is(err, analysis.ErrNoRates):
		return screen.Binding{Keys: "enter", Hint: "enter rates", Help: "fill in the rates", Do: s.askRates}
	case analysis.LacksWeather(err):
		return screen.Binding{Keys: "enter", Hint: "enter fetch", Help: "get the weather", Do: s.getWeather}
	}
	const help = "plot the row's home and moment; on a peak, choose among its homes"
	return screen.Binding{Keys: "enter", Hint: "enter plot", Help: help, Do: s.enter}
}

// Request implements [screen.Screen].
func (s *Screen) Request(screen.Size) {
	a := s.dataset.Audit
	request := s.analysis().Restrict(s.choices)
	request.Where = s.cohort
	if s.scope != ofCohort {
		request.Where = s.at.Condition(s.scope == ofProject)
	}
	if !a.Options.Zone.IsZero() {
		request.Zone = a.Options.Zone.String()
	}
	run := func(ctx context.Context, progress func(transform.Progress)) (*analysis.Result, error) {
		return analysis.Run(ctx, a, request, progress)
	}
	s.result.Need(s.loop, resultKey{audit: a, request: request}, run)
}

func (s *Screen) analysis() analysis.Analysis { return analysis.All()[s.index] }

// shown is the result on screen: the last one while the same analysis is worked out anew. It may be nil.
func (s *Screen) shown() *analysis.Result {
	if result := s.result.Last(); result != nil && result.Analysis == s.analysis().Name {
		return result
	}
	return nil
}

func (s *Screen) shownTable() *analysis.Table {
	result := s.shown()
	if result == nil {
		return nil
	}
	part := s.part
	if last := len(result.Tables) - 1; result.Tables[last].Name == analysis.GroupsTable {
		part += last // the groups side by side come first
	}
	return result.Tables[part%len(result.Tables)]
}

// show goes to an analysis. The last is followed by the first.
func (s *Screen) show(index int) {
	count := len(analysis.All())
	s.index = (index + count) % count
	s.part = 0
	s.table = table.Table{}
}

func (s *Screen) chooseAnalysis() {
	var choices []dialog.Choice
	for i, a := range analysis.All() {
		choices = append(choices, dialog.Choice{
			Group:    a.Question,
			Label:    a.Title,
			Detail:   a.Help,
			Keywords: a.Name + " " + a.Question,
			Do:       func() { s.show(i) },
		})
	}
	s.dialogs.Pick("Analysis", choices, s.analysis().Title)
}

func (s *Screen) nextScope() {
	s.scope = next(s.scope, ofProject, ofHome, ofCohort)
	s.cohort = ""
}

func (s *Screen) nextLayout() { s.layout = next(s.layout, plotAndTable, plotOnly, tableOnly) }

func (s *Screen) nextTable() {
	s.part++
	s.table = table.Table{}
}

func (s *Screen) move(by int) {
	if t := s.shownTable(); t != nil {
		s.table.Move(by, len(t.Rows))
	}
}

func (s *Screen) askCohort() {
	const example = "As in: Oppervlakte >= 100 && ProjectIdBSV != 2. Nothing means all homes."
	s.dialogs.Ask(dialog.Prompt{
		Title: "Cohort",
		Value: s.cohort,
		Hint:  example + " Names: " + strings.Join(s.dataset.Audit.MetadataNames, ", "),
		Accept: func(text string) error {
			if _, err := s.dataset.Audit.Cohort(text); err != nil {
				return err
			}
			s.scope = ofCohort
			s.cohort = text
			return nil
		},
	})
}

func (s *Screen) showFindings() {
	result := s.shown()
	if result == nil {
		return
	}
	lines := []dialog.Line{
		{Text: result.RestsOn, Role: themes.Muted},
		{Text: result.Extent(), Role: themes.Muted},
		{},
		{Text: result.Answer},
	}
	if corrections := result.CorrectionLines(); len(corrections) > 0 {
		lines = append(lines, dialog.Line{}, dialog.Line{Text: "Corrections", Role: themes.Heading})
		for _, correction := range corrections {
			lines = append(lines, dialog.Line{Text: correction})
		}
	}
	for _, note := range result.Notes {
		lines = append(lines, dialog.Line{}, dialog.Line{Text: note, Role: themes.Warning})
	}
	s.dialogs.Show(result.Caption, lines...)
}

func (s *Screen) enter() {
	t := s.shownTable()
	if t == nil || s.table.Cursor >= len(t.Links) {
		s.dialogs.Tell(themes.Muted, "this row is not of one home")
		return
	}
	link := t.Links[s.table.Cursor]
	if len(link.Homes) < 2 {
		s.follow(link, link.Household)
		return
	}

	var choices []dialog.Choice
	for _, home := range link.Homes {
		detail := fmt.Sprintf("%s %s, %s of the peak", data.Amount(home.Value), s.shown().Units, data.Percent(home.Share))
		if home.Imputed > 0 {
			detail += ", " + data.Percent(home.Imputed) + " imputed"
		}
		choices = append(choices, dialog.Choice{
			Label:  selection.HomeName(home.Household),
			Detail: detail,
			Do:     func() { s.follow(link, home.Household) },
		})
	}
	momentColumn := slices.Index(t.Names(), "time")
	s.dialogs.Pick("The homes at "+t.Text(s.table.Cursor, momentColumn), choices, "")
}

// follow plots what a row is about, for one of its homes.
func (s *Screen) follow(link analysis.Link, home int64) {
	moment := selection.Moment{Home: home, Variable: link.Variable}
	if link.At != 0 {
		moment.Start = link.At
		moment.Length = aroundMoment
	}
	s.plot(moment)
}

// PlanExport implements [exporting.Source].
func (s *Screen) PlanExport() (exporting.Plan, error) {
	result, ok := s.result.Current()
	if !ok {
		return exporting.Plan{}, exporting.ErrNotReady
	}
	request := s.result.Key().request
	shown := s.shownTable()
	flags := flagsOf(request, s.dataset.Audit.WallClock())
	flags.AddUnless("--part", shown.Name, result.Tables[0].Name)
	return exporting.Plan{
		What:      "the table, or with .svg or .png the plot",
		Name:      request.Name,
		Command:   []string{"analyse", request.Name},
		Flags:     flags,
		CheckPath: report.CheckPath,
		Write: func(ctx context.Context, path string) ([]string, error) {
			return result.Notes, report.Write(ctx, path, nil, result, shown)
		},
	}, nil
}

func flagsOf(request analysis.Request, wall data.WallClock) (flags exporting.Flags) {
	flags.Add("--where", request.Where)
	flags.Add("--variable", request.Variable)
	flags.Add("--unit", request.Unit)
	flags.Add("--season", request.Season)
	flags.Add("--day-type", request.DayType)
	flags.Add("--when", request.When)
	flags.Add("--against", request.Against)
	flags.Add("--by", request.By)
	flags.AddUnless("--threshold", fmt.Sprint(request.Threshold), "0")
	flags.AddUnless("--mean-days", strconv.Itoa(request.Days), "0")
	flags.Add("--homes", request.Sizes)
	if request.DesignTemperature != nil {
		flags.Add("--design-temperature", fmt.Sprint(*request.DesignTemperature))
	}
	flags.Add("--zone", request.Zone)
	if request.Step != 0 {
		flags.Add("--step", data.FormatDuration(request.Step))
	}
	flags.AddSwitch("--per-100m2", request.PerArea)
	flags.AddSwitch("--measured-only", request.MeasuredOnly)
	if first := request.Period.First; first != 0 {
		flags.Add("--from", boundText(wall, first, wall.Midnight(first) == first))
	}
	if last := request.Period.Last; last != 0 {
		flags.Add("--to", boundText(wall, last, wall.Midnight(last+1) == last+1))
	}
	return flags
}

// boundText writes an end of a period as an analysis reads it. The offset tells the passes of autumn's hour apart.
func boundText(wall data.WallClock, bound data.Stamp, isWholeDay bool) string {
	if isWholeDay {
		return wall.Time(bound).Format(time.DateOnly)
	}
	return wall.Time(bound).Format("2006-01-02 15:04:05.999999999Z07:00")
}
