package images

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/draw"

	"github.com/monge-go/monge/nn"
)

// Sizes that a file claims are held against these limits before anything is allocated.
const (
	maxImageSide     = 1<<16 - 1 // as in JPEG
	maxImagePixels   = 1 << 28   // phones take photographs of 200 million
	maxUnpackedBytes = 1 << 30   // of all pictures being decoded
	maxPipedBytes    = 1 << 28
	maxSplitBytes    = 1 << 33
)

// A Shape is the size of an image that is grey, with one channel, or red, green and blue.
type Shape nn.Shape

func (s Shape) String() string {
	if s.Channels == 1 {
		return fmt.Sprintf("%d×%d grey", s.Width, s.Height)
	}
	return fmt.Sprintf("%d×%d colour", s.Width, s.Height)
}

// Alters reports whether converting an image to this shape resizes it or drops its colours.
func (s Shape) Alters(from Shape) bool {
	return from.bounds() != s.bounds() || from.Channels > s.Channels
}

func (s Shape) bytes() int { return s.Width * s.Height * s.Channels }

func (s Shape) bounds() image.Rectangle { return image.Rect(0, 0, s.Width, s.Height) }

func (s Shape) check() error {
	switch {
	case min(s.Width, s.Height) < 1 || max(s.Width, s.Height) > maxImageSide || s.Width*s.Height > maxImagePixels:
		return fmt.Errorf("an image of %d×%d pixels is outside the limits of 1 to %d a side and %d in all; "+
			"use smaller images", s.Width, s.Height, maxImageSide, maxImagePixels)
	case s.Channels != 1 && s.Channels != 3:
		return fmt.Errorf("an image of %d channels is neither grey nor colour; use 1 or 3", s.Channels)
	}
	return nil
}

// pixels returns a picture's values, laid on white, stretched to this size, and with these channels.
func (s Shape) pixels(picture image.Image) []uint8 {
	canvas := image.NewRGBA(s.bounds())
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	if from := picture.Bounds(); from.Size() == canvas.Rect.Size() {
		draw.Draw(canvas, canvas.Rect, picture, from.Min, draw.Over)
	} else {
		draw.BiLinear.Scale(canvas, canvas.Rect, picture, from, draw.Over, nil)
	}
	pixels, area := make([]uint8, s.bytes()), s.Width*s.Height
	for i := range area {
		r, g, b := canvas.Pix[4*i], canvas.Pix[4*i+1], canvas.Pix[4*i+2]
		if s.Channels == 1 {
			pixels[i], _, _ = color.RGBToYCbCr(r, g, b)
		} else {
			pixels[i], pixels[area+i], pixels[2*area+i] = r, g, b
		}
	}
	return pixels
}

// converted is a copy, in this shape, of an image in another or the same.
func (s Shape) converted(pixels []uint8, from Shape) []uint8 {
	switch {
	case from == s:
		return slices.Clone(pixels)
	case from.Channels == 1:
		return s.pixels(&image.Gray{Pix: pixels, Stride: from.Width, Rect: from.bounds()})
	}
	picture, area := image.NewRGBA(from.bounds()), from.Width*from.Height
	for i := range area {
		picture.SetRGBA(i%from.Width, i/from.Width, color.RGBA{pixels[i], pixels[area+i], pixels[2*area+i], 0xff})
	}
	return s.pixels(picture)
}
