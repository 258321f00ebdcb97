package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/monge-go/monge/internal/images"
	"github.com/monge-go/monge/nn"
)

// heldOutShare of the training images validates when there is no test split.
const heldOutShare = 0.1

func (a *app) trainCommand() *cobra.Command {
	f := trainFlags{epochs: 10}
	cmd := &cobra.Command{
		Use:   "train DIR",
		Short: "Train an image classifier by Wasserstein proximal steps",
		Long: `Train an image classifier by Wasserstein proximal steps.

DIR holds CIFAR-10 batches (data_batch_1.bin), IDX files (train-images-idx3-ubyte,
perhaps .gz), or a folder of PNG or JPEG files for each class, perhaps under train/
and test/. The test split validates. Without one, a tenth of the images is held out.`,
		Example: `  monge train photos --out net.safetensors --plot curves.png
  monge train photos --resume net.safetensors --epochs 20
  monge train cifar-10-batches-bin --proximal none --inner 3 --json`,
		Args: oneArgument("a DIR of images"),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("seed") {
				f.settings = append(f.settings, func(o *nn.Options) { o.Seed = a.seed })
			}
			return f.newOptions().Check()
		},
		RunE: work(func(ctx context.Context, dir string) error { return a.train(ctx, dir, f) }),
	}
	f.register(cmd)
	return cmd
}

func (a *app) train(ctx context.Context, dir string, f trainFlags) error {
	// The heap is mostly pixels, which cost the collector nothing to scan. By default it would let the heap double.
	debug.SetGCPercent(25)
	if f.resume != "-" {
		f.out = cmp.Or(f.out, f.resume)
	}
	checkpoint := output{path: f.out, kind: networkFile, resumed: isInput(f.out, f.resume)}
	if err := a.checkOutputs([]string{f.resume}, checkpoint, plotFile.at(f.plot)); err != nil {
		return err
	}
	trainer, err := a.startTraining(ctx, dir, f)
	if err != nil {
		return err
	}
	log := trainingLog{app: a, out: f.out, plot: f.plot}
	done := len(trainer.Checkpoint().History())
	if done >= f.epochs {
		notify("note", fmt.Sprintf("%s has already reached epoch %d; --epochs is the total, so raise it to train on",
			displayName(f.resume), done))
		err = log.save(trainer.Checkpoint())
	}
	for epoch := done + 1; err == nil && epoch <= f.epochs; epoch++ {
		if err = a.runEpoch(ctx, trainer, fmt.Sprintf("epoch %d of %d", epoch, f.epochs)); err == nil {
			err = log.add(trainer.Checkpoint())
		} else if errors.Is(err, nn.ErrDiverged) {
			err = errors.Join(err, log.keep(trainer.Checkpoint()))
		}
	}
	if ctx.Err() != nil {
		return err
	}
	return errors.Join(err, log.draw(trainer.Checkpoint()))
}

// startTraining reads the data, and starts a run or resumes one.
func (a *app) startTraining(ctx context.Context, dir string, f trainFlags) (*nn.Trainer, error) {
	options, start, subject := f.newOptions(), nn.NewTrainer, displayName(dir)
	if f.resume != "" {
		saved, network, err := readNetwork(f.resume)
		if err != nil {
			return nil, err
		}
		options, start, subject = f.applyTo(saved.Options()), saved.Resume, "cannot resume "+displayName(f.resume)
		f.input = cmp.Or(f.input, images.Options{Width: network.Shape().Width, Height: network.Shape().Height})
	}
	data, err := a.readImages(ctx, dir, f.input, options.Seed)
	if err != nil {
		return nil, err
	}
	trainer, err := start(data.Train, data.Test, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", subject, err)
	}
	if a.json {
		return trainer, nil
	}
	return trainer, printResult([]byte(describeTraining(data, trainer.Checkpoint().Options(), f.out)))
}

// readImages returns both splits, holding one out if it must.
func (a *app) readImages(ctx context.Context, dir string, options images.Options, seed uint64) (images.Data, error) {
	a.spinner.start("reading images")
	data, err := images.Load(ctx, dir, options)
	a.spinner.stop()
	warn(data.Warnings)
	if err != nil || data.Test != nil {
		return data, err
	}
	total := len(data.Train.Images)
	if data.Train, data.Test, err = data.Train.Split(heldOutShare, seed); err != nil {
		return data, fmt.Errorf("%s: %w", displayName(dir), err)
	}
	notify("note", fmt.Sprintf("%s has no test split, so validation uses %d of its %d images, "+
		"held out by seed %d", displayName(dir), len(data.Test.Images), total, seed))
	return data, nil
}

func (a *app) runEpoch(ctx context.Context, trainer *nn.Trainer, stage string) error {
	a.spinner.start(withBar(stage, 0))
	defer a.spinner.stop()
	shown := 0 // per cent
	_, err := trainer.Epoch(ctx, func(done, total int) {
		if done == total {
			a.spinner.describe(stage + ", validating")
		} else if percent := 100 * done / total; percent > shown {
			shown = percent
			a.spinner.describe(withBar(stage, float64(percent)/100))
		}
	})
	return err
}
