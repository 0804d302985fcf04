package manifest

import (
	"cmp"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// migrate brings a manifest of an earlier format up to date, in memory.
func (m *Manifest) migrate() {
	if m.Format < 2 {
		m.addChoices()
		m.addMethodAndBins()
	}
	if m.Format < 3 {
		// This is a digest of sizes and times. It serves to tell outputs apart until [Manifest.Adopt] replaces it.
		m.Inputs = m.Outputs[data.Default].Inputs
	}
}

// addChoices takes the settings of the last run as chosen, since format 1 did not tell a flag from the pipeline file.
func (m *Manifest) addChoices() {
	last := m.Outputs[data.Default]
	imputed := m.Outputs[data.Imputed]
	if imputed.Run >= last.Run {
		last = imputed
	}
	chosen := settings.Settings{Review: m.Review, Limits: last.Limits, Meters: last.Meters, Method: imputed.Method}
	text := chosen.Text()
	m.Review = text[settings.Review]
	m.Choices = map[string]Choice{}
	for name, value := range text {
		m.Choices[name] = Choice{Value: value}
	}
}

// addMethodAndBins spells out the defaults of format 1, which it left out.
func (m *Manifest) addMethodAndBins() {
	for table, output := range m.Outputs {
		output.Method = cmp.Or(output.Method, fill.ETD)
		if stage.Of(table) >= stage.Resample {
			output.Bins = data.FloorBins
		}
		m.Outputs[table] = output
	}
}
