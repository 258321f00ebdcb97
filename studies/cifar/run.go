//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"github.com/monge-go/monge/internal/images"
	"github.com/monge-go/monge/nn"
)

type run struct {
	setting
	seed int
}

func (r run) String() string { return fmt.Sprintf("%s-seed%d", r.key, r.seed) }

// A result is a run so far. The TrainSeconds of its epochs are CPU time.
type result struct {
	Epochs   []nn.Record `json:"epochs"`
	Diverged string      `json:"diverged,omitempty"`
}

func (s study) path(r run, extension string) string {
	return filepath.Join(s.work, r.String()+extension)
}

func (s study) readResult(r run) (done result, err error) {
	file, err := os.ReadFile(s.path(r, ".json"))
	if errors.Is(err, fs.ErrNotExist) {
		return done, nil
	}
	if err == nil {
		err = json.Unmarshal(file, &done)
	}
	return done, err
}

func (s study) writeResult(r run, done result) error {
	file, err := json.Marshal(done)
	if err != nil {
		return err
	}
	return renameio.WriteFile(s.path(r, ".json"), file, 0o666)
}

// train takes a run from its checkpoint to the last epoch. Divergence is a result, not an error.
func (s study) train(ctx context.Context, r run) error {
	done, err := s.readResult(r)
	if err != nil {
		return err
	}
	trainer, err := s.trainer(ctx, r)
	if err != nil {
		return err
	}
	// The result is written before the checkpoint, so it may be an epoch ahead but never behind.
	saved := len(trainer.Checkpoint().History())
	if len(done.Epochs) < saved {
		return fmt.Errorf("%s has lost its timings: delete it to repeat the run", s.path(r, ".safetensors"))
	}
	for done.Epochs = done.Epochs[:saved]; len(done.Epochs) < s.epochs && done.Diverged == ""; {
		record, err := timedEpoch(ctx, trainer)
		if errors.Is(err, nn.ErrDiverged) {
			log.Printf("%s: %v", r, err)
			done.Diverged = err.Error()
			return s.writeResult(r, done)
		}
		if err != nil {
			return err
		}
		done.Epochs = append(done.Epochs, record)
		if err := s.save(r, done, trainer.Checkpoint()); err != nil {
			return err
		}
		log.Printf("%s epoch %d: loss %.3f, validation error %.2f%%, %.1f s",
			r, record.Epoch, record.TrainLoss, 100*record.ValidationError, record.TrainSeconds)
	}
	return nil
}

func (s study) save(r run, done result, checkpoint *nn.Checkpoint) error {
	file, err := checkpoint.Bytes()
	if err != nil {
		return err
	}
	if err := s.writeResult(r, done); err != nil {
		return err
	}
	return renameio.WriteFile(s.path(r, ".safetensors"), file, 0o666)
}

func (s study) trainer(ctx context.Context, r run) (*nn.Trainer, error) {
	data, err := images.Load(ctx, s.data, images.Options{})
	if err != nil {
		return nil, err
	}
	options := nn.Defaults(r.proximal)
	options.Inner, options.Seed = r.inner, uint64(r.seed)
	file, err := os.ReadFile(s.path(r, ".safetensors"))
	if errors.Is(err, fs.ErrNotExist) {
		return nn.NewTrainer(data.Train, data.Test, options)
	}
	if err != nil {
		return nil, err
	}
	checkpoint, err := nn.ReadCheckpoint(file)
	if err != nil {
		return nil, err
	}
	return checkpoint.Resume(data.Train, data.Test, options)
}

// timedEpoch replaces the elapsed time of training by its CPU time, which other processes do not add to.
func timedEpoch(ctx context.Context, trainer *nn.Trainer) (nn.Record, error) {
	start := cpuTime()
	var spent time.Duration
	record, err := trainer.Epoch(ctx, func(done, total int) {
		if done == total {
			spent = cpuTime() - start
		}
	})
	record.TrainSeconds = spent.Seconds()
	return record, err
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
