package analyse

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
)

// pin is a result that later ones are drawn against. It stays as it was, also after a run or a correction.
type pin struct {
	result *analysis.Result
	homes  string
}

func (s *Screen) pinResult() {
	result, ok := s.result.Current()
	if !ok {
		s.dialogs.Tell(themes.Muted, "there is no result to pin yet")
		return
	}
	s.pin = &pin{result: result, homes: s.subject()}
	s.dialogs.Tell(themes.Muted, "pinned; now choose other homes, times or settings, and C removes the pin")
}

// againstPin returns the figures to draw, and a line about the pin if there is one.
func (s *Screen) againstPin(result *analysis.Result) (figures []analysis.Figure, about string) {
	if s.pin == nil {
		return result.Figures, ""
	}
	pinned := s.pin.result
	if pinned == result {
		return result.Figures, "pinned: the next result is drawn against this one"
	}
	if !analysis.CanOverlay(result.Figures, pinned.Figures) {
		return result.Figures, "pinned, and not drawn since its axes differ: " + pinned.Caption
	}

	before, now := differences(traits(s.pin.homes, pinned), traits(s.subject(), result))
	if before == "" && now == "" && datesOf(pinned) != datesOf(result) {
		before = datesOf(pinned)
		now = datesOf(result)
	}
	figures = analysis.Overlay(
		analysis.Layer{Name: cmp.Or(now, "now"), Figures: result.Figures},
		analysis.Layer{Name: strings.TrimSpace("pinned " + before), Figures: pinned.Figures},
	)
	return figures, "pinned: " + pinned.Answer
}

func datesOf(result *analysis.Result) string {
	return result.From[:len(time.DateOnly)] + " to " + result.To[:len(time.DateOnly)]
}

// traits are what two results may differ in.
func traits(homes string, result *analysis.Result) []string {
	traits := append([]string{homes}, strings.Split(result.Subject, ", ")...)
	if result.ImputedLeftOut {
		traits = append(traits, "measured only")
	}
	for _, step := range result.Steps {
		traits = append(traits, data.FormatDuration(step))
	}
	return append(traits, "run "+result.Run)
}

// differences names each of two results by the traits that the other lacks.
func differences(some, others []string) (ofSome, ofOthers string) {
	only := func(these, those []string) string {
		isShared := func(trait string) bool { return slices.Contains(those, trait) }
		return strings.Join(slices.DeleteFunc(slices.Clone(these), isShared), ", ")
	}
	return only(some, others), only(others, some)
}
