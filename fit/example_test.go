package fit_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/fit"
)

// Latencies with a slow path: the family and the number of components are found by BIC.
func ExampleValues() {
	truth, err := dist.Parse("0.9*lognormal(3,0.4)+0.1*lognormal(6,0.7)")
	if err != nil {
		log.Fatal(err)
	}
	latencies := make([]float64, 20_000)
	truth.Sample(latencies, rand.New(rand.NewPCG(1, 2)))

	result, err := fit.Values(context.Background(), latencies, fit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range result.Model.Components() {
		fmt.Printf("%.1f %v %.1f\n", c.Weight, c.Family, c.Params)
	}
	fmt.Println(result.Status)
	// Output:
	// 0.9 lognormal [3.0 0.4]
	// 0.1 lognormal [6.0 0.7]
	// converged
}

// When no fit exists, the error says why.
func ExampleOptions() {
	gamma, err := dist.Lookup("gamma")
	if err != nil {
		log.Fatal(err)
	}
	options := fit.Options{Families: []dist.Family{gamma}, Components: 2, Loss: fit.W2}
	_, err = fit.Values(context.Background(), []float64{1.5, 2, 2, 7}, options)
	fmt.Println(strings.ReplaceAll(err.Error(), "; ", ";\n"))
	// Output:
	// gamma with 2 components needs at least 6 distinct values, but the data have 3;
	// ask for fewer components, or use more data or more digits
}
