package table

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/internal/parallel"
)

// A Group is the observations that share a key. It has Data, or Err says why not.
type Group struct {
	Key  []string
	Data *empirical.Data
	Err  error
}

// ReadGroups collects what [Scan] hands on, and lists the groups in [Contents.Order].
// It fails unless at least one group has data.
func ReadGroups(ctx context.Context, path string, stdin io.Reader, opts Options) ([]Group, Contents, error) {
	return readGroups(ctx, path, stdin, opts, defaultLimits())
}

func readGroups(
	ctx context.Context, path string, stdin io.Reader, opts Options, lim limits,
) ([]Group, Contents, error) {
	c := collector{limits: lim}
	contents, err := scan(ctx, path, stdin, opts, lim, c.add)
	if err != nil {
		return nil, Contents{}, err
	}
	c.reserve(len(contents.Keys) - 1)
	order := contents.Order()
	groups := make([]Group, len(order))
	parallel.Each(len(order), func(i int) {
		if g := &groups[i]; ctx.Err() == nil {
			g.Key = contents.Keys[order[i]]
			g.Data, g.Err = c.piles[order[i]].take()
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, Contents{}, err
	}
	for _, g := range groups {
		if g.Err == nil {
			return groups, contents, nil
		}
	}
	if err = groups[0].Err; len(contents.By) > 0 {
		err = fmt.Errorf("no group has data; in %s, %w", listQuoted(groups[0].Key), err)
	}
	return nil, Contents{}, fmt.Errorf("%s: %w", displayName(path), err)
}

// Column is one numeric column of a file.
type Column struct {
	Name     string    // header text as in the file; "" when there is no header
	Values   []float64 // finite, in file order
	Warnings []string
}

// ReadColumn collects a file of exact values with no weights or groups.
func ReadColumn(ctx context.Context, path string, stdin io.Reader, opts Options) (Column, error) {
	return readColumn(ctx, path, stdin, opts, defaultLimits())
}

func readColumn(ctx context.Context, path string, stdin io.Reader, opts Options, lim limits) (Column, error) {
	c := collector{limits: lim}
	contents, err := scan(ctx, path, stdin, opts, lim, func(b *Batch) error {
		if !b.isUnweighted() || b.Groups != nil {
			return errors.New("this holds intervals, weights or groups; pass --column alone to read one column")
		}
		return c.add(b)
	})
	if err != nil {
		return Column{}, err
	}
	return Column{contents.Name, c.piles[0].values.all(), contents.Warnings}, nil
}

// isUnweighted reports whether the rows are exact values that count once.
func (b *Batch) isUnweighted() bool { return b.Upper == nil && b.Weights == nil }

// A collector holds all rows of a file, by group.
type collector struct {
	limits limits
	rows   int
	piles  []pile
}

// A pile is one group's rows: values that count once, or else intervals.
type pile struct {
	values    valueStore
	intervals []empirical.Interval
}

func (c *collector) reserve(group int) {
	for len(c.piles) <= group {
		c.piles = append(c.piles, pile{})
	}
}

func (c *collector) add(b *Batch) error {
	c.rows += b.Len()
	if err := c.checkSize(b); err != nil {
		return err
	}
	if b.isUnweighted() && b.Groups == nil {
		c.reserve(0)
		c.piles[0].values.add(b.Lower, min(b.expected.rows+b.expected.rows/4, c.limits.values))
		return nil
	}
	for i := range b.Len() {
		group, row := b.Row(i)
		c.reserve(group)
		if p := &c.piles[group]; b.isUnweighted() {
			p.values.addOne(row.Lower)
		} else {
			p.intervals = append(p.intervals, row)
		}
	}
	return nil
}

// checkSize refuses a file as soon as it is clear that it has too many rows. The
// first rows of text may be shorter than the rest, so an early guess does not count.
func (c *collector) checkSize(b *Batch) error {
	limit, noun := c.limits.values, "values"
	if !b.isUnweighted() {
		limit, noun = c.limits.rows, "intervals or weighted values"
	}
	if e := b.expected; c.rows > limit || e.exact && e.rows > limit || c.rows > limit/20 && e.rows > limit+limit/4 {
		return fmt.Errorf("there are more than the limit of %d %s; "+
			"reduce them to a histogram with 'monge summarize', and use that", limit, noun)
	}
	return nil
}

// take empties the pile into data.
func (p *pile) take() (*empirical.Data, error) {
	values, intervals := p.values.all(), p.intervals
	*p = pile{}
	switch {
	case len(values) > 0:
		return empirical.FromValues(values)
	case len(intervals) > 0:
		return empirical.FromIntervals(intervals)
	}
	return nil, errors.New("every row has a missing value, so there are no observations")
}
