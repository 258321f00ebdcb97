package table

import (
	"bytes"
	"fmt"
	"strconv"
)

// A schema is the columns of a table in any format.
type schema struct {
	names   [][]byte // nil when there is no header
	numeric []bool   // one for each column
	width   int      // columns, less the nameless ones at the end
}

// find returns the index of the column whose name or position was given to a flag.
func (s *schema) find(column, flag string) (int, error) {
	matches := matchName(s.names, column)
	if len(matches) == 1 {
		return matches[0], nil
	}
	if len(matches) > 1 {
		return 0, fmt.Errorf("columns %d and %d are both named %s; pass %s with a position, or rename one",
			matches[0]+1, matches[1]+1, quote(column), flag)
	}
	if position, err := strconv.Atoi(column); err == nil && 1 <= position && position <= len(s.numeric) {
		return position - 1, nil
	}
	all := s.columnsWhere(func(int) bool { return true })
	if s.names == nil {
		return 0, fmt.Errorf("there is no column %s, and no header; pass %s with a position: %s",
			quote(column), flag, s.list(all))
	}
	return 0, fmt.Errorf("there is no column %s; pass %s with one of %s", quote(column), flag, s.list(all))
}

// isIndex recognises the row labels that R and pandas write.
func (s *schema) isIndex(i int) bool {
	return len(s.names) > 1 && (i == 0 && len(s.names[0]) == 0 || string(s.names[i]) == "Unnamed: 0" ||
		bytes.HasPrefix(s.names[i], []byte("__index_level_")))
}

func (s *schema) columnsWhere(keep func(int) bool) (columns []int) {
	for i := range s.numeric {
		if keep(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (s *schema) name(i int) string {
	if s.names == nil {
		return ""
	}
	return string(s.names[i])
}

// list spells columns for a message, by name or else by position.
func (s *schema) list(columns []int) string {
	return listed(len(columns), func(i int) string {
		if name := s.name(columns[i]); name != "" {
			return quote(name)
		}
		return strconv.Itoa(columns[i] + 1)
	})
}

// matchName returns the cells that equal name, or failing that those that differ
// only in case and surrounding space.
func matchName(cells [][]byte, name string) []int {
	var exact, loose []int
	trimmed := bytes.TrimSpace([]byte(name))
	for i, cell := range cells {
		if string(cell) == name {
			exact = append(exact, i)
		} else if bytes.EqualFold(bytes.TrimSpace(cell), trimmed) {
			loose = append(loose, i)
		}
	}
	if exact != nil {
		return exact
	}
	return loose
}
