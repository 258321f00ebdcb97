package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf8"
)

// Binary is a table of yes/no variables, as its distinct rows.
type Binary struct {
	Names    []string    // V1, V2, … by position when there is no header
	Levels   [][2]string // each variable's labels for 0 and for 1
	Weights  []float64   // positive, one for each row
	Warnings []string
	patterns []uint64 // variable j is bit j%64 of word j/64 of a row
}

// Row fills dst, which has an element for each variable, with distinct row i.
func (t *Binary) Row(dst []bool, i int) {
	pattern := t.patterns[i*wordsFor(len(dst)):]
	for j := range dst {
		dst[j] = bitOf(pattern, j) == 1
	}
}

// BinaryOptions says which columns to read. A column is a name or a position, as in Options.
type BinaryOptions struct {
	Dialect
	Columns []string // the variables; nil is all but the counts and an unnamed index
	Weights string   // "" is the column named count, unless that is a yes/no item
	// Accept, unless nil, may refuse the variables before the rows are read.
	Accept func(names []string) error
}

// ReadBinary reads variables that each take two levels in the complete rows of
// positive weight. It opens path and ends with ctx as ReadColumn does.
func ReadBinary(ctx context.Context, path string, stdin io.Reader, opts BinaryOptions) (Binary, error) {
	return readBinary(ctx, path, stdin, opts, defaultLimits())
}

func readBinary(ctx context.Context, path string, stdin io.Reader, opts BinaryOptions, lim limits) (Binary, error) {
	o := &opener{Options: Options{Dialect: opts.Dialect, Weights: opts.Weights}, limits: lim}
	o.levels = append([]string{}, opts.Columns...)
	return withSource(ctx, path, stdin, o, func(ctx context.Context, src *source) (Binary, error) {
		v, err := chooseVariables(src, opts)
		if err == nil && opts.Accept != nil {
			err = opts.Accept(v.variableNames)
		}
		if err != nil {
			return Binary{}, err
		}
		r := binaryReader{
			binaryRoles: v, mark: cmp.Or(byte(opts.Decimal), src.mark), tallyBytes: lim.tallyBytes,
			levels: make([]levels, len(v.variables)), tally: newTally(len(v.variables)),
		}
		if err := processBlocks(ctx, src, v.taken, r.begin, r.finish); err != nil {
			return Binary{}, err
		}
		r.tally.close(r.sortLevels())
		return r.result()
	})
}

// binaryReader joins the blocks of a yes/no table.
type binaryReader struct {
	*binaryRoles
	mark       byte
	tallyBytes int
	levels     []levels
	tally      *tally // a bit is an index into levels
	dropped    gaps
	zeroCounts bool
}

func (r *binaryReader) begin(b block, p *binaryPart) func() {
	mark := r.mark
	return func() { p.parse(r.binaryRoles, b, mark) }
}

func (r *binaryReader) finish(b block, p *binaryPart) (err error) {
	if errors.Is(p.err, errNeedsDecimal) {
		if r.mark == 0 {
			r.mark, err = detectDecimal(r.walk(b), []int{r.weights})
			if err != nil {
				return err
			}
		}
		r.begin(b, p)()
	}
	swapped := make([]uint64, r.tally.words) // the variables whose levels the block met in the other order
	for j, column := range p.columns {
		for i, l := range column.levels {
			if r.levels[j].add(l) != i {
				swapped[j/64] |= 1 << (j % 64)
			}
		}
	}
	if err := r.thirdLevel(b); err != nil {
		return err
	}
	if p.err != nil {
		return p.err
	}
	flip(p.patterns, swapped)
	r.tally.add(p.patterns, p.weights)
	r.dropped.join(p.dropped)
	if r.zeroCounts = r.zeroCounts || p.zeroCounts; r.zeroCounts && r.mayBeItem {
		return fmt.Errorf("column %s may be a yes/no item; pass --weights none if it is, "+
			"or name it with --weights if it holds counts", r.describe(r.weights))
	}
	if r.tally.bytes() > r.tallyBytes {
		return fmt.Errorf("the distinct rows take more than the limit of %d MiB; "+
			"use a sample of them, or fewer --columns", r.tallyBytes>>20)
	}
	return nil
}

