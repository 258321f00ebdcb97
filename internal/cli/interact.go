package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/monge-go/monge/interact"
	"github.com/monge-go/monge/internal/report"
	"github.com/monge-go/monge/internal/table"
)

// interactFlags are the flags of monge interact.
type interactFlags struct {
	input     table.BinaryOptions
	options   interact.Options
	out, plot string
}

func (a *app) interactCommand() *cobra.Command {
	var f interactFlags
	cmd := &cobra.Command{
		Use:   "interact FILE",
		Short: "Fit an Ising or log-linear model to yes/no variables",
		Long: `Fit an Ising or log-linear model to yes/no variables.

FILE is a table as fit reads it, or - for standard input. A row is one observation,
or as many as its column "count" says. Each other column has two levels: 0/1, -1/1,
yes/no, true/false or any two labels. Rows with a missing value are dropped.

The fit is exact up to 30 variables. Beyond that, use --pseudolikelihood.`,
		Example: `  monge interact examples/titanic.csv --plot couplings.png
  monge interact examples/titanic.csv --terms 'female:survived,first_class:survived' --coding binary
  monge interact examples/titanic.csv --l1 0.05 --out model.json && monge sample model.json -n 100`,
		Args:    oneArgument("a FILE of yes/no variables, or - for standard input"),
		PreRunE: func(*cobra.Command, []string) error { return f.options.Check() },
		RunE:    work(func(ctx context.Context, path string) error { return a.interact(ctx, path, f) }),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(namesFlag(&f.input.Columns), "columns",
		"comma-separated `NAMES` or positions of the variables (default all columns)")
	flags.StringVar(&f.input.Weights, "weights", "",
		"the `COLUMN` of counts or weights, or none (default count, unless that is a yes/no item)")
	flags.Var(countFlag(&f.options.Order, 1), "order", "fit every term of up to `K` variables (default 2)")
	flags.Var(parsedFlag(f.addTerms), "terms",
		"fit these `TERMS`, such as 'a:b,b:c:d', the terms within them, and the main effects")
	flags.Var(lowerCaseFlag(&f.options.Coding), "coding",
		"`CODING` of 0 and 1: spin (-1, +1), parity (+1, -1) or binary (0, 1) (default spin)")
	flags.Var(lowerCaseFlag(&f.options.Method), "method",
		"`METHOD` of descent: gradient, fisher, wasserstein, fisher-proximal or wasserstein-proximal "+
			"(default fisher)")
	flags.Var(numberFlag(&f.options.L1), "l1",
		"penalty `LAMBDA` for each observation, which sets weak interactions to 0")
	flags.BoolVar(&f.options.Pseudolikelihood, "pseudolikelihood", false,
		"fit a pairwise model of up to 1000 variables, approximately")
	flags.Var(countFlag(&f.options.MaxIterations, 1), "max-iterations",
		"take at most `N` steps (default set by the method)")
	flags.Var(outputFlag(&f.out), "out", "save the fit as JSON in `FILE`, for sample")
	flags.Var(plotFlag(&f.plot), "plot", "draw the couplings in `FILE`: .svg, .png or .pdf")
	flags.StringVar(&f.input.Sheet, "sheet", "", sheetUsage)
	registerDialect(flags, &f.input.Dialect)
	return cmd
}

func lowerCaseFlag[T ~string](dst *T) parsedFlag {
	return func(text string) error {
		*dst = T(strings.ToLower(text))
		return nil
	}
}

func (f *interactFlags) addTerms(list string) (err error) {
	f.options.Terms, err = appendTerms(f.options.Terms, list)
	return err
}

// checkSize refuses a model past a limit, and names the flags that get round it.
func (f *interactFlags) checkSize(names []string) error {
	err := f.options.CheckSize(len(names))
	if errors.Is(err, interact.ErrTooLarge) {
		return fmt.Errorf("%w (--pseudolikelihood; --columns chooses variables)", err)
	}
	return err
}

func (a *app) interact(ctx context.Context, path string, f interactFlags) error {
	if err := a.checkOutputs([]string{path}, interactionFile.at(f.out), plotFile.at(f.plot)); err != nil {
		return err
	}
	f.input.Accept = f.checkSize
	data, warnings, err := a.readVariables(ctx, path, f.input)
	if err != nil {
		return err
	}
	warn(warnings)

	f.options.Progress = func(stage string, fraction float64) { a.spinner.describe(withBar(stage, fraction)) }
	a.spinner.start("fitting")
	result, err := interact.Fit(ctx, data, f.options)
	a.spinner.stop()
	if err != nil {
		return fmt.Errorf("%s: %w", displayName(path), err)
	}
	warn(result.Warnings)
	result.Warnings = slices.Concat(warnings, result.Warnings)

	var printed []byte
	if a.json || f.out != "" {
		if printed, err = jsonLine(result); err != nil {
			return err
		}
	}
	// Files come first, because a closed pipe ends the process. One that fails does not lose the result.
	var outErr, plotErr error
	if f.out != "" {
		outErr = a.writeFile(f.out, printed)
	}
	if f.plot != "" {
		plotErr = a.writeCouplings(f.plot, result)
	}
	if !a.json {
		printed = []byte(describeInteractions(result))
	}
	return errors.Join(outErr, plotErr, printResult(printed))
}

func (a *app) readVariables(
	ctx context.Context, path string, options table.BinaryOptions,
) (*interact.Data, []string, error) {
	a.startReading(path)
	defer a.spinner.stop()
	t, err := table.ReadBinary(ctx, path, os.Stdin, options)
	if err != nil {
		return nil, nil, err
	}
	variables, row := make([]interact.Variable, len(t.Names)), make([]bool, len(t.Names))
	for j, name := range t.Names {
		variables[j] = interact.Variable{Name: name, Levels: t.Levels[j]}
	}
	data, err := interact.NewData(variables...)
	for i := 0; err == nil && i < len(t.Weights); i++ {
		t.Row(row, i)
		err = data.Add(row, t.Weights[i])
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", displayName(path), err)
	}
	return data, t.Warnings, nil
}

// withBar is a stage of the work, followed by a bar of the fraction that is done.
func withBar(stage string, fraction float64) string {
	const width = 20
	if !(fraction >= 0 && fraction <= 1) {
		return stage
	}
	return fmt.Sprintf("%s [%-*s] %3.0f%%", stage, width, strings.Repeat("=", int(fraction*width)), 100*fraction)
}

func (a *app) writeCouplings(path string, result *interact.Result) error {
	format, err := report.FormatOf(path)
	if err != nil {
		return err
	}
	figure, err := report.Couplings(result.Model, interactionTitle(result), format)
	if err != nil {
		return fmt.Errorf("cannot draw %s: %w", displayName(path), err)
	}
	return a.writeFile(path, figure)
}
