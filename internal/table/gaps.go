package table

import "fmt"

// gaps counts the incomplete rows in a stretch of the file. A blank row is one of them
// only if data follows: spreadsheets and editors leave such rows at the end.
type gaps struct {
	rows, blanks      int // blanks are those since the last row with a value
	first, firstBlank place
	weight            float64
	hasRows           bool
}

func (g *gaps) add(rows int, at place, weight float64) {
	if g.rows == 0 {
		g.first = at
	}
	g.rows, g.weight = g.rows+rows, g.weight+weight
}

func (g *gaps) addBlank(at place) { g.join(gaps{blanks: 1, firstBlank: at}) }

func (g *gaps) sawRow() {
	if g.hasRows = true; g.blanks > 0 {
		g.add(g.blanks, g.firstBlank, 0)
		g.blanks = 0
	}
}

// join appends the stretch that follows.
func (g *gaps) join(next gaps) {
	if next.hasRows {
		g.sawRow()
		g.add(next.rows, next.first, next.weight)
	}
	if g.blanks == 0 {
		g.firstBlank = next.firstBlank
	}
	g.blanks += next.blanks
}

func (g *gaps) warning(noun, detail string) string {
	first := "first on"
	if g.rows == 1 {
		first = "on"
	}
	return fmt.Sprintf("dropped %s%s (%s %v)", plural(g.rows, noun), detail, first, g.first)
}
