package images

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/monge-go/monge/nn"
)

// maxDefaultSide bounds the size chosen for pictures, since a network's first dense layer grows with their area.
const maxDefaultSide = 128

// The names of the splits' folders, by preference.
var (
	trainingFolders = []string{"train", "training"}
	testFolders     = []string{"test", "testing", "val", "valid", "validation"}
)

// classFiles are the pictures of each class.
type classFiles map[string][]string

func (l *loader) folders(ctx context.Context, dir string, folders []string) (train, test *nn.Dataset, err error) {
	trainDir, testDir := dir, ""
	// A folder "train" with no folders in it is a class, as in car, ship, train.
	if parent := folderNamed(folders, trainingFolders); parent != "" {
		if inside, err := list(parent); err != nil || len(inside.folders) > 0 {
			trainDir, testDir = parent, folderNamed(folders, testFolders)
		}
	}
	trainFiles, err := l.findClasses(trainDir)
	if err != nil {
		return nil, nil, err
	}
	classes := slices.Sorted(maps.Keys(trainFiles))
	switch len(classes) {
	case 0:
		return nil, nil, fmt.Errorf("%s: found no training images; "+
			"name a folder that holds CIFAR-10 batches (data_batch_1.bin), "+
			"IDX files (train-images-idx3-ubyte), or a folder of PNG or JPEG files for each class", trainDir)
	case 1:
		return nil, nil, fmt.Errorf("%s: the only class is %q; "+
			"training needs a folder of images for each of two classes or more", trainDir, classes[0])
	}
	var testFiles classFiles
	if testDir != "" {
		if testFiles, err = l.findClasses(testDir); err != nil {
			return nil, nil, err
		}
		classes = l.joinClasses(classes, testDir, testFiles)
	}
	if train, err = l.folderSplit(ctx, trainFiles, classes); err == nil && len(testFiles) > 0 {
		test, err = l.folderSplit(ctx, testFiles, classes)
	}
	return train, test, err
}

// folderNamed is the folder with the earliest of these names, or "".
func folderNamed(folders, names []string) string {
	for _, name := range names {
		if i := slices.IndexFunc(folders, func(path string) bool { return lowerName(path) == name }); i >= 0 {
			return folders[i]
		}
	}
	return ""
}

func (l *loader) findClasses(dir string) (classFiles, error) {
	top, err := list(dir)
	if err != nil {
		return nil, err
	}
	classes, skipped := classFiles{}, matching(top.files, pictureName.MatchString)
	for _, folder := range top.folders {
		files, err := filesUnder(folder)
		if err != nil {
			return nil, err
		}
		skipped = append(skipped, matching(files, func(name string) bool { return !pictureName.MatchString(name) })...)
		if pictures := matching(files, pictureName.MatchString); len(pictures) > 0 {
			classes[className(filepath.Base(folder))] = pictures
		} else {
			l.warn("%s has no PNG or JPEG files, and is left out", folder)
		}
	}
	if len(skipped) > 0 {
		l.warn("skipped %s: only PNG and JPEG files in class folders are read", andOthers(skipped[0], len(skipped)))
	}
	return classes, nil
}

// joinClasses adds the classes that only the test split has.
func (l *loader) joinClasses(trained []string, testDir string, test classFiles) []string {
	all := slices.Concat(trained, slices.Collect(maps.Keys(test)))
	slices.Sort(all)
	all = slices.Compact(all)
	for _, class := range all {
		if !slices.Contains(trained, class) {
			l.warn("the class %q has no training images, so the network cannot learn those in %s", class, testDir)
		} else if len(test) > 0 && test[class] == nil {
			l.warn("the class %q has no images in %s, so validation leaves it out", class, testDir)
		}
	}
	return all
}

func (l *loader) folderSplit(ctx context.Context, files classFiles, classes []string) (*nn.Dataset, error) {
	var paths []string
	var labels []int
	for label, class := range classes {
		paths = append(paths, files[class]...)
		labels = append(labels, slices.Repeat([]int{label}, len(files[class]))...)
	}
	shapes := make([]Shape, len(paths))
	_, err := eachFile(ctx, paths, func(i int, file io.Reader) error {
		p, err := measure(file)
		shapes[i] = p.shape
		return err
	})
	if err != nil {
		return nil, err
	}
	s, err := l.newSplit(typicalShape(shapes), len(paths), classes)
	if err != nil {
		return nil, inFile(filepath.Dir(paths[0]), err)
	}
	s.Labels, s.Images = labels, make([][]uint8, len(paths))
	pictures := newDecoder(l.shape)
	_, err = eachFile(ctx, paths, func(i int, file io.Reader) (err error) {
		s.Images[i], _, err = pictures.decode(ctx, file)
		return err
	})
	var resized []string
	for i, from := range shapes {
		if l.Width == 0 && from.bounds() != l.shape.bounds() {
			resized = append(resized, paths[i])
		}
	}
	if len(resized) > 0 {
		l.warn("resized %s to %d×%d; --size chooses another size",
			andOthers(resized[0], len(resized)), l.shape.Width, l.shape.Height)
	}
	return s, err
}

// typicalShape has the median width and height, shrunk to maxDefaultSide, and colour if any image has.
func typicalShape(shapes []Shape) Shape {
	widths, heights, channels := make([]int, len(shapes)), make([]int, len(shapes)), 1
	for i, s := range shapes {
		widths[i], heights[i], channels = s.Width, s.Height, max(channels, s.Channels)
	}
	slices.Sort(widths)
	slices.Sort(heights)
	width, height := widths[len(shapes)/2], heights[len(shapes)/2]
	shrink := min(1, maxDefaultSide/float64(max(width, height)))
	side := func(n int) int { return max(1, int(float64(n)*shrink+0.5)) }
	return Shape{Channels: channels, Height: side(height), Width: side(width)}
}

// andOthers names the first of n files.
func andOthers(first string, n int) string {
	if n == 1 {
		return first
	}
	return fmt.Sprintf("%s and %d more", first, n-1)
}
