package query

import (
	"github.com/etd-explorer/etd/data"
)

// SHIM for package data.

func Resolve(name string, names []string) (string, error) { return data.Resolve(name, names) }

func MatchNames(pattern string, names []string) []string { return data.MatchNames(pattern, names) }
