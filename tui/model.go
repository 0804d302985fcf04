package tui

import (
	"context"
	"errors"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/decision"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/importing"
	"github.com/etd-explorer/etd/tui/internal/job"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/pins"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/screen/analyse"
	"github.com/etd-explorer/etd/tui/internal/screen/browse"
	"github.com/etd-explorer/etd/tui/internal/screen/carpet"
	"github.com/etd-explorer/etd/tui/internal/screen/coverage"
	"github.com/etd-explorer/etd/tui/internal/screen/featuretable"
	"github.com/etd-explorer/etd/tui/internal/screen/grid"
	"github.com/etd-explorer/etd/tui/internal/screen/history"
	"github.com/etd-explorer/etd/tui/internal/screen/home"
	"github.com/etd-explorer/etd/tui/internal/screen/imputation"
	"github.com/etd-explorer/etd/tui/internal/screen/inbox"
	"github.com/etd-explorer/etd/tui/internal/screen/series"
	"github.com/etd-explorer/etd/tui/internal/screen/stages"
	"github.com/etd-explorer/etd/tui/internal/screen/welcome"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/timeline"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// model is Bubble Tea's model. Nothing outside this package sees it.
type model struct {
	router

	// What the screens are made from. Each gets only those that it uses.
	loop      *load.Loop
	dialogs   *dialog.Host
	workspace *pipeline.Workspace
	dataset   *opened.Dataset
	at        *selection.Selection
	window    *timeline.Window
	loader    *viewed.Loader
	pins      *pins.Pins
	jobs      *job.Runner
	decisions *decision.Log
	exporter  *exporting.Exporter

	// The screens, and the actions, that the root itself has a use for.
	browse     *browse.Screen
	plot       *series.Plot
	rows       *series.Rows
	pipeline   *stages.Screen
	history    *history.Panel
	features   *featuretable.Panel
	welcome    *welcome.Screen
	importer   *importing.Importer
	weather    *importing.Weather
	rates      *analyse.Rates
	withdrawer *history.Withdrawer

	size     screen.Size
	theme    themes.Theme
	ascii    bool
	renderer *lipgloss.Renderer
	palette  *canvas.Palette
	drawn    *canvas.Canvas // the last frame, which knows what the mouse is on; nil once that may be out of date
	held     canvas.Hotspot // the one that the button went down on
	commands []tea.Cmd      // for Bubble Tea itself, started when Update returns
}

func newModel(ctx context.Context, config Config, renderer *lipgloss.Renderer) *model {
	m := &model{ascii: config.ASCII, renderer: renderer}
	m.setTheme(config.Theme)
	m.loop = load.NewLoop(ctx, func(err error) { m.dataset.ReloadIfReplaced(err) })
	m.dialogs = dialog.NewHost(m.handleKey)
	given := pipeline.Workspace{File: config.Pipeline, Given: config.Options}
	resolved, _ := given.Resolve() // opening the dataset reports the error
	m.workspace = &resolved
	m.dataset = opened.New(m.workspace, m.loop, m.homesChanged)
	m.at = selection.New(m.dataset, m.dialogs)
	m.window = &timeline.Window{}
	m.loader = viewed.NewLoader(m.dataset, m.at, m.loop, m.dialogs)
	m.pins = pins.New(m.workspace, m.dataset, m.at, m.loop, m.dialogs)
	m.jobs = job.NewRunner(m.dataset, m.loop, m.dialogs)
	m.decisions = decision.NewLog(m.dataset, m.at, m.loop, m.dialogs)
	m.exporter = exporting.New(m.workspace, m.loop, m.dialogs)
	m.addScreens()
	return m
}

// addScreens makes the screens. A new one needs a package under internal/screen, and a line at the end here.
func (m *model) addScreens() {
	showPipeline := func() { m.Open(m.pipeline) }
	runner := stages.NewRunner(m.workspace, m.dataset, m.jobs, m.dialogs, showPipeline)
	builder := featuretable.NewBuilder(m.workspace, m.jobs, m.exporter, m.dialogs, m.periodOfHome)
	m.importer = importing.New(m.workspace, m.jobs, m.dialogs, showPipeline)
	m.weather = importing.NewWeather(m.workspace, m.dataset, m.jobs, m.loop, m.dialogs)
	m.rates = analyse.NewRates(m.workspace, m.dataset, m.dialogs)

	m.plot, m.rows = series.New(m.dataset, m.at, m.window, m.pins, m.loader, m.decisions, m.loop, m.dialogs, m.Open)
	glance := home.New(m.dataset, m.at, m.window, m.pins, m.loader, m.loop, m.dialogs, m.plot.Show)
	showHome := func() { m.Open(glance) }
	tiles := grid.New(m.dataset, m.at, m.window, m.pins, m.loader, m.loop, m.dialogs, showHome)
	m.browse = browse.New(m.dataset, m.at, m.decisions, m.dialogs, showHome, m.plot.Show)
	m.browse.PinKeys = m.pins.ListKeys()
	m.withdrawer = history.NewWithdrawer(m.workspace, m.at, m.jobs, m.loop, m.dialogs, showPipeline)
	m.history = history.New(m.workspace, m.dataset, m.loop, m.dialogs, showPipeline, m.withdrawer.UndoKey())
	m.features = featuretable.NewPanel(builder, m.window, m.loop, &m.router)

	importKey := m.importer.Key().Hinted("I import")
	featuresKey := m.features.Key().Hinted("F features")
	shortcuts := []screen.Binding{m.historyKey().Hinted("H runs"), importKey, featuresKey}
	m.pipeline = stages.New(runner, m.decisions, m.loop, m.plot.ShowMoment, shortcuts)
	m.welcome = welcome.New(m.workspace, m.dataset, m.jobs, m.loop, m.dialogs, runner.RunAll)
	m.welcome.Import = importKey
	m.welcome.Features = featuresKey

	m.addTab(m.browse)
	m.addViews("Plots", glance, carpet.New(m.dataset, m.at, m.window, m.loader, m.dialogs, m.plot), m.plot, tiles)
	m.addTab(m.rows)
	m.addTab(imputation.New(m.dataset, m.at, m.loop, m.plot, m.Open))
	m.addTab(m.pipeline, m.history, m.features)
	m.addTab(coverage.New(m.dataset, m.at, m.window, m.loop, m.dialogs, m.plot.Show))
	m.addTab(analyse.New(m.dataset, m.at, m.loop, m.dialogs, m.plot.ShowMoment, m.weather.AskToDownload, m.rates.Ask))
	m.addTab(inbox.New(m.dataset, m.at, m.decisions, m.loop, m.dialogs, m.plot.ShowMoment))
}

// hasDataset is false again once the data is gone, as when its only import is taken back.
func (m *model) hasDataset() bool {
	return m.dataset.Audit != nil && !errors.Is(m.dataset.Err(), query.ErrNoData)
}

// visible is the welcome screen until there is a dataset, or a feature table.
func (m *model) visible() screen.Screen {
	if !m.hasDataset() && m.current != m.features {
		return m.welcome
	}
	return m.current
}

// homesChanged sorts the lists again. A screen that shows one home keeps it, also if it is no longer the worst.
func (m *model) homesChanged() {
	showsHome := m.current != m.browse && m.current != m.pipeline
	if showsHome && m.dataset.Home(m.at.HomeID()) != nil {
		m.at.Keep()
	}
	m.at.Refresh()
}

// periodOfHome is the time that the selected home spans, or empty if that is not known.
func (m *model) periodOfHome() data.Grid {
	selected := m.dataset.Home(m.at.HomeID())
	if selected == nil || selected.Quality == nil {
		return data.Grid{}
	}
	return selected.Quality.Grid
}

// Init implements [tea.Model].
func (m *model) Init() tea.Cmd { return m.request() }

// Update implements [tea.Model].
func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.size = screen.Size{Width: message.Width, Height: message.Height}
		m.window.Columns = message.Width
	case tea.KeyMsg:
		m.release(true)
		m.dialogs.ClearNotice()
		m.handleKeys(message)
	case tea.MouseMsg:
		m.handleMouse(message)
	case tea.ResumeMsg:
		m.commands = append(m.commands, tea.EnableMouseCellMotion) // Bubble Tea restores the rest of the terminal
	case load.Change:
		if message != nil {
			message()
		}
	}
	return m, m.request()
}

// request returns the work that the last message has started, and the loads that it has made necessary.
func (m *model) request() tea.Cmd {
	m.dataset.Request()
	m.visible().Request(m.size)
	if !m.jobs.IsRunning() { // a run makes the assessment needless
		m.dataset.AssessMore(m.at.Home)
	}

	commands := m.commands
	m.commands = nil
	for _, work := range m.loop.Take() {
		commands = append(commands, func() tea.Msg { return work() })
	}
	return tea.Batch(commands...)
}
