package screen

// Key is a key, with its other spellings, and the one thing that it means on every screen.
type Key struct{ Keys, Meaning string }

// Keys lists all that a [Binding] may have. Whatever else a screen can do is an [Option].
func Keys() []Key {
	return []Key{
		{"enter", "open what the cursor is on"},
		{"esc", "go back"},
		{"tab", "next view, pane or table of the screen"},
		{"shift+tab", "previous one"},
		{"j down", "down"},
		{"k up", "up"},
		{"h left", "left"},
		{"l right", "right"},
		{"pgdown ctrl+f", "a page down"},
		{"pgup ctrl+b", "a page up"},
		{"< shift+left", "pan left"},
		{"> shift+right", "pan right"},
		{"g home", "go to the start"},
		{"G end", "go to the end"},
		{"+ =", "zoom in"},
		{"- _", "zoom out"},
		{"0", "show all time"},
		{"t", "choose the time"},
		{"n", "next thing to look at"},
		{"N", "previous one"},
		{"P", "go to the peak"},
		{"]", "next home or project"},
		{"[", "previous one"},
		{"u", "switch between a home and its group"},
		{"v", "choose the variable"},
		{"D", "choose the table"},
		{"A", "choose an analysis"},
		{"/", "filter"},
		{"s", "sort"},
		{"S", "reverse the order"},
		{"o", "the screen's options"},
		{"K", "switch between kWh and kW"},
		{"f", "give all room to one part"},
		{"p", "show the project's average"},
		{"w", "show the weather"},
		{"O", "show the original values, as delivered"},
		{"c", "pin this, to compare others with it"},
		{"C", "remove the pins"},
		{"y", "why this value?"},
		{"i", "show all that is known"},
		{"e", "export"},
		{"space", "mark a stretch"},
		{"x", "correct"},
		{"a", "accept a correction"},
		{"d", "dismiss a finding"},
		{"m", "leave a home out, or include it"},
		{"b", "before and after"},
		{"U", "undo"},
		{"X", "remove a home for good"},
		{"r", "run what is out of date"},
		{"R", "run again"},
		{"M", "switch the method"},
		{"ctrl+x", "cancel the job"},
		{"I", "import"},
		{"H", "the history of runs and imports"},
		{"B", "the backtest"},
		{"F", "the feature table"},
		{": ctrl+p", "jump to anything"},
		{"ctrl+r", "read the folders again"},
		{"T", "next theme"},
		{"?", "help"},
		{"ctrl+z", "suspend"},
		{"q ctrl+c", "quit"},
	}
}

// Option is a binding without a key. The key o lists those of a screen, each with its present value.
func Option(help, value string, do func()) Binding { return Binding{Help: help, Value: value, Do: do} }

// Switch is an option that is on or off.
func Switch(help string, isOn *bool) Binding {
	return Option(help, OnOff(*isOn), func() { *isOn = !*isOn })
}

// OnOff is the value of an option that has two.
func OnOff(isOn bool) string {
	if isOn {
		return "on"
	}
	return "off"
}
