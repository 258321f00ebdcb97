package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/monge-go/monge/internal/table"
)

// inputFlags say what to read from a data file.
type inputFlags struct{ table.Options }

func (f *inputFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.Column, "column", "",
		"the column's `NAME` or position (default the intervals in lower and upper, or the only numeric column)")
	flags.StringVar(&f.Weights, "weights", "",
		"the `COLUMN` of counts or weights (default count, beside lower and upper)")
	flags.Var(parsedFlag(f.addBy), "by", "comma-separated `COLUMNS` or Prometheus labels whose values make the groups")
	flags.StringVar(&f.Sheet, "sheet", "", "the Excel sheet's `NAME` or position (default the only one with numbers)")
	flags.StringVar(&f.Metric, "metric", "", "read the histogram of this `NAME` from Prometheus text")
	flags.Var(decimalFlag(&f.Decimal), "decimal", decimalUsage)
}

func (f *inputFlags) addBy(list string) error {
	names, err := splitNames(list, ',')
	f.By = append(f.By, names...)
	return err
}

// groups are the observations of a data file.
type groups struct {
	by       []string // the grouping columns or labels; with none there is exactly one member
	members  []table.Group
	column   string // what was measured; "" if the file does not say
	source   string // the file and column, for messages
	warnings []string
}

// readGroups fails if no group has data, so the member of an ungrouped file has no error.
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
		by: contents.By, members: members, column: contents.Name,
		source: displayName(path), warnings: contents.Warnings,
	}
	if contents.IsMetric {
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

const decimalUsage = "the decimal `MARK` of an ambiguous file: . (point) or , (comma)"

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
