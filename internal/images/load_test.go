package images

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/monge-go/monge/nn"
)

func TestCIFAR(t *testing.T) {
	data := files{
		"data_batch_2.bin": cifarFile(1, 0), "data_batch_5.bin": cifarFile(2), "test_batch.bin": cifarFile(1),
		"batches.meta.txt": []byte("cat\r\nsea lion\r\nb\xe4r\r\n\r\n"), "readme.html": nil,
	}.load(t, Options{})
	equal(t, "classes", data.Train.Classes, []string{"cat", "sea lion", `"b\xe4r"`})
	equal(t, "labels", data.Train.Labels, []int{1, 0, 2})
	equal(t, "image", data.Train.Images[2], cifarFile(2)[1:])
	equal(t, "test labels", data.Test.Labels, []int{1})

	data = files{"data_batch_1.bin": cifarFile(9)}.load(t, Options{Width: 2, Height: 1})
	equal(t, "resized image", data.Train.Images[0], []uint8{19, 19, 29, 29, 39, 39})
	equal(t, "unnamed class", data.Train.Classes[9], "9")
	equal(t, "test split", data.Test, nil)
}

func TestIDX(t *testing.T) {
	images := idxFile([]uint32{2, 1, 3}, 1, 2, 3, 4, 5, 6)
	data := files{
		"train-images-idx3-ubyte": images, "train-images-idx3-ubyte.gz": zipped(images),
		"train-labels.idx1-ubyte":   labelFile(10, 2),
		"t10k-images-idx3-ubyte.gz": zipped(images), "t10k-labels-idx1-ubyte.gz": zipped(labelFile(2, 2)),
	}.load(t, Options{})
	equal(t, "training split", data.Train, &nn.Dataset{
		Shape: nn.Shape{Channels: 1, Height: 1, Width: 3}, Images: [][]uint8{{1, 2, 3}, {4, 5, 6}},
		Labels: []int{1, 0}, Classes: []string{"2", "10"},
	})
	equal(t, "test images", data.Test.Images, data.Train.Images)
	equal(t, "test labels", data.Test.Labels, []int{0, 0})
}

func TestColourTypes(t *testing.T) {
	dot, orange := image.Rect(0, 0, 1, 1), color.RGBA{200, 100, 50, 255}
	data := files{
		"a/1.png":  greyPNG(1, 1, 7),
		"a/2.PNG":  pngFile(painted(image.NewGray16(dot), color.Gray16{0x1234})),
		"a/3.png":  pngFile(image.NewPaletted(dot, color.Palette{orange})),
		"a/4.png":  pngFile(painted(image.NewRGBA64(dot), orange)),
		"b/5.png":  pngFile(image.NewNRGBA(dot)),
		"b/6.png":  pngFile(painted(image.NewNRGBA(dot), color.NRGBA{255, 0, 0, 51})),
		"b/7.JPEG": jpegFile(painted(image.NewRGBA(dot), color.Gray{90})),
		"b/8.jpg":  greyPNG(5, 3, 40),
	}.load(t, Options{})
	equal(t, "images", data.Train.Images, [][]uint8{
		{7, 7, 7}, {0x12, 0x12, 0x12}, {200, 100, 50}, {200, 100, 50},
		{255, 255, 255}, {255, 204, 204}, {90, 90, 90}, {40, 40, 40},
	})
	mentions(t, strings.Join(data.Warnings, "\n"), "resized", "b/8.jpg to 1×1")
}

func TestFolders(t *testing.T) {
	dot := greyPNG(1, 1, 0)
	data := files{
		"Train/a/1.png": dot, "Train/a/deep/2.png": dot, "Train/c/1.png": dot,
		"Train/empty/": nil, "Train/a/notes.txt": nil,
		"Train/a/._1.png": nil, "Train/.cache/1.png": nil, "val/b/1.png": dot, "val/c/1.png": dot,
	}.load(t, Options{})
	equal(t, "classes", data.Test.Classes, []string{"a", "b", "c"})
	equal(t, "labels", [][]int{data.Train.Labels, data.Test.Labels}, [][]int{{0, 0, 2}, {1, 2}})
	equal(t, "channels", data.Train.Shape.Channels, 1)
	mentions(t, strings.Join(data.Warnings, "\n"),
		"empty has no PNG", "notes.txt", `"a" has no images`, `"b" has no training images`)

	wide := greyPNG(512, 8, 0)
	data = files{"train/1.png": wide, "test/1.png": wide}.load(t, Options{})
	equal(t, "classes named like splits", data.Train.Classes, []string{"test", "train"})
	equal(t, "shape of large pictures", data.Train.Shape, nn.Shape{Channels: 1, Height: 2, Width: 128})
}

