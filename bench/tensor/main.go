// Command tensor prints a model's tensor and the median seconds that it takes, as JSON.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"slices"
	"time"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/geometry"
	"github.com/monge-go/monge/optim"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: tensor FORMULA METRIC")
	}
	model, err := dist.Parse(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	var tensor optim.Dense
	seconds := make([]float64, 501)
	for i := range seconds {
		start := time.Now()
		if tensor, err = geometry.Tensor(context.Background(), model, geometry.Metric(os.Args[2])); err != nil {
			log.Fatal(err)
		}
		seconds[i] = time.Since(start).Seconds()
	}
	slices.Sort(seconds)
	result := map[string]any{"tensor": tensor, "seconds": seconds[len(seconds)/2]}
	if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
		log.Fatal(err)
	}
}
