package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/internal/numeral"
)

// A query is one of a model's functions, and the points at which it is wanted.
type query struct {
	name, usage string
	evaluate    func(dist.Model, float64) (float64, error)
	points      []float64
}

type answer struct {
	At    jsonNumber `json:"at"`
	Value jsonNumber `json:"value"`
}

func (a *app) evalCommand() *cobra.Command {
	queries := []*query{
		{name: "quantile", usage: "quantiles at this `LIST` of probabilities", evaluate: dist.Model.Quantile},
		{name: "cdf", usage: "probability of at most each value in `LIST`", evaluate: infallible(dist.Model.CDF)},
		{
			name: "sf", usage: "probability of more than each value in `LIST`; accurate when tiny",
			evaluate: infallible(dist.Model.Survival),
		},
		{name: "pdf", usage: "density at each value in `LIST`", evaluate: infallible(dist.Model.PDF)},
	}
	cmd := &cobra.Command{
		Use:   "eval MODEL",
		Short: "Print a model's quantiles, probabilities and densities",
		Long: "Print a model's quantiles, probabilities and densities.\n\n" + modelHelp +
			"\nA LIST is numbers with commas between them. Flags may be repeated.",
		Example: `  monge eval model.json --quantile 0.5,0.9,0.99
  monge eval 'gev(mu=3.87,scale=0.198,xi=-0.05)' --sf 4.5,5 --json`,
		Args: oneArgument(wantedModel),
		PreRunE: func(*cobra.Command, []string) error {
			if queries = slices.DeleteFunc(queries, func(q *query) bool { return q.points == nil }); len(queries) == 0 {
				return errors.New("say what to evaluate with --quantile, --cdf, --sf or --pdf, " +
					"as in --quantile 0.5,0.99")
			}
			return nil
		},
		RunE: work(func(_ context.Context, model string) error { return a.eval(model, queries) }),
	}
	cmd.Flags().SortFlags = false
	for _, q := range queries {
		cmd.Flags().Var(listFlag(q.add), q.name, q.usage)
	}
	return cmd
}

func infallible(f func(dist.Model, float64) float64) func(dist.Model, float64) (float64, error) {
	return func(m dist.Model, x float64) (float64, error) { return f(m, x), nil }
}

func (q *query) add(text string) error {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) {
		return fmt.Errorf("%.40q is not a number; write a list such as 0.5,0.99", text)
	}
	q.points = append(q.points, x)
	_, err = q.evaluate(dist.Model{}, x) // every model accepts the same points
	return err
}

func (a *app) eval(argument string, queries []*query) error {
	model, err := a.loadModel(argument)
	if err != nil {
		return err
	}
	answers, rows := map[string][]answer{}, [][]string{{"function", "at", "value"}}
	for _, q := range queries {
		for _, x := range q.points {
			value, err := q.evaluate(model, x)
			if err != nil {
				return err
			}
			answers[q.name] = append(answers[q.name], answer{jsonNumber(x), jsonNumber(value)})
			rows = append(rows, []string{q.name, numeral.Exact(x), numeral.Exact(value)})
		}
	}
	if !a.json {
		return printResult([]byte(formatTable(rows)))
	}
	text, err := jsonLine(answers)
	if err != nil {
		return err
	}
	return printResult(text)
}
