package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/monge-go/monge/internal/table"
)

// inputFlags say what to read from a data file.
type inputFlags struct{ table.Options }

func (f *inputFlags) register(flags *pflag.FlagSet) {
	flags.Var(parsedFlag(f.addColumn), "column", "the column's `NAME` or position; repeat it to read each "+
		"(default the intervals in lower and upper, or the only numeric column)")
	flags.StringVar(&f.Weights, "weights", "",
		"the `COLUMN` of counts or weights, or none (default count or freq, beside intervals or distinct values)")
	flags.Var(namesFlag(&f.By), "by", "comma-separated `COLUMNS` or Prometheus labels whose values make the groups")
	flags.StringVar(&f.Event, "event", "",
		"the `COLUMN[=VALUE]` that marks failures, so that other rows are right-censored; or none")
	flags.StringVar(&f.Censored, "censored", "", "the `COLUMN[=VALUE]` that marks right-censored rows")
	flags.StringVar(&f.Entry, "entry", "",
		"the `COLUMN` that each row had to exceed to be seen: late entry, a deductible")
	flags.StringVar(&f.Lower, "lower", "", "the `COLUMN` of lower bounds; an empty one is open (default lower)")
	flags.StringVar(&f.Upper, "upper", "", "the `COLUMN` of upper bounds; an empty one is open (default upper)")
	flags.StringVar(&f.Time, "time", "", "the `COLUMN` of dates or years, or none")
	flags.Var(choiceFlag(&f.DateOrder, "dmy", "mdy"), "date-order", "the `ORDER` of a date like 01/02/2024: dmy or mdy")
	flags.StringVar(&f.Metric, "metric", "", "read the stored histogram of this `NAME`, as from Prometheus")
	flags.StringVar(&f.Sheet, "sheet", "", sheetUsage)
	f.registerValues(flags)
}

const sheetUsage = "the Excel sheet's `NAME` or position (default the only one with numbers)"

// registerValues adds the flags that say how any column of values is written.
func (f *inputFlags) registerValues(flags *pflag.FlagSet) {
	flags.Var(parsedFlag(f.setUnit), "unit",
		"convert durations such as 247ms to this `UNIT`: ns, us, ms, s, min, h, d or w")
	registerDialect(flags, &f.Dialect)
	flags.BoolVar(&f.AllRows, "all-rows", false, "take rows that look like totals for data")
}

// registerDialect adds the flags that say how any table is written.
func registerDialect(flags *pflag.FlagSet, d *table.Dialect) {
	flags.Var(decimalFlag(&d.Decimal), "decimal", "the decimal `MARK` of an ambiguous file: . (point) or , (comma)")
	flags.Var(parsedFlag(func(name string) error {
		d.Encoding = name
		return table.CheckEncoding(name)
	}), "encoding", "the `NAME` of a text encoding other than UTF-8 or UTF-16, such as windows-1252")
	flags.Var(namesFlag(&d.Missing), "missing",
		"more comma-separated `CODES` for a missing value, such as -999; or none")
	flags.Var(choiceFlag(&d.Header, "yes", "no"), "header", "whether an ambiguous first row has names: `yes|no`")
}

func (f *inputFlags) addColumn(name string) error {
	if f.Column == "" {
		f.Column = name
	} else {
		f.MoreColumns = append(f.MoreColumns, name)
	}
	return nil
}

func (f *inputFlags) setUnit(unit string) error {
	f.Unit = unit
	return table.CheckUnit(unit)
}

// namesFlag reads a comma-separated list, in which quotes protect a comma, and may be repeated.
func namesFlag(dst *[]string) parsedFlag {
	return func(list string) error {
		names, err := splitNames(list, ',')
		*dst = append(*dst, names...)
		return err
	}
}

func choiceFlag[S ~string](dst *S, choices ...string) parsedFlag {
	return func(text string) error {
		if *dst = S(strings.ToLower(text)); !slices.Contains(choices, string(*dst)) {
			return errors.New("use " + strings.Join(choices, " or "))
		}
		return nil
	}
}

// groups are the observations of a data file.
type groups struct {
	by       []string // the grouping columns or labels; with none there is one member for each column
	members  []table.Group
	column   string // what was measured; "" if the file does not say, or there are several columns
	source   string // the file and column, for messages
	warnings []string
}

// groupByColumn makes the name of each member's column the first of its keys.
func (g *groups) groupByColumn() {
	g.by = slices.Concat([]string{"column"}, g.by)
	for i, m := range g.members {
		g.members[i].Key = slices.Concat([]string{m.Column}, m.Key)
	}
}

// readGroups fails if no group has data, so the only member of a file has no error.
func (a *app) readGroups(ctx context.Context, path string, options table.Options) (groups, error) {
	return a.readOpenGroups(ctx, path, nil, options)
}

// readOpenGroups reads the file's text from opened, unless that is nil.
func (a *app) readOpenGroups(
	ctx context.Context, path string, opened io.Reader, options table.Options,
) (groups, error) {
	a.startReading(path)
	defer a.spinner.stop()
	name, stdin := path, io.Reader(os.Stdin)
	if opened != nil {
		name, stdin = "-", opened
	}
	members, contents, err := table.ReadGroups(ctx, name, stdin, options)
	if cause := errors.Unwrap(err); cause != nil && name != path {
		err = fmt.Errorf("%s: %w", displayName(path), cause)
	}
	if err != nil {
		return groups{}, err
	}
	in := groups{
		by: contents.By, members: members,
		source: displayName(path), warnings: contents.Warnings,
	}
	if len(contents.Columns) == 1 {
		in.column = contents.Columns[0].Name
	}
	if contents.IsMetric && in.column != "" {
		in.source += fmt.Sprintf(", metric %.200q", in.column)
	} else if in.column != "" {
		in.source += fmt.Sprintf(", column %.40q", in.column)
	}
	runtime.GC() // the raw rows are a third of the heap, and the fit can reuse their space
	return in, nil
}

func (a *app) startReading(path string) {
	if path != "-" || !term.IsTerminal(int(os.Stdin.Fd())) { // a spinner would overwrite what is typed
		a.spinner.start("reading")
	}
}

func decimalFlag(dst *rune) parsedFlag {
	return func(mark string) error {
		switch strings.ToLower(mark) {
		case ".", "point":
			*dst = '.'
		case ",", "comma":
			*dst = ','
		default:
			return errors.New("use . (point) or , (comma)")
		}
		return nil
	}
}

func warn(warnings []string) {
	for _, warning := range warnings {
		notify("warning", warning)
	}
}
