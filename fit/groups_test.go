package fit_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/testkit"
)

func TestGroupsAreFittedInOrderAndFailAlone(t *testing.T) {
	unread := errors.New("unread")
	groups := []fit.Group{{Err: unread}, {Data: get(empirical.FromValues([]float64{7, 7}))(t)}}
	for mean := 2.0; mean < 1500; mean++ {
		groups = append(groups, fit.Group{Data: get(empirical.FromValues([]float64{mean - 1, mean, mean + 1}))(t)})
	}
	got := slices.Collect(fit.Groups(t.Context(), groups, named(t, "normal", 1)))
	if _, refused := errors.AsType[*fit.Refusal](got[1].Err); len(got) != len(groups) || got[0].Err != unread ||
		!refused {
		t.Fatalf("%d groups, which begin with %v", len(got), got[:2])
	}
	for i, g := range got[2:] {
		testkit.Near(t, "mean", g.Result.Parameters[0].Value, float64(i+2), 1e-9)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	seen := 0
	for range fit.Groups(ctx, groups, named(t, "normal", 1)) {
		seen++
		cancel()
	}
	if seen != 1 {
		t.Errorf("%d groups came after the first", seen-1)
	}
}
