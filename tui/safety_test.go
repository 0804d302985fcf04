package tui

import (
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/data"
)

func TestCtrlZSuspendsAlsoInAPopup(t *testing.T) {
	d := explore(t, enterCase(t, "reference", false), 80, 24)
	for _, before := range []string{"j", "/"} {
		_, command := d.press(before).Update(keyNamed("ctrl+z"))
		if _, suspends := command().(tea.SuspendMsg); !suspends {
			t.Errorf("after %s, ctrl+z does not suspend", before)
		}
	}
	d.sees("Filter")
}

func TestJumpFindsASuppliersID(t *testing.T) {
	d := explore(t, enterCase(t, "reference", false), 80, 24)
	for _, h := range d.dataset.Audit.Households {
		id := h.Metadata[data.SupplierHouseholdID]
		d.press(":").seesNo(id).press(id, "enter")
		if d.at.HomeID() != h.ID {
			t.Errorf("%s led to household %d, want %d", id, d.at.HomeID(), h.ID)
		}
	}
}

func TestAFilterWithASlipIsRefused(t *testing.T) {
	d := explore(t, enterCase(t, "reference", true), 160, 50)
	d.press("/", "imputed != lots", "enter").sees("cannot be compared")
	d.press("ctrl+u", "not house > project", "enter").sees("1 of 8")
}
