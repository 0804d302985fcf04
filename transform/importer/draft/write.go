package draft

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/importer"
)

// Entries returns the drafts as items of the pipeline file's imports. With a question open, they do not load.
func (drafts Drafts) Entries() string {
	text := ""
	for _, d := range drafts.used() {
		text += d.entry()
	}
	return text
}

// Imports returns the drafts as the importer takes them.
func (drafts Drafts) Imports() (imports []importer.Import, err error) {
	if err := drafts.Check(); err != nil {
		return nil, err
	}
	_, err = component.Load([]byte(drafts.Entries()), "", &imports)
	return imports, err
}

// Save adds the drafts to a pipeline file, which it makes if need be. The rest of the file stays as it is.
func (drafts Drafts) Save(file string) error {
	if _, err := drafts.Imports(); err != nil {
		return err
	}
	content, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var entries []yaml.Node
	if err := yaml.Unmarshal([]byte(drafts.Entries()), &entries); err != nil {
		return err
	}
	for _, entry := range entries {
		if content, err = component.Append(content, filepath.Dir(file), []string{"imports"}, &entry); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return store.ReplaceWith(file, content)
}

// quote gives YAML for any text, which a terminal can show. A space keeps ${HOME} from being a variable,
// and makes no difference to which column a name finds.
func quote(text string) string {
	return strconv.QuoteToGraphic(strings.ReplaceAll(strings.ToValidUTF8(text, ""), "${", "$ {"))
}

func comment(text string) string {
	if text == "" {
		return ""
	}
	quoted := quote(text)
	return " # " + strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

var digits = regexp.MustCompile(`\d+`)

// trigger is a pattern for the file's name with any numbers in it, if the draft is only for those.
func (d *Draft) trigger() string {
	if !d.isForOneName {
		return ""
	}
	return "(^|/)" + digits.ReplaceAllLiteralString(regexp.QuoteMeta(path.Base(d.File)), `\d+`) + "$"
}

func (d *Draft) entry() string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, "    "+format+"\n", args...) }
	fmt.Fprintf(&text, "  - name: %s # name the supplier before the first import, since homes are known by it\n", d.name)
	if d.supplier != "" {
		line("supplier: %s", d.supplier)
	}
	if d.isForOneName {
		line("triggers: %s # the columns do not tell this meter's files from another's", quote(d.trigger()))
	}
	if d.replaced != nil {
		line("reader: {class: ExcelReader, params: {sheet: %s}} # others have its meters too", quote(d.sheet))
	}
	if d.decimal != "" {
		line("decimal: %s", quote(d.decimal))
	}

	t := d.Time
	line("time:")
	line("  column: %s", quote(t.Title))
	if t.ofDay != "" {
		line("  time_of_day: %s", quote(t.ofDay))
	}
	if zone := t.zoneKey(); zone != "" {
		line("  zone: %s%s", key(zone), comment(cmp.Or(t.Question(), t.zoneReason)))
	}
	line("  marks: %s%s", t.marks, comment(t.marksReason))

	if d.homeColumns != "" {
		line("home: {columns: %s}", quote(d.homeColumns))
	} else if d.homeColumn != "" {
		line("home: {column: %s}", quote(d.homeColumn))
	}
	if d.estimates != nil {
		line("estimated_when: %s", selector(d.estimates))
	}
	line("variables:")
	for _, c := range d.Columns {
		if c.isWritten() {
			line("  - {%s}%s", c.keys(), comment(c.note()))
		} else if c.IsLost() {
			line("  # - {%s}%s", c.keys(), comment("not used: "+c.reason))
		}
	}
	return text.String()
}

func (c *Column) isWritten() bool { return c.IsUsed() || c.meterDoubt != "" }

// key gives a word of our own as YAML.
func key(word string) string {
	if word == open {
		return quote(word)
	}
	return word
}

func selector(labels []label) string {
	var pairs []string
	for _, l := range labels {
		pairs = append(pairs, quote(l.column)+": "+quote(l.text))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// source has the keys that say where a column's values are, each after a comma.
func (c *Column) source() (keys string) {
	var names []string
	for _, name := range c.sources {
		names = append(names, quote(name))
	}
	if len(names) == 1 {
		keys = ", column: " + names[0]
	} else if len(names) > 1 {
		keys = ", sum: [" + strings.Join(names, ", ") + "]"
	}
	if c.timeColumn != "" {
		keys += ", time_column: " + quote(c.timeColumn)
	}
	if c.labels != nil {
		keys += ", when: " + selector(c.labels)
	}
	return keys
}

func (c *Column) keys() string {
	keys := "name: " + key(cmp.Or(c.variable, open)) + c.source()
	if _, isMeter := c.meter(); isMeter || !c.IsUsed() {
		keys += ", values: " + key(c.kindKey())
	}
	if unit := c.unitKey(); unit != "" && unit != data.Describe(c.variable).Unit {
		keys += ", input_units: " + key(unit)
	}
	if c.isSigned {
		keys += ", two_way: true"
	}
	if c.isNegated {
		keys += ", converters: [{class: ExpressionConverter, params: {expression: 0 - x}}]"
	}
	return keys
}

func (c *Column) note() string {
	if c.Remark() == "" && c.assumedUnit != "" {
		return "check: the file names no unit, and the values fit " + c.assumedUnit
	}
	return c.Remark()
}