func TestRefusals(t *testing.T) {
	const images, labels = "train-images-idx3-ubyte", "train-labels-idx1-ubyte"
	dot, two := greyPNG(1, 1, 0), idxFile([]uint32{2, 1, 1}, 0, 0)
	badSum := zipped(two)
	badSum[len(badSum)-6]++
	for want, f := range map[string]files{
		"found no training images": {},
		`the only class is "a"`:    {"a/1.png": dot, "b/": nil},
		"b/1.png: it is not a PNG or JPEG": {
			"a/1.png": dot, "b/1.png": []byte("text"), "b/2.png": nil,
		},
		"b/1.png: the file is truncated":                     {"a/1.png": dot, "b/1.png": dot[:len(dot)-5]},
		"b/1.png: an image of 100000×100000":                 {"a/1.png": dot, "b/1.png": boastingPNG(100000)},
		"data_batch_1.bin: the file is truncated in image 1": {"data_batch_1.bin": nil},
		"test_batch.bin: the file is truncated in image 2": {
			"data_batch_1.bin": cifarFile(0), "test_batch.bin": cifarFile(0, 1)[:4000],
		},
		"data_batch_2.bin: image 2 has the label 10": {
			"data_batch_1.bin": cifarFile(0), "data_batch_2.bin": cifarFile(0, 10),
		},
		`batches.meta.txt: the class "a" comes twice`: {
			"data_batch_1.bin": cifarFile(0), "batches.meta.txt": []byte("a\na\n"),
		},
		images + ": its partner is missing":                {images: two},
		images + ": the file is truncated in image 2 of 2": {images: two[:len(two)-1], labels: labelFile(0, 1)},
		images + ": cannot read its checksum":              {images: badSum, labels: labelFile(0, 1)},
		images + ": it holds more than": {
			images: append(slices.Clone(two), 0), labels: labelFile(0, 1),
		},
		images + ": its header states 2 images": {images: two, labels: labelFile(0, 1, 1)},
		images + ": an image of 1000000000×1000000000": {
			images: idxFile([]uint32{2, 1e9, 1e9}), labels: labelFile(0, 1),
		},
		images + ": 200 images of 8000×8000 grey would take": {
			images: idxFile([]uint32{200, 8000, 8000}), labels: labelFile(bytes.Repeat([]byte{0, 1}, 100)...),
		},
		labels + ": the file is truncated in label 1 of": {images: two, labels: idxFile([]uint32{2e9})},
		labels + ": it is an idx3 file":                  {images: two, labels: two},
		labels + ": every label is 3":                    {images: two, labels: labelFile(3, 3)},
		labels + ": image 2 has the label 200":           {images: two, labels: labelFile(0, 200)},
		"t10k-labels-idx1-ubyte: image 1 has the label 2": {
			images: two, labels: labelFile(0, 1),
			"t10k-images-idx3-ubyte": two, "t10k-labels-idx1-ubyte": labelFile(2, 0),
		},
	} {
		if _, err := Load(t.Context(), f.write(t), Options{}); err == nil {
			t.Errorf("no error, want %q", want)
		} else {
			mentions(t, err.Error(), want)
		}
	}
}

func TestLinks(t *testing.T) {
	dir := files{"a/1.png": greyPNG(1, 1, 0)}.write(t)
	if err := os.Symlink("a", filepath.Join(dir, "b")); err != nil {
		t.Skip(err)
	}
	data, err := Load(t.Context(), dir, Options{})
	must(err)
	equal(t, "classes", data.Train.Classes, []string{"a", "b"})

	must(os.Symlink(".", filepath.Join(dir, "a", "loop")))
	if _, err = Load(t.Context(), dir, Options{}); err == nil || !strings.Contains(err.Error(), "leads back") {
		t.Errorf("a loop of links gave %v", err)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, f := range []files{
		{"data_batch_1.bin": cifarFile(0)}, {"a/1.png": nil, "b/1.png": nil},
		{"train-images-idx3-ubyte": nil, "train-labels-idx1-ubyte": labelFile(0, 1)},
	} {
		if _, err := Load(ctx, f.write(t), Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
