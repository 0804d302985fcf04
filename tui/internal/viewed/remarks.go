package viewed

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

// Findings returns the open and the repaired ones that touch the series on screen, the largest first.
func (l *Loader) Findings() (findings []*transform.Finding) {
	loaded := l.Shown()
	home := l.dataset.Home(loaded.View.ID)
	if home == nil || loaded.View.OfProject {
		return nil
	}
	meters := audit.OwnMeters(loaded.Variable.Name)
	for _, f := range home.Findings {
		if f.State != transform.Mended && (len(meters) == 0 || slices.ContainsFunc(meters, f.IsAbout)) {
			findings = append(findings, f)
		}
	}
	return findings
}

// Describe names a finding, and how it stands.
func Describe(f *transform.Finding) string { return f.Title() + " (" + f.Standing() + ")" }

// LacksMeter says so if the series on screen is of a meter that is not there, and is empty otherwise.
func (l *Loader) LacksMeter() string {
	if provenance := l.Provenance(); provenance == nil || len(provenance.Homes) > 0 {
		return ""
	}
	loaded := l.Shown()
	return fmt.Sprintf("%s has no meter for %s. v chooses another variable.", loaded.Subject, loaded.Variable.Label)
}
