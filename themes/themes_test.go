package themes_test

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/themes"
)

// contrast is WCAG 2's ratio of two #rrggbb colours.
func contrast(a, b string) float64 {
	luminance := func(colour string) (sum float64) {
		for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
			level, _ := strconv.ParseUint(colour[1+2*i:][:2], 16, 8)
			if v := float64(level) / 255; v <= 0.04045 {
				sum += weight * v / 12.92
			} else {
				sum += weight * math.Pow((v+0.055)/1.055, 2.4)
			}
		}
		return sum + 0.05
	}
	return max(luminance(a), luminance(b)) / min(luminance(a), luminance(b))
}

func TestBuiltInThemesAreReadable(t *testing.T) {
	both := []string{"#000000", "#ffffff"}
	backgrounds := map[string][]string{"default": both, "colour-blind": both, "high-contrast": both, "light": both[1:]}
	least := map[string]float64{"default": 3, "colour-blind": 3, "high-contrast": 7, "light": 4.5}
	for _, name := range themes.Names() {
		theme, err := themes.Find(name)
		if err != nil {
			t.Fatal(err)
		}
		for role, style := range theme.Styles {
			if theme.Name == "monochrome" && style.Foreground+style.Background != "" {
				t.Errorf("monochrome has a colour for role %d", role)
			}
			for _, background := range backgrounds[theme.Name] {
				if style.Foreground != "" && contrast(style.Foreground, cmp.Or(style.Background, background)) < least[theme.Name] {
					t.Errorf("%s: %s is too faint on %s", theme.Name, style.Foreground, background)
				}
			}
		}
	}
}

func TestThemeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.yaml")
	load := func(content string) (themes.Theme, error) {
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		return themes.Find(path)
	}
	theme, err := load("base: light\r\nImputed: \"Bold #FF8800 on 236\" # mine\r\n")
	want := themes.Style{Foreground: "#ff8800", Background: "236", Bold: true}
	if err != nil || theme.Styles[themes.Imputed] != want {
		t.Errorf("got %+v (error %v), want %+v", theme.Styles[themes.Imputed], err, want)
	}
	if theme.Styles[themes.Good].Foreground != "#005f00" {
		t.Error("the other roles are not the base's")
	}
	for content, want := range map[string]string{
		"\nimputd: bold":        `line 2: "imputd" is not a role`,
		"imputed: orange":       `line 1: "orange" is not #rrggbb`,
		"imputed: #ff8800":      "needs its style in quotes",
		"imputed: bold #ff8800": "needs its style in quotes",
		"sequential: red blue":  `"red" in a ramp is not #rrggbb`,
		`diverging: "#ff8800"`:  "a ramp is two or more colours",
		"base: dark":            "the base must be one of",
	} {
		_, err := load(content)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestRampsAreOrderedByLightness(t *testing.T) {
	for _, name := range themes.Names() {
		theme, err := themes.Find(name)
		if err != nil {
			t.Fatal(err)
		}
		if (theme.Sequential == nil) != (name == "monochrome") {
			t.Fatalf("%s has the ramp %v", name, theme.Sequential)
		}
		if theme.Sequential == nil {
			continue
		}
		// Each stop differs more from the start than the one before, so that the order holds without hue.
		middle := len(theme.Diverging) / 2
		downward := slices.Clone(theme.Diverging[:middle+1])
		slices.Reverse(downward)
		for _, ramp := range []themes.Ramp{theme.Sequential, theme.Diverging[middle:], downward} {
			var contrasts []float64
			for _, colour := range ramp {
				contrasts = append(contrasts, contrast(hex(ramp[0]), hex(colour)))
			}
			if !slices.IsSorted(contrasts) || slices.Max(contrasts) < 7 {
				t.Errorf("%s has a ramp with the contrasts %.1f", name, contrasts)
			}
		}
	}
}

func hex(colour color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", colour.R, colour.G, colour.B) }
