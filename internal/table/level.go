package table

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A levelRank orders the kinds of level. Of two levels, the greater counts as 1.
type levelRank uint8

const (
	noWord levelRank = iota
	numberLevel
	labelLevel
	yesWord
)

// A levelKey is the same for all spellings of a level: 1 and 1.0, or yes and YES.
type levelKey struct {
	rank  levelRank
	value float64
	text  string
}

const (
	affirmatives = " yes y true t + ja j oui si sí sì sim da tak wahr vrai agree present positive pos pass passed " +
		"success correct right on for yea aye accept approve support "
	negatives = " no n false f - none nein non nee nej nei não nie falsch faux disagree absent negative neg fail " +
		"failed failure incorrect wrong off against nay reject disapprove oppose "
)

func isAmong(word, words string) bool {
	return !strings.Contains(word, " ") && strings.Contains(words, " "+word+" ")
}

func keyOf(cell []byte) levelKey {
	cell = bytes.TrimSpace(cell)
	for _, mark := range []byte{0, '.', ','} {
		// A level is far more often 1,000 for one than for a thousand.
		v, ok := parseNumber(cell, mark)
		if ok && !math.IsInf(v, 0) && (mark != '.' || bytes.IndexByte(cell, '.') >= 0) {
			return levelKey{rank: numberLevel, value: v + 0} // -0 is 0
		}
	}
	cell = norm.NFC.Bytes(unmarked(cell))
	switch word := strings.ToLower(string(cell)); {
	case isAmong(word, affirmatives):
		return levelKey{rank: yesWord, text: word}
	case isAmong(word, negatives):
		return levelKey{rank: noWord, text: word}
	}
	return levelKey{rank: labelLevel, text: string(cell)}
}

// isNoAnswer is isMissing for a level, which None may be.
func isNoAnswer(label []byte) bool {
	return isMissing(label) && !equalsAny(bytes.TrimSpace(label), "None")
}

// negates reports whether a label is another with a negation before it, as non-smoker is.
func (k levelKey) negates(other levelKey) bool {
	prefix, found := strings.CutSuffix(strings.ToLower(k.text), strings.ToLower(other.text))
	return found && other.text != "" && equalsAny([]byte(strings.TrimRight(prefix, " -_")),
		"no", "non", "not", "never", "un", "in", "im", "il", "ir", "dis", "ab", "nicht")
}

// outranks reports whether k counts as 1 beside other.
func (k levelKey) outranks(other levelKey) bool {
	if k.negates(other) || other.negates(k) {
		return other.negates(k)
	}
	return cmp.Or(cmp.Compare(k.rank, other.rank), cmp.Compare(k.value, other.value),
		cmp.Compare(strings.ToLower(k.text), strings.ToLower(other.text)), cmp.Compare(k.text, other.text)) > 0
}

// A level is a value that a column takes.
type level struct {
	key   levelKey
	label string // the least of its spellings, which does not depend on the order of the rows
	line  int    // where it first stands
}

func newLevel(cell []byte, line int) level {
	l := level{key: keyOf(cell), label: string(unmarked(bytes.TrimSpace(cell))), line: line}
	if l.key.rank == numberLevel {
		l.label = strconv.FormatFloat(l.key.value, 'f', -1, 64)
	}
	return l
}

// levels are those of one column, in the order met.
type levels []level

// add returns the index of l, which it appends if it is new.
func (ls *levels) add(l level) int {
	i := slices.IndexFunc(*ls, func(known level) bool { return known.key == l.key })
	if i < 0 {
		*ls = append(*ls, l)
		return len(*ls) - 1
	}
	(*ls)[i].label = min((*ls)[i].label, l.label)
	return i
}

// oddOneLast returns the first three levels. The last is the one to blame: a word
// beside two numbers or beside yes and no, or else the one that came last.
func (ls levels) oddOneLast() levels {
	for _, order := range []levels{ls[:3], {ls[0], ls[2], ls[1]}, {ls[1], ls[2], ls[0]}} {
		a, b := order[0].key.rank, order[1].key.rank
		if a == numberLevel && b == numberLevel || min(a, b) == noWord && max(a, b) == yesWord {
			return order
		}
	}
	return ls[:3]
}
