package main

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
)

// asCommand makes the test binary act as etd, for tests that need a real process.
const asCommand = "ETD_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// etd runs a command, checks its exit code and returns its standard output and then its standard error.
func etd(t *testing.T, wantCode int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if code := execute(t.Context(), args, &out, &errs); code != wantCode {
		t.Fatalf("etd %v: exit code %d, want %d\n%s%s", args, code, wantCode, &out, &errs)
	}
	return out.String(), errs.String()
}

// says runs a command line, and checks its exit code and that its output has some texts.
func says(t *testing.T, code int, line string, texts ...string) string {
	t.Helper()
	stdout, stderr := etd(t, code, strings.Fields(line)...)
	wantText(t, strings.Join(strings.Fields(stdout+stderr), " "), texts...)
	return stdout
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in:\n%s", part, got)
		}
	}
}

func writeFile(t *testing.T, name, content string) {
	t.Helper()
	storetest.Must(t, os.WriteFile(name, []byte(content), 0o666))
}

func readText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	storetest.Must(t, err)
	return string(content)
}

// enterCase makes a copy of a case in testdata the current folder.
func enterCase(t *testing.T, name string) {
	t.Chdir(filepath.Dir(storetest.CopyCase(t, name).Mapped))
}

// smallDemo enters a workspace with 20 days of 8 homes in 2 projects, which has been run.
func smallDemo(t *testing.T) {
	t.Chdir(t.TempDir())
	says(t, 0, "demo . --no-ui --days 20 --households 8 --projects 2")
}

// freeAddress is one on loopback on which nothing listens.
func freeAddress(t *testing.T) string {
	free, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	storetest.Must(t, err)
	storetest.Must(t, free.Close())
	return free.Addr().String()
}
