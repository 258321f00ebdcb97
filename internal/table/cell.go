package table

import (
	"bytes"
	"unicode"
)

// kind is what a cell looks like before the decimal mark is known.
type kind uint8

const (
	missing kind = iota
	number       // with either decimal mark; also Inf
	garbled      // more like a value than a name: 1.2.3, <5, 12kg, #DIV/0!
	word
)

func kindOf(cell []byte) kind {
	switch {
	case isMissing(cell):
		return missing
	case readsWith(cell, '.') || readsWith(cell, ',') || isInfinity(cell):
		return number
	case isGarbled(cell):
		return garbled
	}
	return word
}

func readsWith(cell []byte, mark byte) bool {
	_, ok := parseNumber(cell, mark)
	return ok
}

func equalsAny(cell []byte, words ...string) bool {
	for _, w := range words {
		if len(cell) == len(w) && bytes.EqualFold(cell, []byte(w)) {
			return true
		}
	}
	return false
}

func isMissing(cell []byte) bool {
	return equalsAny(bytes.TrimSpace(cell), "", "NA", "NaN", "N/A", "#N/A", "null")
}

func isInfinity(cell []byte) bool {
	return equalsAny(bytes.TrimLeft(cell, "+-−"), "Inf", "Infinity", "∞")
}

func isSpreadsheetError(cell []byte) bool {
	return equalsAny(cell, "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
}

// isHashed reports whether a row's first cell could begin a comment.
func isHashed(cell []byte) bool {
	return len(cell) > 0 && cell[0] == '#' && !isSpreadsheetError(cell)
}

func isGarbled(cell []byte) bool {
	if bytes.HasPrefix(cell, []byte("0x")) || isSpreadsheetError(cell) {
		return true
	}
	const maxLetters = 2
	digits, letters := 0, 0
	for _, r := range string(cell) {
		if unicode.IsDigit(r) {
			digits++
		} else if unicode.IsLetter(r) {
			if letters++; digits == 0 || letters > maxLetters {
				return false
			}
		}
	}
	return digits > 0
}

// summaryLabel returns the first filled cell of a row if it labels a total or the like.
func summaryLabel(cells [][]byte) []byte {
	for _, cell := range cells {
		if equalsAny(bytes.TrimSuffix(cell, []byte(":")),
			"total", "totals", "subtotal", "grand total", "sum", "mean", "average", "median") {
			return cell
		}
		if len(cell) > 0 {
			break
		}
	}
	return nil
}
