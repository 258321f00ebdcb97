//go:build unix

// Command cifar repeats the CIFAR-10 experiment of Li, Lin and Montúfar, "Affine natural proximal
// learning" (section 4.2). Stop it at any time: the same command continues from the last epochs.
//
//	go run ./studies/cifar -data DIR -work DIR
//	go run ./studies/cifar -work DIR -draw
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"

	"github.com/monge-go/monge/nn"
)

// A setting is one of the paper's five.
type setting struct {
	key, name string
	proximal  nn.Proximal
	inner     int
}

var settings = []setting{
	{"sgd", "SGD", nn.None, 1},
	{"sgd3", "SGD ×3", nn.None, 3},
	{"sgd5", "SGD ×5", nn.None, 5},
	{"order1", "Order 1", nn.Order1, 3},
	{"order2", "Order 2", nn.Order2, 5},
}

type study struct {
	data, work, figure, csv string
	seeds, epochs, jobs     int
}

func main() {
	var s study
	flag.StringVar(&s.data, "data", "", "the `folder` of CIFAR-10 in its binary layout")
	flag.StringVar(&s.work, "work", "", "the `folder` for checkpoints and results, 10 MB a run")
	flag.StringVar(&s.figure, "figure", filepath.Join("docs", "images", "cifar.png"), "the `file` for the figure")
	flag.StringVar(&s.csv, "csv", filepath.Join("studies", "cifar", "results.csv"),
		"the `file` for each epoch's results")
	flag.IntVar(&s.seeds, "seeds", 5, "runs of each setting")
	flag.IntVar(&s.epochs, "epochs", 6, "epochs of each run")
	flag.IntVar(&s.jobs, "jobs", runtime.GOMAXPROCS(0), "runs at a time, each on one core")
	draw := flag.Bool("draw", false, "train nothing, and report what is done so far")
	only := flag.Int("run", -1, "train only the run with this `number`, in this process")
	flag.Parse()
	if s.work == "" || s.data == "" && !*draw || min(s.seeds, s.epochs, s.jobs) < 1 || *only >= len(s.runs()) {
		log.Fatal("give -work, and -data or -draw, with counts of at least 1; -help lists the flags")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	switch {
	case *draw:
		err = s.report()
	case *only >= 0:
		err = s.train(ctx, s.runs()[*only])
	default:
		if err = s.trainAll(ctx); err == nil {
			err = s.report()
		}
	}
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// runs go by seed, so that a partial study is balanced, and end on the shortest, so that cores finish together.
func (s study) runs() []run {
	var runs []run
	for seed := 1; seed <= s.seeds; seed++ {
		for i := range settings {
			runs = append(runs, run{settings[len(settings)-1-i], seed})
		}
	}
	return runs
}

// trainAll gives each run a process with one thread, whose CPU time is then that run's alone.
func (s study) trainAll(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.work, 0o777); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var running sync.WaitGroup
	cores := make(chan struct{}, s.jobs)
	for i, r := range s.runs() {
		cores <- struct{}{}
		running.Go(func() {
			defer func() { <-cores }()
			child := exec.CommandContext(ctx, self, append([]string{fmt.Sprint("-run=", i)}, os.Args[1:]...)...)
			child.Env, child.Stderr = append(os.Environ(), "GOMAXPROCS=1"), os.Stderr
			if err := child.Run(); err != nil && !errors.Is(err, context.Canceled) {
				fail(fmt.Errorf("%s: %w", r, err))
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}
