package nn

import (
	"bytes"
	"flag"
	"os"
	"slices"
	"testing"
)

var update = flag.Bool("update", false, "write the sample checkpoint of this format, if there is none")

const samplePath = "testdata/format" + version + ".safetensors"

// The sample stands for users' files, which must stay readable.
func TestSampleCheckpoint(t *testing.T) {
	if _, err := os.Stat(samplePath); err != nil && *update {
		must(0, os.WriteFile(samplePath, withoutTimings(trained(small(Order2), 3).Checkpoint()), 0o666))
	}
	file := must(os.ReadFile(samplePath))
	saved := must(ReadCheckpoint(file))
	if saved.Options() != small(Order2) || len(saved.History()) != 3 || !bytes.Equal(must(saved.Bytes()), file) {
		t.Errorf("read %+v", saved.run)
	}
	network, data := must(saved.Network()), stripes(6, 5)
	if network.Shape() != data.Shape || !slices.Equal(network.Classes(), data.Classes) {
		t.Error(network.Shape(), network.Classes())
	}
	for i, p := range must(network.Predict(t.Context(), data.Images)) {
		if p.Label != data.Labels[i] {
			t.Errorf("image %d: %+v", i, p)
		}
	}
	trainer := must(saved.Resume(stripes(65, 1), stripes(30, 2), saved.Options()))
	if r := must(trainer.Epoch(t.Context(), nil)); r.Epoch != 4 || !(r.ValidationError <= 0.1) {
		t.Errorf("%+v", r)
	}
}

func TestAnyDamageIsRefused(t *testing.T) {
	file := must(os.ReadFile(samplePath))
	for i := 0; i < len(file); i += 3 {
		damaged := bytes.Clone(file)
		damaged[i] ^= 1 << (i % 8)
		for _, bad := range [][]byte{damaged, file[:i]} {
			if _, err := ReadCheckpoint(bad); err == nil {
				t.Fatalf("damage at byte %d is accepted", i)
			}
		}
	}
	_, err := ReadCheckpoint(bytes.Replace(file, []byte(`format":"1"`), []byte(`format":"2"`), 1))
	wantError(t, err, "upgrade")
}

func TestClassNamesCannotHideTheChecksum(t *testing.T) {
	data := stripes(6, 1)
	data.Classes = []string{`"` + checksumKey + `":"`, "<é>", "\xff"}
	file := must(must(NewTrainer(data, data, small(None))).Checkpoint().Bytes())
	must(must(ReadCheckpoint(file)).Resume(data, data, small(None)))
}

// The fuzzer's files get a right checksum, so that they reach the checks behind it.
func FuzzReadCheckpoint(f *testing.F) {
	f.Add(must(os.ReadFile(samplePath)))
	f.Fuzz(func(t *testing.T, file []byte) {
		file = bytes.Clone(file)
		at, sum := checksum(file)
		copy(file[at:], sum)
		if saved, err := ReadCheckpoint(file); err == nil {
			network := must(saved.Network())
			predictions, err := network.Predict(t.Context(), [][]uint8{make([]uint8, network.shape.size())})
			if err == nil && !allFinite(predictions[0].Probabilities) {
				t.Error(predictions)
			}
		}
	})
}
