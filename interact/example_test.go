package interact_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/monge-go/monge/interact"
)

// survey is a 2×2 table with these counts of neither, smoking alone, coughing alone and both.
func survey(counts ...float64) *interact.Data {
	levels := [2]string{"no", "yes"}
	data, err := interact.NewData(
		interact.Variable{Name: "smokes", Levels: levels},
		interact.Variable{Name: "coughs", Levels: levels},
	)
	if err != nil {
		log.Fatal(err)
	}
	for i, row := range [][]bool{{false, false}, {true, false}, {false, true}, {true, true}} {
		if err := data.Add(row, counts[i]); err != nil {
			log.Fatal(err)
		}
	}
	return data
}

// In binary coding a pair's term is a log odds ratio: here log(40·30/(10·20)).
func ExampleFit() {
	result, err := interact.Fit(context.Background(), survey(40, 10, 20, 30), interact.Options{Coding: interact.Binary})
	if err != nil {
		log.Fatal(err)
	}
	for _, term := range result.Model.Terms() {
		fmt.Printf("%v %.3f ± %.3f\n", term.Variables, term.Theta, term.StdErr)
	}
	// Output:
	// [smokes] -1.386 ± 0.354
	// [coughs] -0.693 ± 0.274
	// [smokes coughs] 1.792 ± 0.456
}

// Every smoker coughs, so the odds ratio has no finite estimate until it is penalised.
func ExampleFit_noEstimate() {
	for _, lambda := range []float64{0, 0.05} {
		result, err := interact.Fit(context.Background(), survey(40, 0, 20, 30), interact.Options{L1: lambda})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Status, result.MLEExists, result.Responsible)
	}
	// Output:
	// boundary false [smokes coughs]
	// converged true []
}

func ExampleModel_Sample() {
	saved := `{
		"format": 1, "variables": ["a", "b"], "coding": "spin",
		"terms": [{"variables": ["a", "b"], "theta": 1}]
	}`
	var model interact.Model
	if err := json.Unmarshal([]byte(saved), &model); err != nil {
		log.Fatal(err)
	}
	agree := 0.0
	err := model.Sample(context.Background(), 100_000, 1, func(row []bool) error {
		if row[0] == row[1] {
			agree++
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", agree/100_000) // 1/(1 + e⁻²)
	// Output: 0.88
}
