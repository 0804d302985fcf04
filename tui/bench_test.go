package tui

import (
	"bufio"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// benchFolders is the workspace in $ETD_BENCH_DIR, which has been run, or else the demo.
func benchFolders(b *testing.B) store.Folders {
	if dir := os.Getenv("ETD_BENCH_DIR"); dir != "" {
		return store.Workspace(dir)
	}
	folders := store.Workspace(b.TempDir())
	storetest.Must(b, synth.Write(b.Context(), folders, synth.DefaultSize))
	_, err := transform.Run(b.Context(), transform.Options{Folders: folders})
	storetest.Must(b, err)
	return folders
}

func exploreInColour(b *testing.B, folders store.Folders) *driver {
	b.Cleanup(collectSooner(0))
	d := launch(b, folders, 160, 50)
	renderer := lipgloss.NewRenderer(os.Stdout)
	renderer.SetColorProfile(termenv.TrueColor)
	d.palette = canvas.NewPalette(d.theme, renderer)
	d.settle()
	return d
}

// latencies reports the median, the 99th percentile and the slowest of some steps.
type latencies []time.Duration

func (l *latencies) measure(step func()) {
	start := time.Now()
	step()
	*l = append(*l, time.Since(start))
}

func (l latencies) report(b *testing.B) {
	slices.Sort(l)
	for unit, share := range map[string]float64{"ms-median": 0.5, "ms-p99": 0.99, "ms-slowest": 1} {
		b.ReportMetric(l[int(share*float64(len(l)-1))].Seconds()*1000, unit)
	}
	b.ReportMetric(0, "ns/op")
}

func BenchmarkFirstFrame(b *testing.B) {
	folders := benchFolders(b)
	var times latencies
	for b.Loop() {
		times.measure(func() {
			d := launch(b, folders, 160, 50)
			for d.dataset.Audit == nil {
				d.finish(0)
			}
			d.sees("homes")
		})
	}
	times.report(b)
}

// BenchmarkEveryHousehold steps through all homes in each view of one home. It times a key until the frame with
// the next home's picture, and then lets the explorer read ahead, as it does while the user looks.
// The work is the median of both together, which is the pace of a key that is held down.
func BenchmarkEveryHousehold(b *testing.B) {
	folders := benchFolders(b)
	for tabs, view := range []string{"Home", "Carpet", "Series"} {
		b.Run(view, func(b *testing.B) {
			var times, work latencies
			for b.Loop() {
				d := exploreInColour(b, folders).press("enter").press(slices.Repeat([]string{"tab"}, tabs)...)
				d.sees("[" + view + "]")
				for range len(d.dataset.Audit.Households) - 1 {
					work.measure(func() {
						times.measure(func() { d.pressUntilLoaded("]") })
						d.settle()
					})
				}
			}
			times.report(b)
			slices.Sort(work)
			b.ReportMetric(work[len(work)/2].Seconds()*1000, "ms-work")
			b.ReportMetric(peakMegabytes(), "MB-peak")
		})
	}
}

// pressUntilLoaded finishes only as many loads as the picture needs.
func (d *driver) pressUntilLoaded(key string) {
	d.send(keyNamed(key))
	for len(d.queue) > 0 && strings.Contains(d.frame, "loading…") {
		d.finish(0)
	}
}

// BenchmarkGrid times each next page of all homes, as BenchmarkEveryHousehold does.
func BenchmarkGrid(b *testing.B) {
	folders := benchFolders(b)
	var times, first latencies
	for b.Loop() {
		d := exploreInColour(b, folders).press("enter", "shift+tab")
		first.measure(func() { d.pressUntilLoaded("u") })
		for d.settle(); d.at.HomeRow() < len(d.at.Homes.Rows)-1; d.settle() {
			times.measure(func() { d.pressUntilLoaded("pgdown") })
		}
	}
	times.report(b)
	b.ReportMetric(first[0].Seconds()*1000, "ms-first-page")
	b.ReportMetric(peakMegabytes(), "MB-peak")
}

// peakMegabytes is the process's resident memory at its highest on Linux, and elsewhere what Go has reserved.
func peakMegabytes() float64 {
	if status, err := os.Open("/proc/self/status"); err == nil {
		defer status.Close()
		for lines := bufio.NewScanner(status); lines.Scan(); {
			if words := strings.Fields(lines.Text()); words[0] == "VmHWM:" {
				kilobytes, _ := strconv.ParseFloat(words[1], 64)
				return kilobytes * 1024 / 1e6
			}
		}
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.Sys) / 1e6
}

var tour = strings.Fields(`1 j j pgdown l h S S tab j tab j k tab s esc / esc : h 1 esc ? esc i esc g enter
	l j j n + + > f f c ] C 0 tab l j + > 0 tab tab u l j pgdown + > 0 g u enter k k enter
	l + + + L n p o K a y esc p o 0 v esc u + n - 0 u
	3 j pgdown l l h h G i j i 4 j tab j tab u j u 5 j k 6 j pgdown + l n - u j u 0
	7 j n n + n tab j f f f a esc i esc e esc N N N`)

// BenchmarkKeys times each key of a tour of all screens, until the frame that answers it.
func BenchmarkKeys(b *testing.B) {
	d := exploreInColour(b, benchFolders(b))
	var times latencies
	for b.Loop() {
		for _, key := range tour {
			times.measure(func() { d.send(keyNamed(key)) })
			d.settle()
		}
	}
	times.report(b)
}

// BenchmarkKeysDuringARun counts from the moment that a key is due, so waiting for a core is included.
func BenchmarkKeysDuringARun(b *testing.B) {
	d := exploreInColour(b, benchFolders(b))
	folders := store.Folders{Mapped: d.dataset.Audit.Folders.Mapped, Aggregate: b.TempDir()}
	options := transform.Options{Folders: folders, Force: true}
	var times latencies
	for b.Loop() {
		done := make(chan error)
		go func() {
			_, err := transform.Run(b.Context(), options)
			done <- err
		}()
		ended := false
		for i := 0; !ended; i++ {
			due := time.Now().Add(20 * time.Millisecond)
			select {
			case err := <-done:
				storetest.Must(b, err)
				ended = true
			case <-time.After(time.Until(due)):
				d.send(keyNamed(tour[i%len(tour)]))
				times = append(times, time.Since(due))
				d.settle()
			}
		}
	}
	times.report(b)
}

// BenchmarkAnalyses times each analysis of a project, from its key to its answer.
func BenchmarkAnalyses(b *testing.B) {
	d := exploreInColour(b, benchFolders(b)).press("7")
	var times latencies
	for b.Loop() {
		for range analysis.All() {
			times.measure(func() { d.press("n") })
		}
	}
	times.report(b)
}
