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
	"golang.org/x/term"

	"github.com/etd-explorer/etd/transform"
)

const (
	redrawEvery = 50 * time.Millisecond
	// In a pipe, a long run shows that it is alive this often.
	lineEvery = 5 * time.Second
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
	if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		d.width, _, _ = term.GetSize(int(file.Fd()))
	}
	return d
}

func (d *progressDisplay) update(p transform.Progress) {
	previous := d.last
	d.last = p
	if d.width > 0 {
		if time.Since(d.drawn) >= redrawEvery {
			d.draw(d.status())
		}
		return
	}
	for stage, s := range p.Stages {
		if s.Total > 0 && s.Done == s.Total && s != previous.Stages[stage] {
			fmt.Fprintf(d.out, "%v: %d/%d\n", transform.Stage(stage), s.Done, s.Total)
		}
	}
	if time.Since(d.drawn) >= lineEvery {
		fmt.Fprintln(d.out, d.status())
		d.drawn = time.Now()
	}
}

func (d *progressDisplay) status() string {
	text := fmt.Sprintf("%.0f%%, %s", 100*d.last.Fraction, d.last.Activity)
	if left, ok := d.last.TimeLeft(time.Since(d.start)); ok {
		text += fmt.Sprintf(", about %v left", left.Round(time.Second))
	}
	return text
}

func (d *progressDisplay) draw(status string) {
	var lines []string
	barWidth := min(max(d.width-24, 0), 40)
	for stage, s := range d.last.Stages {
		if s.Selected {
			full := barWidth * s.Done / max(s.Total, 1)
			lines = append(lines, fmt.Sprintf("%-10v %s%s %d/%d", transform.Stage(stage), strings.Repeat("█", full), strings.Repeat("·", barWidth-full), s.Done, s.Total))
		}
	}
	d.replace(append(lines, status))
	d.drawn = time.Now()
}

func (d *progressDisplay) replace(lines []string) {
	var frame strings.Builder
	if d.linesOnScreen > 0 {
		frame.WriteString("\r" + ansi.CursorUp(d.linesOnScreen))
	}
	for _, line := range lines {
		frame.WriteString(ansi.Truncate(line, d.width-1, "") + ansi.EraseLineRight + "\n")
	}
	fmt.Fprint(d.out, frame.String()+ansi.EraseScreenBelow)
	d.linesOnScreen = len(lines)
}

// finish leaves full bars after a success, and none after a failure.
func (d *progressDisplay) finish(succeeded bool) {
	switch {
	case d.width > 0 && succeeded:
		d.draw("")
	case d.linesOnScreen > 0:
		d.replace(nil)
	}
}
