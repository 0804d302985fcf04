package tui

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// plantedYear is one home's 2023 in quarters of an hour. It takes 0.4 kW at night and 0.1 kW by day, and 2 kW more
// on Sundays from 14:00 to 15:00. Its meter stands still in August, and has no readings from 10 to 16 May.
func plantedYear(t *testing.T) store.Folders {
	const quarter = 15
	first := time.Date(2023, time.January, 1, 0, 0, 0, 0, data.Dutch())
	var minutes []int
	var readings []float64
	reading := 1000.0
	for at := first; !at.After(first.AddDate(1, 0, 0)); at = at.Add(quarter * time.Minute) {
		minutes = append(minutes, int(time.Duration(data.StampOf(at)-storetest.Start).Minutes()))
		readings = append(readings, reading)
		if at.Month() == time.May && at.Day() >= 10 && at.Day() <= 16 {
			readings[len(readings)-1] = data.Null()
		}
		power := 0.1
		switch {
		case at.Month() == time.August:
			power = 0
		case at.Hour() < 7:
			power = 0.4
		case at.Weekday() == time.Sunday && at.Hour() == 14:
			power += 2
		}
		reading = data.Round10(reading + power*quarter/60)
	}
	table := []store.NamedColumn{storetest.Minutes(minutes...), storetest.Floats(data.ImportLow.String(), readings...)}
	t.Chdir(storetest.Project(t, table).Mapped + "/..")
	folders := store.Workspace(".")
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders, Method: transform.ETD})
	storetest.Must(t, err)
	return folders
}

func (d *driver) openCarpet() *driver {
	d.press("2")
	for d.current.Name() != "Carpet" {
		d.press("tab")
	}
	return d
}

func TestGoldenCarpet(t *testing.T) {
	folders := plantedYear(t)
	for _, size := range [][2]int{{80, 24}, {160, 50}} {
		d := explore(t, folders, size[0], size[1]).openCarpet()
		checkGolden(t, storetest.TestData("frames", fmt.Sprintf("carpet_%dx%d.txt", size[0], size[1])), d.View()+"\n")
	}
}

func TestCarpetLeadsToAWeeklyRunAndBack(t *testing.T) {
	d := explore(t, plantedYear(t), 80, 24).openCarpet()
	d.press("l", "pgdown", "pgdown", "j", "j").sees("8 Jan - 14 Jan 2023 14:00-15:00", "2.1 kW on Sunday, mean 0.3857 kW")
	d.press("y").sees("Sun 8 Jan", "Mon 9 Jan", "stands out week after week").press("esc")
	d.press("enter").sees("Sun 8 Jan 2023 14:00")
	if d.current.Name() != "Series" {
		t.Errorf("enter opened %s", d.current.Name())
	}
	d.press("esc").sees("1 Jan - 31 Dec 2023", "2.1 kW on Sunday")
}

func TestCarpetCursorPassesBothClockChanges(t *testing.T) {
	d := explore(t, plantedYear(t), 80, 24).openCarpet().sees("↑23h", "↑25h")
	d.press("t", "26 Mar 03:00", "enter", "+", "+", "+").sees("Sun 26 Mar 2023 03:00-04:00")
	d.press("k").sees("02:00-03:00", "the clock skips this").press("k").sees("01:00-02:00")
	d.press("t", "29 Oct 02:00", "enter").sees("0.4 kW, the clock goes back").press("j").sees("03:00-04:00")

	x, y := d.find("12:00┤")
	d.mouse(tea.MouseButtonLeft, x+10, y).sees("12:00-13:00")
	d.press("t", "12 May", "enter").sees("100% imputed")
	d.press("D", "mapped", "enter").sees("00:00-01:00", "×××")
}

func TestCarpetHasHalfBlocksOnlyWhereColoursAreSure(t *testing.T) {
	d := explore(t, plantedYear(t), 80, 24).openCarpet()
	for _, name := range themes.Names() {
		for _, profile := range []termenv.Profile{termenv.TrueColor, termenv.ANSI256, termenv.ANSI, termenv.Ascii} {
			renderer := lipgloss.NewRenderer(io.Discard)
			renderer.SetColorProfile(profile)
			d.palette = canvas.NewPalette(must(themes.Find(name)), renderer)
			hasRamp := name != "monochrome" && (profile == termenv.TrueColor || profile == termenv.ANSI256)
			frame := d.View()
			if strings.Contains(frame, "▀") != hasRamp || strings.Contains(frame, "▓") == hasRamp {
				t.Errorf("%s in %s:\n%s", name, profile.Name(), frame)
			}
			if lipgloss.Width(frame) != 80 || !strings.Contains(frame, "╱") {
				t.Errorf("%s in %s is too wide, or has no imputed week:\n%s", name, profile.Name(), frame)
			}
		}
	}
	d.ascii = true
	if stray := regexp.MustCompile(`[^[:ascii:]]|\?\?`).FindString(d.View()); stray != "" {
		t.Errorf("--ascii shows %q:\n%s", stray, d.View())
	}
}

// BenchmarkCarpet times the next home until its carpet has its marks, and other keys until their frame.
func BenchmarkCarpet(b *testing.B) {
	d := exploreInColour(b, benchFolders(b)).openCarpet()
	b.Run("next home", func(b *testing.B) {
		var times latencies
		for b.Loop() {
			d.at.SelectHome(d.at.Homes.Rows[0].ID)
			for range len(d.at.Homes.Rows) - 1 {
				times.measure(func() { d.press("]") })
			}
		}
		times.report(b)
		b.ReportMetric(peakMegabytes(), "MB-peak")
	})
	b.Run("other keys", func(b *testing.B) {
		var times latencies
		for b.Loop() {
			for key := range strings.FieldsSeq("l l j pgdown + + > > l k - G < 0 g") {
				times.measure(func() { d.press(key) })
			}
		}
		times.report(b)
	})
}

func TestTheCommandShownRepeatsTheCarpet(t *testing.T) {
	shell := shellWithEtd(t)
	d := explore(t, plantedYear(t), 80, 24).openCarpet()
	written := d.press("t", "29 Oct", "enter", "+", "+", "+").exportAndRepeat(shell)
	if !strings.Contains(written, "2023-10-29,02:00,0.4,kW,30.0,0.0,0.0") || strings.Contains(written, "2023-01-") {
		t.Errorf("got %.300s", written)
	}
}

func TestCarpetNamesAFindingInView(t *testing.T) {
	exploreDemo(t).press(":", "home 8", "enter").openCarpet().sees("!!!!", "! stopped (proven)")
}
