//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"gonum.org/v1/gonum/stat"

	"github.com/monge-go/monge/internal/report"
)

// targets are the validation errors, in percent, whose cost in time is tabulated.
var targets = []float64{40, 35, 32, 30}

// A summary is a setting's validation error in percent over its runs, by epoch.
type summary struct {
	report.Curve
	seconds []float64 // the mean training time up to each epoch's end
	runs    []int
}

func (s study) report() error {
	results := map[run]result{}
	for _, r := range s.runs() {
		done, err := s.readResult(r)
		if err != nil {
			return fmt.Errorf("%s: %w", s.path(r, ".json"), err)
		}
		done.Epochs = done.Epochs[:min(len(done.Epochs), s.epochs)]
		if results[r] = done; done.Diverged != "" {
			fmt.Printf("%s: %s\n\n", r, done.Diverged)
		}
	}
	seeds := s.finishedSeeds(results)
	var summaries []summary
	for _, setting := range settings {
		if sum := summarise(setting, seeds, results); len(sum.X) > 0 {
			summaries = append(summaries, sum)
		}
	}
	if len(summaries) == 0 {
		return fmt.Errorf("%s holds no finished epoch: run the study first", s.work)
	}
	s.printByEpoch(summaries)
	printByTime(summaries)
	if err := s.writeCSV(results); err != nil {
		return err
	}
	if !slices.ContainsFunc(summaries, func(sum summary) bool { return len(sum.X) > 1 }) {
		fmt.Println("\nThere is no figure until a run has two epochs.")
		return nil
	}
	return s.drawFigure(summaries)
}

// finishedSeeds counts the seeds that every setting has finished, since only those compare
// like with like. Until there is one, the first is reported as far as it goes.
func (s study) finishedSeeds(results map[run]result) int {
	for _, r := range s.runs() {
		if done := results[r]; len(done.Epochs) < s.epochs && done.Diverged == "" {
			return max(1, r.seed-1)
		}
	}
	return s.seeds
}

func summarise(setting setting, seeds int, results map[run]result) summary {
	sum, elapsed := summary{Curve: report.Curve{Name: setting.name}}, 0.0
	for epoch := 0; ; epoch++ {
		var percents, seconds []float64
		for seed := 1; seed <= seeds; seed++ {
			if records := results[run{setting, seed}].Epochs; epoch < len(records) {
				percents = append(percents, 100*records[epoch].ValidationError)
				seconds = append(seconds, records[epoch].TrainSeconds)
			}
		}
		if len(percents) == 0 {
			return sum
		}
		elapsed += stat.Mean(seconds, nil)
		sum.X, sum.Y = append(sum.X, float64(epoch+1)), append(sum.Y, stat.Mean(percents, nil))
		sum.Low, sum.High = append(sum.Low, slices.Min(percents)), append(sum.High, slices.Max(percents))
		sum.seconds, sum.runs = append(sum.seconds, elapsed), append(sum.runs, len(percents))
	}
}

func (s study) printByEpoch(summaries []summary) {
	fmt.Print("Validation error in percent: mean (minimum–maximum).\n\n| Setting | Runs |")
	for epoch := range s.epochs {
		fmt.Printf(" Epoch %d |", epoch+1)
	}
	fmt.Println("\n|" + strings.Repeat("---|", 2+s.epochs))
	for _, sum := range summaries {
		fmt.Printf("| %s | %d |", sum.Name, sum.runs[0])
		for i, mean := range sum.Y {
			fmt.Printf(" %.1f (%.1f–%.1f)", mean, sum.Low[i], sum.High[i])
			if sum.runs[i] < sum.runs[0] {
				fmt.Printf(", %d runs", sum.runs[i])
			}
			fmt.Print(" |")
		}
		fmt.Println(strings.Repeat(" |", s.epochs-len(sum.Y)))
	}
}

func printByTime(summaries []summary) {
	fmt.Print("\nCPU seconds of training until an epoch ends with a mean error of at most:\n\n| Setting | An epoch |")
	for _, target := range targets {
		fmt.Printf(" %g%% |", target)
	}
	fmt.Println("\n|" + strings.Repeat("---|", 2+len(targets)))
	for _, sum := range summaries {
		fmt.Printf("| %s | %.1f |", sum.Name, slices.Max(sum.seconds)/float64(len(sum.seconds)))
		for _, target := range targets {
			if i := slices.IndexFunc(sum.Y, func(mean float64) bool { return mean <= target }); i >= 0 {
				fmt.Printf(" %.0f |", sum.seconds[i])
			} else {
				fmt.Print(" not reached |")
			}
		}
		fmt.Println()
	}
}

func (s study) writeCSV(results map[run]result) error {
	file := []byte("setting,seed,epoch,train_loss,validation_error,cpu_seconds\n")
	for _, r := range s.runs() {
		for _, e := range results[r].Epochs {
			file = fmt.Appendf(file, "%s,%d,%d,%.4f,%.4f,%.2f\n",
				r.key, r.seed, e.Epoch, e.TrainLoss, e.ValidationError, e.TrainSeconds)
		}
	}
	return renameio.WriteFile(s.csv, file, 0o666)
}

func (s study) drawFigure(summaries []summary) error {
	const errorLabel = "validation error (%)"
	byEpoch := report.Panel{Title: "By epoch: mean, minimum and maximum", XLabel: "epoch", YLabel: errorLabel}
	byTime := report.Panel{Title: "By training time", XLabel: "CPU seconds on one core", YLabel: errorLabel}
	for _, sum := range summaries {
		byEpoch.Curves = append(byEpoch.Curves, sum.Curve)
		sum.X = sum.seconds
		byTime.Curves = append(byTime.Curves, sum.Curve)
	}
	file, err := report.Curves(report.PNG, byEpoch, byTime)
	if err != nil {
		return err
	}
	return renameio.WriteFile(s.figure, file, 0o666)
}
