package analyse

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// designOptions are those of the design peak.
func (s *Screen) designOptions() []screen.Binding {
	temperature := *cmp.Or(s.choices.DesignTemperature, new(analysis.DefaultDesignTemperature))
	return []screen.Binding{
		screen.Option("homes in a group", cmp.Or(s.choices.Sizes, analysis.DefaultSizes), s.askSizes),
		screen.Option("design temperature", fmt.Sprint(temperature, " °C"), s.askDesignTemperature),
	}
}

func (s *Screen) askSizes() {
	s.ask("Homes in a group", "One size or several, as in 10,50,250.", func(request *analysis.Request, text string) error {
		request.Sizes = text
		return nil
	})
}

func (s *Screen) askDesignTemperature() {
	const hint = "The mean of the coldest day in °C, as in -10."
	s.ask("Design temperature", hint, func(request *analysis.Request, text string) error {
		temperature, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return fmt.Errorf("%q is no number", text)
		}
		request.DesignTemperature = &temperature
		return nil
	})
}
