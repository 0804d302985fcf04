package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/source"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/check"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/transform/pipeline"
)

var update = flag.Bool("update", false, "rewrite docs/flags.md")

// allCommands lists the commands below the root, in the order of the help.
func allCommands() (commands []*cobra.Command) {
	forEachCommand(rootCommand(), func(command *cobra.Command) {
		if command.HasParent() {
			commands = append(commands, command)
		}
	})
	return commands
}

// flagTable lists the flags that the help shows, but for those that have been listed already.
func flagTable(flags, listed *pflag.FlagSet) string {
	var rows string
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || listed.Lookup(flag.Name) != nil {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		spelling := strings.TrimSpace("--" + flag.Name + " " + value)
		rows += fmt.Sprintf("| `%s` | %s |\n", spelling, strings.ReplaceAll(usage, "*", `\*`))
	})
	if rows == "" {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + rows
}

func flagSection(command *cobra.Command, ofDataset *pflag.FlagSet) string {
	use := strings.TrimSuffix(command.UseLine(), " [flags]")
	purpose := strings.ToLower(command.Short[:1]) + command.Short[1:]
	section := fmt.Sprintf("\n## %s\n\n`%s`: %s.", command.CommandPath(), use, purpose)
	if command.Flags().Lookup("review") == nil {
		return section + "\n" + flagTable(command.Flags(), &pflag.FlagSet{})
	}

	section += " It takes the flags that [choose a dataset](#choosing-a-dataset)"
	listed := &pflag.FlagSet{}
	var lacking []string
	ofDataset.VisitAll(func(flag *pflag.Flag) {
		listed.AddFlag(flag)
		if command.Flags().Lookup(flag.Name) == nil {
			lacking = append(lacking, "`--"+flag.Name+"`")
		}
	})
	if len(lacking) > 0 {
		section += ", but not " + strings.Join(lacking, " or ")
	}
	return section + ".\n" + flagTable(command.Flags(), listed)
}

func TestManualListsEveryFlag(t *testing.T) {
	shared := &cobra.Command{}
	shared.Flags().SortFlags = false
	new(datasetFlags).register(shared)

	page := "# Flags\n\nThis page is written from the commands by `go test ./cmd/etd -update`."
	page += " [Commands](commands.md) explains them.\n"
	page += "\n## Choosing a dataset\n" + flagTable(shared.Flags(), &pflag.FlagSet{})
	for _, command := range allCommands() {
		page += flagSection(command, shared.Flags())
		if !strings.Contains(readManual(t, "docs/commands.md"), "`"+command.CommandPath()) {
			t.Errorf("the list of commands lacks %s", command.CommandPath())
		}
	}
	if *update {
		writeFile(t, storetest.TestData("..", "docs", "flags.md"), page)
	}
	if readManual(t, "docs/flags.md") != page {
		t.Errorf("docs/flags.md differs; look it over after go test ./cmd/etd -update")
	}
}

func manualPages() []string {
	pages, _ := filepath.Glob(storetest.TestData("..", "docs", "*.md"))
	for i, path := range pages {
		pages[i] = "docs/" + filepath.Base(path)
	}
	return append(pages, "README.md", "CHANGELOG.md", "testdata/README.md")
}

