package tui

import (
	"fmt"
	"io"

	"github.com/charmbracelet/lipgloss"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/carpet"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

// Carpet is [Figure] for a carpet of single days, whose cells take some lines. The axis and the legend take more.
func Carpet(out io.Writer, config Config, daily *carpet.Carpet, width, lines int) string {
	const legendLines = 2
	view := plot.Carpet{Width: max(width-plot.Gutter, 1), Height: lines}
	view.Carpet = daily.Squeeze(carpet.Fit(daily.Days, view.Width))
	view.Scale = view.Carpet.Scale()

	frame := canvas.New(width, lines+plot.CarpetAxisLines+legendLines)
	field, legend := frame.Area().SplitAtRow(lines + plot.CarpetAxisLines)
	view.Draw(field)
	view.DrawLegend(legend)
	if days := view.Days.Step / data.Day; days > 1 {
		legend.Row(1).Print(themes.Muted, fmt.Sprintf("A column is the mean of %d days, with weekly runs in full.", days))
	}
	return frame.Render(canvas.NewPalette(config.Theme, lipgloss.NewRenderer(out)), config.ASCII)
}
