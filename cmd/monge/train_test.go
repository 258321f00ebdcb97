//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// writeStripes makes a class folder of noisy 6×6 pictures, with a bright row for "across"
// and a bright column otherwise.
func writeStripes(dir string, count int) error {
	err, random := os.MkdirAll(dir, 0o777), rand.New(rand.NewPCG(uint64(count), 1))
	for n := range count {
		picture := image.NewGray(image.Rect(0, 0, 6, 6))
		for i := range picture.Pix {
			line := i % 6
			if filepath.Base(dir) == "across" {
				line = i / 6
			}
			if picture.Pix[i] = uint8(random.IntN(60)); line == 2 {
				picture.Pix[i] += 190
			}
		}
		var file bytes.Buffer
		path := filepath.Join(dir, fmt.Sprintf("%02d.png", n))
		err = errors.Join(err, png.Encode(&file, picture), os.WriteFile(path, file.Bytes(), 0o666))
	}
	return err
}

func TestTrainScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "train"),
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			// stripes FOLDER COUNT
			"stripes": func(ts *testscript.TestScript, _ bool, args []string) {
				count, err := strconv.Atoi(args[1])
				ts.Check(errors.Join(err, writeStripes(ts.MkAbs(args[0]), count)))
			},
			// damage FILE flips a bit near its end.
			"damage": func(ts *testscript.TestScript, _ bool, args []string) {
				content := []byte(ts.ReadFile(args[0]))
				content[len(content)-20] ^= 1
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), content, 0o666))
			},
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("BELL", "\a")
			return errors.Join(writeStripes(filepath.Join(env.WorkDir, "data", "across"), 20),
				writeStripes(filepath.Join(env.WorkDir, "data", "down"), 20))
		},
	})
}

// tensors is a safetensors file without its header, which holds timings.
func tensors(t *testing.T, path string) []byte {
	t.Helper()
	file, err := os.ReadFile(path)
	check(t, err)
	return file[8+binary.LittleEndian.Uint64(file):]
}

func TestResumeAfterKill(t *testing.T) {
	dir := t.TempDir()
	data, broken, whole := filepath.Join(dir, "data"), filepath.Join(dir, "broken"), filepath.Join(dir, "whole")
	check(t, errors.Join(writeStripes(filepath.Join(data, "across"), 20),
		writeStripes(filepath.Join(data, "down"), 20)))
	settings := []string{
		"train", data, "--json",
		"--proximal", "order2", "--layers", "conv4,pool,dense8", "--batch", "8", "--seed", "7",
	}

	p := start(t, append(settings, "--out", broken, "--epochs", "1e6")...)
	lines, printed := bufio.NewScanner(p.stdout), 0
	for ; lines.Scan(); printed++ {
		if printed == 1 {
			check(t, p.Process.Kill())
		}
	}
	if err := p.Wait(); printed < 2 || err == nil {
		t.Fatalf("printed %d epochs and ended with %v: %s", printed, err, &p.stderr)
	}

	// The kill may have come between saving an epoch and printing it.
	epochs := strconv.Itoa(printed + 3)
	resume := exec.Command("monge", "train", data, "--json", "--resume", broken, "--epochs", epochs, "--threads", "1")
	resumed, err := resume.Output()
	check(t, err)
	unbroken, err := exec.Command("monge", append(settings, "--out", whole, "--epochs", epochs)...).Output()
	check(t, err)
	if !bytes.Equal(tensors(t, broken), tensors(t, whole)) {
		t.Error("the resumed run has other weights or momentum than the unbroken one")
	}
	seconds := regexp.MustCompile(`"train_seconds":[^}]*`)
	resumed, unbroken = seconds.ReplaceAll(resumed, nil), seconds.ReplaceAll(unbroken, nil)
	if len(resumed) == 0 || !bytes.HasSuffix(unbroken, resumed) {
		t.Errorf("the resumed run printed\n%s\nand the unbroken one\n%s", resumed, unbroken)
	}
}
