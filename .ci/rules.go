// Package rules keeps the code to one thought a line. The linter reads this file, as .golangci.yml tells it to.
// It is written in the language of go-ruleguard, in which $x matches any one node and $*x any number of them.
// The file testdata/packed.go shows what each rule refuses, and .ci/run checks that it still does.
package rules

import "github.com/quasilyte/go-ruleguard/dsl"

// A swap is one thought, and so is a call with several results.
func parallelAssignment(m dsl.Matcher) {
	m.Match(`$a, $b = $c, $d`).
		Where(m["a"].Text != m["d"].Text || m["b"].Text != m["c"].Text).
		Report(`give each assignment its own line`)

	m.Match(`$_, $_, $_, $*_ = $_, $_, $*_`, `$*_ := $_, $_, $*_`).
		Report(`give each assignment its own line`)
}

// This is one line of a var or const declaration, with or without a type.
func parallelDeclaration(m dsl.Matcher) {
	m.Match(`$*_, $_ $*_ = $_, $_, $*_`).
		Report(`give each declaration its own line`)
}

// An if or a switch may start by declaring something, and an if by setting err. Any other statement there
// changes something that outlives the guard, where a reader does not look for it.
func statementInGuard(m dsl.Matcher) {
	inIf := func(v dsl.Var) bool { return v.Node.Parent().Is(`IfStmt`) }
	inSwitch := func(v dsl.Var) bool { return v.Node.Parent().Is(`SwitchStmt`) }

	m.Match(`$*_, $last = $_`).
		Where(inSwitch(m["$$"]) || inIf(m["$$"]) && m["last"].Text != `err`).
		Report(`put the statement on its own line, before the guard`)

	m.Match(
		`$_++`, `$_--`, `$_($*_);`, `$_ <- $_`,
		`$_ += $_`, `$_ -= $_`, `$_ *= $_`, `$_ /= $_`, `$_ %= $_`,
		`$_ |= $_`, `$_ &= $_`, `$_ ^= $_`, `$_ &^= $_`, `$_ <<= $_`, `$_ >>= $_`,
	).
		Where(inIf(m["$$"]) || inSwitch(m["$$"])).
		Report(`put the statement on its own line, before the guard`)
}

// A pattern has no wildcard for an else, and a filter cannot loop over names. So there is a pattern for each
// way that an if can go on, and a rule for each number of names.
func unrelatedGuard(m dsl.Matcher) {
	m.Match(
		`if $a := $_; $cond { $*_ }`,
		`if $a := $_; $cond { $*_ } else { $*_ }`,
		`if $a := $_; $cond { $*_ } else if $*_ { $*_ }`,
		`if $a := $_; $cond { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`if $*_, $a = $_; $cond { $*_ }`,
		`if $*_, $a = $_; $cond { $*_ } else { $*_ }`,
	).
		Where(!m["cond"].Contains(`$a`)).
		Report(`the condition is not about $a, so set that on its own line`)

	m.Match(
		`if $a, $b := $_; $cond { $*_ }`,
		`if $a, $b := $_; $cond { $*_ } else { $*_ }`,
		`if $a, $b := $_; $cond { $*_ } else if $*_ { $*_ }`,
		`if $a, $b := $_; $cond { $*_ } else if $*_ { $*_ } else { $*_ }`,
	).
		Where(!m["cond"].Contains(`$a`) && !m["cond"].Contains(`$b`)).
		Report(`the condition is about neither $a nor $b, so set those on their own line`)

	m.Match(
		`if $a, $*_, $b, $c := $_; $cond { $*_ }`,
		`if $a, $*_, $b, $c := $_; $cond { $*_ } else { $*_ }`,
	).
		Where(!m["cond"].Contains(`$a`) && !m["cond"].Contains(`$b`) && !m["cond"].Contains(`$c`)).
		Report(`the condition is not about $a, $b or $c, so set those on their own line`)

	m.Match(`switch $a := $_; $tag { $*_ }`).
		Where(!m["tag"].Contains(`$a`)).
		Report(`the switch is not about $a, so set that on its own line`)
}

func ternary(m dsl.Matcher) {
	m.Match(`map[bool]$_{$*_}[$_]`).
		Report(`write an if instead of a map of true and false`)
}
