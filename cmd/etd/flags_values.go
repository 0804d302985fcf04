package main

import (
	"encoding"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// parsedValue is a flag that is read by one of the packages' own parsers, so that it has the grammar of the
// pipeline file and the explorer. An empty text counts as no flag, as it does for a plain string.
type parsedValue[T any] struct {
	target *T
	parse  func(string) (T, error)
	text   string
}

func parsed[T any](target *T, parse func(string) (T, error)) pflag.Value {
	return &parsedValue[T]{target: target, parse: parse}
}

func (v *parsedValue[T]) Set(text string) error {
	if text == "" {
		return nil
	}
	value, err := v.parse(text)
	if err != nil {
		return err
	}
	*v.target = value
	v.text = text
	return nil
}

func (v *parsedValue[T]) String() string { return v.text }

func (v *parsedValue[T]) Type() string { return fmt.Sprintf("%T", *v.target) }

// unmarshal is the parser of a type that reads itself from text, as it does in the pipeline file.
func unmarshal[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](text string) (T, error) {
	var value T
	err := P(&value).UnmarshalText([]byte(text))
	return value, err
}

// parseList parses the values of a flag that takes a list. It returns nil if the flag was not given,
// and refuses one that was given with nothing in it, which would otherwise mean everything.
func parseList[T any](flag string, texts []string, parse func(string) (T, error)) ([]T, error) {
	if texts != nil && len(texts) == 0 {
		return nil, fmt.Errorf("--%s is empty", flag)
	}
	var values []T
	for _, text := range texts {
		value, err := parse(text)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
		values = append(values, value)
	}
	return values, nil
}

// addingValue is a flag that may be repeated, since its values add up.
type addingValue interface{ addsUp() }

// onceValue is the value of a flag that takes one. The library would keep the last of several.
type onceValue struct {
	pflag.Value
	given bool
}

func (v *onceValue) Set(text string) error {
	first := v.String()
	if err := v.Value.Set(text); err != nil {
		return err
	}
	if v.given && v.String() != first {
		return fmt.Errorf("it takes one value, and was given both %q and %q", first, text)
	}
	v.given = true
	return nil
}

func refuseSecondValues(command *cobra.Command) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		switch flag.Value.(type) {
		case pflag.SliceValue, addingValue:
		default:
			flag.Value = &onceValue{Value: flag.Value}
		}
	})
}

// olderName is the key of a flag's annotation that has the name which it had before.
const olderName = "older name"

// alsoAnswerTo has a command take a flag by its older name too, which the help does not show.
func alsoAnswerTo(command *cobra.Command, older, name string) {
	flags := command.Flags()
	cobra.CheckErr(flags.SetAnnotation(name, olderName, []string{older}))
	normalise := flags.GetNormalizeFunc()
	flags.SetNormalizeFunc(func(set *pflag.FlagSet, given string) pflag.NormalizedName {
		if given == older {
			given = name
		}
		return normalise(set, given)
	})
}

// akin has the flag that someone may have meant by one that a command lacks.
var akin = map[string]string{
	"start":     "from",
	"end":       "to",
	"home":      "household",
	"house":     "household",
	"household": "home",
	"force":     "overwrite",
	"overwrite": "force",
}

// explainFlag puts the flag before what is wrong with its value, and names the way on after a likely slip.
func explainFlag(command *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if _, isNumber := errors.AsType[*strconv.NumError](err); isNumber {
			return err // the library's words are clearer than those of strconv alone
		}
		return fmt.Errorf("--%s: %w", bad.GetFlag().Name, bad.Unwrap())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if meant := akin[unknown.GetSpecifiedName()]; command.Flags().Lookup(meant) != nil {
			return fmt.Errorf("%w; this command has --%s", err, meant)
		}
	}
	return err
}