func TestManualsLinksExist(t *testing.T) {
	links := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	notInAnchor := regexp.MustCompile("[^a-z0-9 \n#-]")
	for _, page := range manualPages() {
		for _, link := range links.FindAllStringSubmatch(readManual(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			anchors := notInAnchor.ReplaceAllString(strings.ToLower(readManual(t, target)), "")
			anchors = strings.ReplaceAll(anchors, " ", "-")
			if link[2] != "" && !strings.Contains(anchors, "#-"+link[2]+"\n") {
				t.Errorf("%s links to %s, which has no such heading", page, link[0])
			}
		}
	}
}

func TestManualsFlagsExist(t *testing.T) {
	commands := allCommands()
	exists := func(name string) bool {
		takesIt := func(command *cobra.Command) bool { return command.Flags().Lookup(name) != nil }
		return name == "help" || name == "version" || slices.ContainsFunc(commands, takesIt)
	}
	flags := regexp.MustCompile("[ `]--([a-z][a-z0-9-]+)")
	for _, page := range manualPages() {
		for _, flag := range flags.FindAllStringSubmatch(readManual(t, page), -1) {
			if !exists(flag[1]) {
				t.Errorf("%s names the flag --%s, which no command has", page, flag[1])
			}
		}
	}
}

func classesOf[K any](t *testing.T) (names []string, types []reflect.Type) {
	for _, class := range component.Classes[K]() {
		spec, err := component.New[K](class)
		storetest.Must(t, err)
		// The manual says once that these have two more forms.
		names = append(names, strings.NewReplacer("CheckFail", "CheckValid", "CheckWarn", "CheckValid").Replace(class))
		types = append(types, reflect.TypeOf(spec.Value))
	}
	return names, types
}

func TestManualHasEveryKeyAndClassOfThePipelineFile(t *testing.T) {
	var manual string
	for _, page := range manualPages() {
		if strings.HasPrefix(page, "docs/") {
			manual += readManual(t, page)
		}
	}
	var words []string
	types := []reflect.Type{reflect.TypeFor[pipeline.File]()}
	seen := map[reflect.Type]bool{}
	for _, kind := range []func(*testing.T) ([]string, []reflect.Type){
		classesOf[sheet.Reader], classesOf[ingest.Converter], classesOf[check.Checker], classesOf[check.Handler],
		classesOf[source.Source], classesOf[features.Transformer], classesOf[features.Validator],
	} {
		names, more := kind(t)
		words = append(words, names...)
		types = append(types, more...)
	}
	for ; len(types) > 0; types = types[1:] {
		switch of := types[0]; {
		case seen[of]:
		case of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice || of.Kind() == reflect.Map:
			types = append(types, of.Elem())
		case of.Kind() == reflect.Struct:
			seen[of] = true
			for field := range of.Fields() {
				if tag, has := field.Tag.Lookup("yaml"); has && tag != "-" {
					name, _, _ := strings.Cut(tag, ",")
					words = append(words, name)
					types = append(types, field.Type)
				}
			}
		}
	}
	for _, word := range words {
		if word != "" && !regexp.MustCompile("`"+word+"[`:]|## .*"+word+"|[{ ]"+word+": ").MatchString(manual) {
			t.Errorf("the manual lacks %s", word)
		}
	}
	if len(words) < 200 {
		t.Errorf("only %d words were checked", len(words))
	}
}

// TestTheTour runs each of its commands, and finds the lines that the page shows below it in the output.
func TestTheTour(t *testing.T) {
	storetest.Long(t)
	tour := readManual(t, "docs/tour.md")
	ran := 0
	t.Chdir(t.TempDir())
	// A block that is no console is a file, whose name ends the sentence before it.
	blocks := regexp.MustCompile("(?s)(?:`([a-z.]+)`:\n\n)?```(\\w+)\n(.*?)```")
	for _, block := range blocks.FindAllStringSubmatch(tour, -1) {
		if block[2] != "console" {
			writeFile(t, block[1], block[3])
			continue
		}
		for _, step := range strings.Split(block[3], "$ ")[1:] {
			lines := strings.Split(strings.TrimSpace(step), "\n")
			if folder, isMove := strings.CutPrefix(lines[0], "cd "); isMove {
				storetest.Must(t, os.Chdir(folder)) //nolint:usetesting // The first Chdir undoes it.
				continue
			}
			for i, line := range lines {
				lines[i] = strings.Join(strings.Fields(strings.Trim(line, "…")), " ")
			}
			says(t, 0, strings.TrimPrefix(lines[0], "etd "), lines[1:]...)
			ran++
		}
	}
	if ran < 10 {
		t.Errorf("the tour has only %d commands", ran)
	}
}