// thirdLevel reports the first third level, which is in b if there is one.
func (r *binaryReader) thirdLevel(b block) error {
	j := -1
	for k, ls := range r.levels {
		if len(ls) > 2 && (j < 0 || ls[2].line < r.levels[j][2].line) {
			j = k
		}
	}
	if j < 0 {
		return nil
	}
	ls, record := r.levels[j], r.walk(b)
	for record.line < ls[2].line && record.next() {
	}
	switch {
	case isComment(record.raw, record.sep):
		return errComment(&record.splitter)
	case summaryLabel(record.cells) != nil &&
		!slices.ContainsFunc(ls, func(l level) bool { return l.key.rank == labelLevel && l.line < record.line }):
		return lineError{place{line: record.line}, errSummary(string(record.raw), "; delete it")}
	}
	remedy := "correct it, pass it to --missing if it is no answer, recode the column to two levels, " +
		"or leave it out with --columns"
	notCount := func(l level) bool { return l.key.rank != numberLevel || l.key.value < 0 }
	if r.weights < 0 && !slices.ContainsFunc(ls, notCount) {
		remedy += "; if it holds counts, name it with --weights"
	}
	ls = ls.oddOneLast()
	return lineErrorf(ls[2].line, "column %s has a third level, %s, beside %s (line %d) and %s (line %d); %s",
		r.describe(r.variables[j]), quote(ls[2].label), quote(ls[0].label), ls[0].line,
		quote(ls[1].label), ls[1].line, remedy)
}

// sortLevels puts the level that counts as 1 second, and returns the variables that this changed.
func (r *binaryReader) sortLevels() (swapped []uint64) {
	swapped = make([]uint64, r.tally.words)
	for j, ls := range r.levels {
		if len(ls) == 2 && ls[0].key.outranks(ls[1].key) {
			slices.Reverse(ls)
			swapped[j/64] |= 1 << (j % 64)
		}
	}
	return swapped
}

func (r *binaryReader) result() (Binary, error) {
	if err := r.checkRows(); err != nil {
		return Binary{}, err
	}
	t := Binary{Names: r.variableNames, patterns: r.tally.patterns, Weights: r.tally.weights, Warnings: r.warnings}
	varying := r.tally.varying()
	for j, ls := range r.levels {
		if bitOf(varying, j) == 0 {
			return Binary{}, r.errConstant(j)
		}
		t.Levels = append(t.Levels, [2]string{ls[0].label, ls[1].label})
		for _, text := range []string{t.Names[j], ls[0].label, ls[1].label} {
			if !utf8.ValidString(text) {
				return Binary{}, errEncoding(text)
			}
		}
	}
	if detail := ""; r.dropped.rows > 0 {
		if r.weights >= 0 && r.dropped.weight > 0 {
			detail = fmt.Sprintf(" with a total count of %.10g", r.dropped.weight)
		}
		t.Warnings = append(t.Warnings, r.dropped.warning("incomplete row", detail))
	}
	return t, nil
}

// checkRows reports a table that has no rows to fit, or too much weight.
func (r *binaryReader) checkRows() error {
	total := 0.0
	for _, w := range r.tally.weights {
		total += w
	}
	empty := slices.IndexFunc(r.levels, func(ls levels) bool { return len(ls) == 0 })
	switch {
	case math.IsInf(total, 0):
		return errors.New("the counts add up to more than 1.8e308; divide them by a constant")
	case total > 0:
		return nil
	case empty >= 0:
		return fmt.Errorf("column %s has no values, so no row is complete; fill it in, or leave it out with --columns",
			r.describe(r.variables[empty]))
	case r.weights >= 0 && r.dropped.weight == 0 && !r.zeroCounts:
		return fmt.Errorf("column %s has no counts; fill it in, or delete it if each row is one observation",
			r.describe(r.weights))
	case r.zeroCounts:
		return fmt.Errorf("every complete row has a count of 0; check column %s", r.describe(r.weights))
	}
	return fmt.Errorf("no row is complete (%s with a missing value); "+
		"leave out the columns with most gaps with --columns", plural(r.dropped.rows, "row"))
}

func (r *binaryReader) errConstant(j int) error {
	ls, where := r.levels[j], "row"
	if r.zeroCounts && (len(ls) > 1 || r.dropped.rows > 0) {
		where += " whose count is above 0"
	}
	if r.dropped.rows > 0 {
		where = fmt.Sprintf("complete %s (%s dropped)", where, plural(r.dropped.rows, "incomplete row"))
	}
	return fmt.Errorf("column %s is constant: it is %s in every %s; leave it out with --columns, or delete it",
		r.describe(r.variables[j]), quote(ls[bitOf(r.tally.patterns, j)].label), where)
}
