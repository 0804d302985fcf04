package themes

import "testing"

func FuzzThemeFile(f *testing.F) {
	f.Add("base: light\nimputed: \"bold #ff8800 on 236\"\n")
	f.Add("imputed: bold #ff8800")
	f.Add("text: [plain] #\n")
	f.Add("sequential: \"#000000 #FF8800\"\ndiverging: none\n")
	f.Fuzz(func(t *testing.T, content string) {
		theme, err := parse("mine.yaml", []byte(content))
		if err != nil {
			return
		}
		if len(theme.Sequential) == 1 || len(theme.Diverging) == 1 {
			t.Error("a ramp of one colour has nothing to blend")
		}
		for _, style := range theme.Styles {
			for _, colour := range []string{style.Foreground, style.Background} {
				if colour != "" && !isColour(colour) {
					t.Errorf("%q was taken for a colour", colour)
				}
			}
		}
	})
}
