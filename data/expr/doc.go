// Package expr is the one language of formulas, conditions and assertions. docs/expressions.md describes it.
//
// A [Formula] gives a number for each row, as in x / 10 * 0.514444. A [Condition] picks rows, as in
// WoningType == EGW && imputed + missing < 10%. Both are read by one parser into one tree: a condition is clauses
// joined by and, or and not, and a clause that calculates holds the same terms as a formula.
//
// They differ in two ways, for the sake of those who type them. A condition is read by whole words first, so that
// EGW, 2023-06 and Zon-opwekTotaal need no quotes. And a condition is never null: a comparison with a null does not
// hold, with or without not.
package expr
