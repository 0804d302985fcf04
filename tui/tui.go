// Package tui is the terminal explorer.
//
// The model is a pointer that key bindings change in place. After every
// message the visible screen says what data it needs; loads run as commands,
// and one that a later key made stale is cancelled. Drawing does no I/O.
package tui

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/noprobe"
	"github.com/etd-explorer/etd/tui/plot"
)

func init() { noprobe.Restore() }

// Config is what the explorer opens, and how it looks.
type Config struct {
	// Options are what the user has given. They lie over the pipeline file, as flags do.
	Options transform.Options
	// Pipeline is the workspace's file. Nil stands for the one beside the mapped folder.
	Pipeline *pipeline.File
	Theme    themes.Theme
	ASCII    bool
}

// Run shows the explorer until the user quits or the context ends.
func Run(ctx context.Context, config Config) error {
	ctx, cancel := context.WithCancel(ctx)
	m := newModel(ctx, config, lipgloss.DefaultRenderer())
	// Signals are the caller's, through the context. Bubble Tea's own handler
	// deadlocks if the same signal has already ended the context.
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithAltScreen(), tea.WithMouseCellMotion()).Run()
	cancel()
	m.pipeline.waitForCleanUp()
	m.exporting.Lock() // a cancelled export first removes its partial file
	defer m.exporting.Unlock()
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// screen is one of the numbered views.
type screen interface {
	name() string
	bindings() []binding
	// request starts the loads that the screen needs for the current selection.
	request(m *model)
	draw(m *model, area canvas.Area)
}

type model struct {
	ctx      context.Context
	config   Config
	options  transform.Options // as the config last resolved
	renderer *lipgloss.Renderer
	palette  *canvas.Palette
	now      func() time.Time

	width, height int
	screen        screen
	trail         []screen // where esc goes back to
	popup         popup
	notice        notice
	hotspots      []hotspot
	commands      []tea.Cmd // started when Update returns

	// generation rises when the files may have changed.
	generation int
	opened     loader[int, *audit.Audit]
	audit      *audit.Audit // the last one that opened
	triage     triage
	at         selection
	window     plot.Window
	shown      shown
	undo       []store.Decision
	effect     effect
	lastImport string
	exporting  sync.RWMutex // held for reading by each export

	welcome    welcomeScreen
	browse     browseScreen
	series     seriesScreen
	rows       rowsScreen
	imputation imputationScreen
	backtest   backtestPanel
	pipeline   pipelineScreen
	runs       runsPanel
	features   featuresPanel
	coverage   coverageScreen
	analyse    analyseScreen
}

// change is how a command hands its result to the model.
type change func(*model)

func newModel(ctx context.Context, config Config, renderer *lipgloss.Renderer) *model {
	m := &model{ctx: ctx, config: config, renderer: renderer, palette: canvas.NewPalette(config.Theme, renderer), now: time.Now}
	m.options, _ = config.resolve() // opening the dataset reports the error
	m.screen = &m.browse
	m.browse = newBrowseScreen()
	m.at = newSelection()
	return m
}

func (m *model) screens() []screen {
	return []screen{&m.browse, &m.series, &m.rows, &m.imputation, &m.pipeline, &m.coverage, &m.analyse}
}

// tab is the numbered screen that is open, or whose panel is.
func (m *model) tab() screen {
	switch m.screen {
	case &m.backtest:
		return &m.imputation
	case &m.runs, &m.features:
		return &m.pipeline
	}
	return m.screen
}

// visible is the welcome screen until there is a dataset, or a feature table.
func (m *model) visible() screen {
	if m.audit == nil && m.screen != &m.features {
		return &m.welcome
	}
	return m.screen
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd { return m.requestAll() }

// Update implements tea.Model.
func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width = message.Width
		m.height = message.Height
	case tea.KeyMsg:
		m.notice = notice{}
		m.handleKeys(message)
	case tea.MouseMsg:
		m.handleMouse(message)
	case tea.ResumeMsg:
		m.commands = append(m.commands, tea.EnableMouseCellMotion) // Bubble Tea restores the rest of the terminal
	case change:
		message(m)
	}
	return m, m.requestAll()
}

func (m *model) requestAll() tea.Cmd {
	config := m.config
	m.opened.need(m, m.generation, func(context.Context) (*audit.Audit, error) {
		options, err := config.resolve()
		if err != nil {
			return nil, err
		}
		a, err := audit.Open(options)
		if err == nil && a.Index != nil {
			err = errors.Join(options.Folders.RecordDecisions(), options.Folders.RecordNumbers(options.Review))
		}
		return a, err
	})
	if a, ok := m.opened.current(); ok && a != m.audit {
		m.audit = a
		m.options = a.Options
		m.triage.reset(a)
		m.browse.refresh(m)
		m.background(func() change {
			// Reading the widest footers now makes the first plot as quick as the others. It reports any error.
			_, _ = a.Holds(data.Calculated, 0)
			_, _ = a.Holds(data.Imputed, 0)
			return func(*model) {}
		})
	}
	m.visible().request(m)
	if m.audit != nil {
		m.triage.assessMore(m)
	}
	commands := m.commands
	m.commands = nil
	return tea.Batch(commands...)
}

// background runs work off the main loop, and then applies the change that it returns.
func (m *model) background(work func() change) {
	m.commands = append(m.commands, func() tea.Msg { return work() })
}

func (m *model) reload() { m.generation++ }

// loadFailed reopens the dataset if another process has replaced its files.
func (m *model) loadFailed(err error) {
	if _, settled := m.opened.current(); settled && errors.Is(err, store.ErrChanged) {
		m.reload()
	}
}

// hasNoData reports that the folder is readable, but holds no dataset.
func (m *model) hasNoData() bool { return errors.Is(m.opened.err, query.ErrNoData) }

// open goes to a screen from which esc comes back.
func (m *model) open(s screen) {
	if s != m.screen {
		m.trail = append(slices.DeleteFunc(m.trail, func(old screen) bool { return old == m.screen || old == s }), m.screen)
		m.screen = s
	}
}

func (m *model) back() {
	m.screen = &m.browse
	if n := len(m.trail); n > 0 {
		m.screen = m.trail[n-1]
		m.trail = m.trail[:n-1]
	}
}

func (m *model) quit() {
	leave := func(m *model) { m.commands = append(m.commands, tea.Quit) }
	if m.pipeline.running() {
		m.popup = &question{text: "The " + m.pipeline.task.noun + " is in progress. Cancel it and quit? Earlier files stay as they are.", yes: leave, quits: true}
		return
	}
	leave(m)
}

func (m *model) suspend() { m.commands = append(m.commands, tea.Suspend) }

func (m *model) nextTheme() {
	all := themes.BuiltIn()
	at := slices.IndexFunc(all, func(t themes.Theme) bool { return t.Name == m.config.Theme.Name })
	m.config.Theme = all[(at+1)%len(all)]
	m.palette = canvas.NewPalette(m.config.Theme, m.renderer)
	m.tell(themes.Text, "theme: %s", m.config.Theme.Name)
}
