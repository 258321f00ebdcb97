package table

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/monge-go/monge/empirical"
)

// A Batch is consecutive rows of a file, less those with missing values. Each is a
// valid [empirical.Interval], whose weight may be 0. The batches of one file have the
// same nil fields.
type Batch struct {
	Lower   []float64
	Upper   []float64 // nil when the file holds exact values, which are in Lower
	Weights []float64 // nil when each row counts once
	Groups  []int     // indices of [Contents.Keys]; nil when there is one group, 0

	expected estimate
}

// An estimate is the number of rows in a whole file, or 0 if nothing says.
type estimate struct {
	rows  int
	exact bool
}

// Len is the number of rows.
func (b *Batch) Len() int { return len(b.Lower) }

// Row returns row i and its group.
func (b *Batch) Row(i int) (group int, row empirical.Interval) {
	row = empirical.Interval{Lower: b.Lower[i], Upper: b.Lower[i], Weight: 1}
	if b.Upper != nil {
		row.Upper = b.Upper[i]
	}
	if b.Weights != nil {
		row.Weight = b.Weights[i]
	}
	if b.Groups != nil {
		group = b.Groups[i]
	}
	return group, row
}

// Contents describes the rows that a scan handed on.
type Contents struct {
	Name     string // of the column of exact values or the metric; otherwise ""
	IsMetric bool
	By       []string // the grouping columns or labels; with none there is one group
	// Keys has each group's value for each of By, in the order in which the groups first
	// appear. A group whose values are all missing has a key and no rows.
	Keys     [][]string
	Warnings []string // e.g. "dropped 3 missing values (first on line 7)"
}

// Scan hands the rows of a file to consume in file order, one batch at a time, and
// stops at the first error. It fails if there are no rows. A batch is valid only during
// its call. Except for workbooks and Prometheus text, which are loaded whole, memory
// grows with the number of groups alone.
//
// The name's extension gives the format. The path "-" reads text from stdin.
//
// Scan returns ctx.Err() as soon as ctx is done and consume is not running. A read of stdin
// that is blocked at that moment is abandoned, so stdin must not be used afterwards.
func Scan(
	ctx context.Context, path string, stdin io.Reader, opts Options, consume func(*Batch) error,
) (Contents, error) {
	return scan(ctx, path, stdin, opts, defaultLimits(), consume)
}

func scan(
	ctx context.Context, path string, stdin io.Reader, opts Options, lim limits, consume func(*Batch) error,
) (Contents, error) {
	if err := checkDecimal(opts.Decimal); err != nil {
		return Contents{}, err
	}
	var consuming sync.Mutex // keeps an abandoned read away from the caller's state
	s := &stream{Options: opts, limits: lim, consume: func(b *Batch) error {
		consuming.Lock()
		defer consuming.Unlock()
		if err := ctx.Err(); err != nil {
			return err
		}
		return consume(b)
	}}
	contents, err := interruptibly(ctx, path, func() (Contents, error) {
		if err := s.read(ctx, path, stdin); err != nil {
			return Contents{}, err
		}
		return s.contents()
	})
	consuming.Lock()
	defer consuming.Unlock()
	return contents, err
}

// read chooses the format.
func (s *stream) read(ctx context.Context, path string, stdin io.Reader) error {
	name := strings.ToLower(path)
	extension := filepath.Ext(name)
	workbook := extension == ".xlsx" || extension == ".xlsm"
	info, err := os.Stat(path)
	switch {
	case s.Sheet != "" && !workbook:
		return errors.New("only an Excel workbook, named .xlsx, has sheets; leave out --sheet")
	case s.Metric != "" || filepath.Ext(strings.TrimSuffix(name, ".gz")) == ".prom":
		return s.readPrometheus(ctx, path, stdin)
	case path != "-" && err == nil && info.IsDir():
		return s.readParquetFolder(ctx, path)
	case isParquetName(name):
		return s.readParquet(path)
	case extension == ".npy":
		return s.readNumPy(path)
	case workbook:
		return s.readWorkbook(ctx, path)
	}
	return s.readText(ctx, path, stdin)
}
