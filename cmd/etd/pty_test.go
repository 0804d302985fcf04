//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/etd-explorer/etd/data/store/storetest"
)

// terminal is a real pseudo-terminal that, like some, never answers a question.
type terminal struct {
	*testing.T
	file    *os.File
	command *exec.Cmd
	output  string
	seen    int
}

func startInTerminal(t *testing.T, env []string, args ...string) *terminal {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // only so that a hang fails
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, os.Args[0], args...)
	command.Env = append([]string{asCommand + "=1", "TERM=xterm-256color", "HOME=" + t.TempDir()}, env...)
	file, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 80})
	storetest.Must(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return &terminal{T: t, file: file, command: command}
}

func (t *terminal) read() bool {
	buffer := make([]byte, 1<<16)
	n, err := t.file.Read(buffer)
	t.output += string(buffer[:n])
	return err == nil
}

// after types some keys and waits for a text.
func (t *terminal) after(keys, text string) {
	t.Helper()
	_, err := t.file.WriteString(keys)
	storetest.Must(t.T, err)
	for !strings.Contains(t.output[t.seen:], text) {
		if !t.read() {
			t.Fatalf("the program ended before %q:\n%s", text, t.output)
		}
	}
	t.seen += strings.Index(t.output[t.seen:], text)
}

func (t *terminal) wantCleanExit() {
	t.Helper()
	for t.read() {
	}
	if err := t.command.Wait(); err != nil {
		t.Errorf("%v:\n%s", err, t.output)
	}
	if strings.Contains(t.output, "\x1b]11;?") {
		t.Error("the terminal was asked for its background colour")
	}
	for on, off := range map[string]string{"?1049h": "?1049l", "?25l": "?25h", "?1002h": "?1002l"} {
		if strings.LastIndex(t.output, on) > strings.LastIndex(t.output, off) {
			t.Errorf("terminal mode %s was left on", on)
		}
	}
}

func TestExplorerInARealTerminal(t *testing.T) {
	dir := filepath.Dir(storetest.CopyCase(t, "corrections").Mapped)
	s := startInTerminal(t, nil, dir)
	s.after("", "preview: r runs")
	s.after("r", "the run is done")
	s.after("1\r", "Balance of")
	s.after("\r", "mean per")
	storetest.Must(t, pty.Setsize(s.file, &pty.Winsize{Rows: 10, Cols: 40}))
	s.after("", "Please enlarge")
	s.after("q", "?1049l")
	s.wantCleanExit()
	if !strings.Contains(s.output, "38;5;") {
		t.Error("no colours on a colour terminal")
	}
}

func TestSignalRestoresTheTerminalAndNoColorHolds(t *testing.T) {
	s := startInTerminal(t, []string{"NO_COLOR=1"}, "explore", storetest.TestData("reference", "expected"))
	s.after("", "outputs only")
	raw, err := term.GetState(int(s.file.Fd()))
	storetest.Must(t, err)
	storetest.Must(t, s.command.Process.Signal(syscall.SIGTERM))
	s.wantCleanExit()
	if now, err := term.GetState(int(s.file.Fd())); err == nil && *now == *raw {
		t.Error("the terminal is still in raw mode")
	}
	if strings.Contains(s.output, "38;") {
		t.Error("colours despite NO_COLOR")
	}
}

func TestRunDrawsBarsOnATerminal(t *testing.T) {
	s := startInTerminal(t, nil, "run", filepath.Dir(storetest.CopyCase(t, "reference").Mapped))
	s.wantCleanExit()
	wantText(t, s.output, "impute     "+strings.Repeat("█", 40)+" 8/8", "wrote 19 files")
}
