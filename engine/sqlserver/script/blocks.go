package script

import (
	"bytes"
	"slices"
)

// blocks follows the nesting in the body of a trigger or procedure, where a
// semicolon does not end the statement.
type blocks struct {
	stage    stage
	stack    []string // the keywords that opened the blocks
	previous string
	parens   int
	// atStart is set where a statement of the body may begin.
	atStart bool
	// declaring is set within DECLARE, whose handler may be a block.
	declaring bool
}

type stage int

const (
	beforeFirstWord stage = iota
	afterCreate
	inRoutine
	notRoutine
)

// caseValue marks CASE as an expression, whose THEN starts no statement.
const caseValue = "CASE value"

func (b *blocks) open() bool { return len(b.stack) > 0 }

func (b *blocks) see(token []byte) {
	if b.stage == notRoutine {
		return
	}
	word := string(bytes.ToUpper(token))
	switch {
	case b.stage == inRoutine:
		b.seeInRoutine(word)
	case b.stage == beforeFirstWord && word == "CREATE":
		b.stage = afterCreate
	case b.stage == beforeFirstWord && 'A' <= word[0] && word[0] <= 'Z':
		b.stage = notRoutine
	case b.stage == afterCreate && slices.Contains([]string{"TRIGGER", "PROCEDURE", "FUNCTION", "EVENT"}, word):
		b.stage = inRoutine
	case b.stage == afterCreate && slices.Contains([]string{"TABLE", "VIEW", "INDEX", "DATABASE", "SCHEMA"}, word):
		b.stage = notRoutine
	}
	b.previous = word
}

func (b *blocks) seeInRoutine(word string) {
	atStart, top := b.atStart, ""
	if b.open() {
		top = b.stack[len(b.stack)-1]
	}
	b.atStart = false
	if b.previous == "." || b.previous == "@" || (b.previous == "END" && slices.Contains([]string{"IF", "CASE", "LOOP", "WHILE", "REPEAT"}, word)) {
		return
	}
	switch word {
	case "(":
		b.parens++
	case ")":
		b.parens--
	case ";":
		b.atStart, b.declaring = true, false
	case ":", "DO":
		b.atStart = true
	case "ROW":
		b.atStart = b.previous == "EACH"
	case "THEN", "ELSE":
		b.atStart = top != caseValue
	case "DECLARE":
		b.declaring = true
	case "BEGIN":
		if b.parens == 0 && (atStart || b.declaring || !b.open()) {
			b.stack, b.atStart, b.declaring = append(b.stack, word), true, false
		}
	case "IF", "WHILE", "LOOP", "REPEAT":
		if atStart {
			b.stack, b.atStart = append(b.stack, word), word == "LOOP" || word == "REPEAT"
		}
	case "CASE":
		if !atStart {
			word = caseValue
		}
		b.stack = append(b.stack, word)
	case "END":
		if b.open() && (atStart || top == caseValue || top == "REPEAT") {
			b.stack = b.stack[:len(b.stack)-1]
		}
	}
}
