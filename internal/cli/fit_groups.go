package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/parallel"
	"github.com/monge-go/monge/internal/report"
)

const (
	groupsAtATime = 1024 // are written out together, on all cores
	shownWarnings = 5
)

// A fittedGroup has its result, or its error, written out.
type fittedGroup struct {
	fit.Group
	json  []byte
	cells []string // of its row in a table or in CSV
}

// A groupFitter fits groups in their order, and gathers what can be written only at the end.
type groupFitter struct {
	*app
	fitFlags
	in             groups
	sheet          sheet
	saved, printed []byte
	rows           [][]string
	reported       []report.Group
	failed, warned int
	notes          []string // the first few warnings
}

func (a *app) fitGroups(ctx context.Context, in groups, about report.About, f fitFlags) error {
	if f.plot+f.trace != "" {
		return errOneFitOnly
	}
	g := &groupFitter{app: a, fitFlags: f, in: in, sheet: newSheet(in.by, f.options)}
	if f.csv {
		if err := printResult(csvLines(g.sheet.header)); err != nil {
			return err
		}
	}
	members := make([]fit.Group, len(in.members))
	for i, m := range in.members {
		members[i] = fit.Group{Key: m.Key, Data: m.Data, Err: m.Err}
	}
	var batch []fit.Group
	done := 0
	a.spinner.start(fmt.Sprintf("fitting group 1 of %d", len(members)))
	defer a.spinner.stop()
	for group := range fit.Groups(ctx, members, f.options) {
		if group.Err == nil {
			noteSource(group.Result, in.members[done])
		}
		if batch, done = append(batch, group), done+1; len(batch) < groupsAtATime && done < len(members) {
			continue
		}
		a.spinner.stop()
		if err := printResult(g.take(parallel.Map(batch, g.format))); err != nil {
			return err
		}
		if batch = batch[:0]; done < len(members) {
			a.spinner.start(fmt.Sprintf("fitting group %d of %d", done+1, len(members)))
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return g.finish(about)
}

func (g *groupFitter) format(group fit.Group) fittedGroup {
	fitted := fittedGroup{Group: group}
	if fitted.Err = nameFlags(group.Result, group.Err); g.json || g.out != "" {
		fitted.json = g.groupLine(&fitted)
	}
	if g.csv {
		fitted.cells = g.sheet.row(fitted.Group)
	} else if !g.json {
		fitted.cells = groupRow(fitted.Group)
	}
	return fitted
}

// groupLine is the result's JSON with the group in front, or the group and its error.
func (g *groupFitter) groupLine(fitted *fittedGroup) []byte {
	var rest []byte
	if fitted.Err == nil {
		rest, fitted.Err = fitted.Result.MarshalJSON()
	}
	if fitted.Err != nil {
		fitted.Result, rest = nil, fmt.Appendf(nil, `{"error":%s}`, appendJSONString(nil, fitted.Err.Error()))
	}
	return slices.Concat(appendGroupJSON([]byte(`{"group":`), g.in.by, fitted.Key), []byte(","), rest[1:], []byte("\n"))
}

// take notes some fitted groups, and returns what can be printed of them at once.
func (g *groupFitter) take(fitted []fittedGroup) (printed []byte) {
	rows := make([][]string, 0, len(fitted))
	printed = g.printed[:0]
	for _, one := range fitted {
		if one.Err != nil {
			g.failed++
		} else if len(one.Result.Warnings) > 0 {
			if g.warned++; g.warned <= shownWarnings {
				g.notes = append(g.notes, g.name(one.Key)+": "+one.Result.Warnings[0])
			}
		}
		if g.out != "" {
			g.saved = append(g.saved, one.json...)
		}
		if g.report != "" {
			g.reported = append(g.reported, report.Group{
				Name: g.name(one.Key), Data: one.Data, Result: one.Result, Err: one.Err,
			})
		}
		if rows = append(rows, one.cells); g.json {
			printed = append(printed, one.json...)
		}
	}
	if g.csv {
		return csvLines(rows...)
	}
	if !g.json {
		g.rows = append(g.rows, rows...)
	}
	g.printed = printed
	return printed
}

func (g *groupFitter) name(key []string) string {
	pairs := make([]string, len(key))
	for i, value := range key {
		pairs[i] = g.in.by[i] + "=" + value
	}
	return strings.Join(pairs, ", ")
}

func (g *groupFitter) finish(about report.About) error {
	all := len(g.in.members)
	warn(g.notes)
	if g.warned > shownWarnings {
		notify("warning", fmt.Sprintf("%d of %d groups have warnings, which --json and --csv list", g.warned, all))
	}
	var err error
	if g.failed == all {
		err = fmt.Errorf("%s: no group could be fitted; each one's error says why", g.in.source)
	} else {
		if g.failed > 0 {
			notify("warning", fmt.Sprintf("%d of %d groups could not be fitted; each one's error says why",
				g.failed, all))
		}
		err = errors.Join(
			g.writeIfNamed(g.out, func() ([]byte, error) { return g.saved, nil }),
			g.writeIfNamed(g.report, func() ([]byte, error) { return report.GroupsPage(g.reported, about) }),
		)
	}
	if g.rows == nil {
		return err
	}
	return errors.Join(printResult([]byte(groupTable(g.in.by, g.options, g.rows))), err)
}
