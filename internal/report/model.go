package report

import (
	"slices"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/internal/family"
)

// quantile is for probabilities known to lie between 0 and 1.
func quantile(model dist.Model, p float64) float64 {
	x, _ := model.Quantile(p)
	return x
}

func discrete(model dist.Model) bool { return family.SealedMixture(model).Open().Discrete() }

// truncate returns the model given that a value lies in a range, and the probability of that.
// It is no model if the probability is 0.
func truncate(model dist.Model, to dist.Interval) (given dist.Model, share float64) {
	cut, share := family.SealedMixture(model).Open().Within(to.Low, to.High)
	return dist.Model(slices.DeleteFunc(cut, func(c family.Component) bool { return !(c.Weight > 0) }).Seal()), share
}

// A part is a mixture's component as a model of its own.
type part struct {
	weight float64
	model  dist.Model
}

// mixtureParts is empty for a model of one component.
func mixtureParts(model dist.Model) (parts []part) {
	mixture := family.SealedMixture(model).Open()
	if len(mixture) == 1 {
		return nil
	}
	for _, c := range mixture {
		parts = append(parts, part{c.Weight, dist.Model(family.Mixture{c}.Normalised().Seal())})
	}
	return parts
}
