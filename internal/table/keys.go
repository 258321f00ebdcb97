package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A keyList is the group keys of a part, with equal neighbours merged. A key is its
// cells, each after its length.
type keyList struct {
	text []byte
	ends []int
}

func (k *keyList) reset()   { k.text, k.ends = k.text[:0], k.ends[:0] }
func (k *keyList) len() int { return len(k.ends) }

func (k *keyList) start(i int) int {
	if i == 0 {
		return 0
	}
	return k.ends[i-1]
}

func (k *keyList) key(i int) []byte { return k.text[k.start(i):k.ends[i]] }

func (k *keyList) addCell(cell []byte) {
	cell = bytes.TrimSpace(cell)
	for _, c := range cell {
		if c >= utf8.RuneSelf {
			cell = norm.NFC.Bytes(cell) // an accent has two spellings
			break
		}
	}
	k.text = append(binary.AppendUvarint(k.text, uint64(len(cell))), cell...)
}

// endKey makes the cells since the last call the last key.
func (k *keyList) endKey() {
	if n := k.len(); n > 0 && bytes.Equal(k.key(n-1), k.text[k.start(n):]) {
		k.text = k.text[:k.start(n)]
	} else {
		k.ends = append(k.ends, len(k.text))
	}
}

// A keyIndex numbers the groups of a file in the order in which they appear.
type keyIndex struct {
	numbers map[string]int
	bytes   int
	scratch []int
}

func (x *keyIndex) len() int { return len(x.numbers) }

// resolve turns groups from indices of a part's keys into the file's numbers.
func (x *keyIndex) resolve(k *keyList, groups ...[]int) {
	if x.scratch = x.scratch[:0]; x.numbers == nil {
		x.numbers = map[string]int{}
	}
	for i := range k.len() {
		number, known := x.numbers[string(k.key(i))]
		if !known {
			number, x.bytes = x.len(), x.bytes+len(k.key(i))
			x.numbers[string(k.key(i))] = number
		}
		x.scratch = append(x.scratch, number)
	}
	for _, list := range groups {
		for i, local := range list {
			list[i] = x.scratch[local]
		}
	}
}

// keys returns each group's cells. With no grouping columns there is one group.
func (x *keyIndex) keys(columns int) [][]string {
	keys := make([][]string, max(1, x.len()))
	for text, number := range x.numbers {
		keys[number] = make([]string, columns)
		for j := range columns {
			size, skip := binary.Uvarint([]byte(text[:min(len(text), binary.MaxVarintLen64)]))
			keys[number][j], text = text[skip:skip+int(size)], text[skip+int(size):]
		}
	}
	return keys
}

// Order lists the indices of Keys in an order that does not depend on that of the rows:
// cell by cell, numbers by value and then text by its bytes.
func (c Contents) Order() []int {
	columns := len(c.By)
	order, values := make([]int, len(c.Keys)), make([]float64, 0, len(c.Keys)*columns)
	for i, key := range c.Keys {
		order[i] = i
		for _, cell := range key {
			values = append(values, rankOf([]byte(cell)))
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		for j := range columns {
			if sign := cmp.Compare(values[a*columns+j], values[b*columns+j]); sign != 0 {
				return sign
			}
			if sign := strings.Compare(c.Keys[a][j], c.Keys[b][j]); sign != 0 {
				return sign
			}
		}
		return 0
	})
	return order
}

// rankOf is a cell's value, or for text something above every value.
func rankOf(text []byte) float64 {
	if v := (cell{text: text}).plain(); !math.IsNaN(v) {
		return v
	}
	return math.Inf(1)
}
