package dialog

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/tui/internal/canvas"
)

func TestAWrappedCommandKeepsItsWords(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("the command is quoted for a POSIX shell")
	}
	words := []string{"--where", "ProjectIdBSV == 1", strings.Repeat("Zoë's  folder/", 12), strings.Repeat("a-b,", 40)}
	for width := 70; width < 100; width++ {
		lines := wrapCommand(append([]string{"printf", `%s\n`}, words...), width)
		if slices.ContainsFunc(lines, func(line string) bool { return canvas.Width(line) > width }) {
			t.Errorf("%q is wider than %d", lines, width)
		}
		output, err := exec.Command(shell, "-c", strings.Join(lines, "\n")).Output()
		if err != nil || string(output) != strings.Join(words, "\n")+"\n" {
			t.Errorf("%q gives %q, %v", lines, output, err)
		}
	}
}
