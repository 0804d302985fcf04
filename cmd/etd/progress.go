package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
)

const (
	redrawEvery = 50 * time.Millisecond
	// In a pipe, a long run shows that it is alive this often.
	lineEvery = 5 * time.Second

	widestBar = 40
	// besideBar is the room for a stage's name and its count of homes.
	besideBar = 24
)

// progressDisplay draws a bar per stage on a terminal, and writes plain lines anywhere else.
type progressDisplay struct {
	out           io.Writer
	width         int // of the terminal, or 0
	start, drawn  time.Time
	last          transform.Progress
	linesOnScreen int
}

func newProgressDisplay(out io.Writer) *progressDisplay {
	// If the reader of the progress goes away, as in a hang-up, the work still has to leave its record.
	if out == io.Writer(os.Stderr) {
		signal.Ignore(syscall.SIGPIPE)
	}
	d := &progressDisplay{out: out, start: time.Now(), drawn: time.Now()}
	if os.Getenv("TERM") != "dumb" {
		d.width = terminalWidth(out)
	}
	return d
}

func (d *progressDisplay) update(progress transform.Progress) {
	previous := d.last
	d.last = progress
	switch {
	case d.width == 0:
		d.log(previous)
	case time.Since(d.drawn) >= redrawEvery:
		d.draw(d.status())
	}
}

// log writes a line for each stage that has just ended.
func (d *progressDisplay) log(previous transform.Progress) {
	for stage, s := range d.last.Stages {
		if s.Total > 0 && s.Done == s.Total && s != previous.Stages[stage] {
			fmt.Fprintf(d.out, "%v: %d/%d\n", transform.Stage(stage), s.Done, s.Total)
		}
	}
	if time.Since(d.drawn) >= lineEvery {
		printLines(d.out, "", d.status())
		d.drawn = time.Now()
	}
}

func (d *progressDisplay) status() string {
	text := fmt.Sprintf("%.0f%%, %s", 100*d.last.Fraction, d.last.Activity)
	if left, known := d.last.TimeLeft(time.Since(d.start)); known {
		text += fmt.Sprintf(", about %v left", left.Round(time.Second))
	}
	return text
}

func (d *progressDisplay) draw(status string) {
	var lines []string
	barWidth := min(max(d.width-besideBar, 0), widestBar)
	for stage, s := range d.last.Stages {
		if !s.Selected {
			continue
		}
		full := barWidth * s.Done / max(s.Total, 1)
		bar := strings.Repeat("█", full) + strings.Repeat("·", barWidth-full)
		lines = append(lines, fmt.Sprintf("%-10v %s %d/%d", transform.Stage(stage), bar, s.Done, s.Total))
	}
	d.replace(append(lines, data.Printable(status)))
	d.drawn = time.Now()
}

func (d *progressDisplay) replace(lines []string) {
	var text strings.Builder
	if d.linesOnScreen > 0 {
		text.WriteString("\r" + ansi.CursorUp(d.linesOnScreen))
	}
	for _, line := range lines {
		text.WriteString(ansi.Truncate(line, d.width-1, "") + ansi.EraseLineRight + "\n")
	}
	fmt.Fprint(d.out, text.String()+ansi.EraseScreenBelow)
	d.linesOnScreen = len(lines)
}

// keep ends with the bars on the screen, as they are at last.
func (d *progressDisplay) keep() {
	if d.width > 0 {
		d.draw("")
	}
}

// clear ends with nothing on the screen.
func (d *progressDisplay) clear() {
	if d.linesOnScreen > 0 {
		d.replace(nil)
	}
}
