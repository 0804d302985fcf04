package dialog

import (
	"fmt"
	"math"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/table"
)

// Review is a list of guesses, which the user may change one by one and then accepts together.
type Review struct {
	Title string
	// ItemHeading and GuessHeading stand over the list. Verb says what accepting does.
	ItemHeading, GuessHeading, Verb string
	Items                           []Item
	// Accept may return an error, and the review then stays open and shows it.
	Accept func() error
}

// Item is what one guess is about.
type Item struct {
	Title string
	// State is asked each time, since a change to one item may change others.
	State func() State
	// Plot may be nil.
	Plot *Plot
	// Change opens a list or a prompt, after which the review comes back.
	Change func()
}

// State is the guess for an item.
type State struct {
	Guess, Remark string
	// IsOpen says that the remark is a question.
	IsOpen, IsLeftOut bool
}

func (s State) role() themes.Role {
	if s.IsOpen {
		return themes.Warning
	}
	if s.IsLeftOut {
		return themes.Muted
	}
	return themes.Good
}

// Plot has a bar for each value. Null has none.
type Plot struct {
	Values  []float64
	Caption string
}

// Review opens one, with the cursor on its first question.
func (h *Host) Review(r Review) {
	open := &openReview{Review: r}
	open.goToQuestion()
	h.open = open
}

type openReview struct {
	Review
	table table.Table
	err   error
}

func (r *openReview) goToQuestion() {
	if at := slices.IndexFunc(r.Items, func(item Item) bool { return item.State().IsOpen }); at >= 0 {
		r.table.Cursor = at
	}
}

func (r *openReview) handleKey(h *Host, key tea.KeyMsg) {
	r.err = nil
	switch key.String() {
	case "j", "down":
		r.table.Move(1, len(r.Items))
	case "k", "up":
		r.table.Move(-1, len(r.Items))
	case "pgdown":
		r.table.Move(r.table.Page(), len(r.Items))
	case "pgup":
		r.table.Move(-r.table.Page(), len(r.Items))
	case "enter":
		r.change(h)
	case "y":
		r.err = r.Accept()
		if r.err == nil {
			h.close()
		}
		r.goToQuestion()
	}
}

func (r *openReview) change(h *Host) {
	h.under = r
	r.Items[r.table.Cursor].Change()
}

const (
	// detailLines are for the chosen item's plot, with its caption, and its remark.
	detailLines = 6
	plotWidth   = 30
)

func (r *openReview) draw(h *Host, area canvas.Area) []string {
	const headingAndGap = 2
	box := centred(area, min(len(r.Items), mostChoicesInView)+headingAndGap+detailLines)
	inside := box.Box(r.Title, true)
	box.Caption(themes.Muted, fmt.Sprintf("%d of %d", r.table.Cursor+1, len(r.Items)))
	list, detail := inside.SplitAtRow(max(inside.H-detailLines-1, 0))
	r.table.Draw(list, r.columns(list.W), len(r.Items), true)
	r.table.OnMouse(list, len(r.Items), func(row int) { r.table.Cursor = row }, func() { r.change(h) })
	rule, detail := detail.SplitAtRow(1)
	rule.Fill(themes.Muted, '─')
	r.drawDetail(detail.Pad())
	return []string{"↑/↓ move", "enter change", "y " + r.Verb, "esc cancel"}
}

func (r *openReview) columns(width int) []table.Column {
	const barsWidth = 12
	longest := len(r.ItemHeading)
	for _, item := range r.Items {
		longest = max(longest, canvas.Width(item.Title))
	}
	columns := []table.Column{
		{
			Title: r.ItemHeading,
			Width: min(longest+1, width*3/8),
			Text:  table.Plain(themes.Text, func(row int) string { return r.Items[row].Title }),
		},
	}
	if slices.ContainsFunc(r.Items, func(item Item) bool { return item.Plot != nil }) {
		bars := func(row int, cell canvas.Area) { r.Items[row].Plot.draw(cell) }
		columns = append(columns, table.Column{Width: barsWidth, Draw: bars})
	}
	guess := func(row int) (string, themes.Role) {
		state := r.Items[row].State()
		return state.Guess, state.role()
	}
	return append(columns, table.Column{Title: r.GuessHeading, Width: table.Room(columns, width), Text: guess})
}

func (r *openReview) drawDetail(area canvas.Area) {
	item := r.Items[r.table.Cursor]
	if item.Plot != nil {
		left, right := area.SplitAtColumn(plotWidth + 2)
		bars, caption := left.SplitAtRow(max(left.H-1, 0))
		item.Plot.draw(bars.Sub(0, 0, len(item.Plot.Values), bars.H))
		caption.Print(themes.Muted, item.Plot.Caption)
		area = right
	}
	if r.err != nil {
		area.Paragraph(themes.Error, r.err.Error())
		return
	}
	state := item.State()
	area.Paragraph(themes.Text, item.Title).Paragraph(state.role(), state.Remark)
}

// draw scales the bars to an area. They stand on 0, or on the lowest value if that is below it.
func (p *Plot) draw(area canvas.Area) {
	if p == nil {
		return
	}
	parts := []rune("▁▂▃█")
	if area.H == 1 {
		parts = parts[:len(parts)-1] // a full line would touch the next row's
	}
	low, high := data.Extremes(p.Values)
	low = min(low, 0)
	for x := range area.W {
		from := x * len(p.Values) / area.W
		sum, count := data.Sum(p.Values[from:max((x+1)*len(p.Values)/area.W, from+1)])
		if count == 0 || high <= low {
			continue
		}
		height := int(math.Round((sum/float64(count) - low) / (high - low) * float64(area.H*len(parts))))
		for y := area.H - 1; height > 0; y-- {
			area.Set(x, y, themes.Key, parts[min(height, len(parts))-1])
			height -= len(parts)
		}
	}
}
