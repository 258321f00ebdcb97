package images

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"slices"
	"testing"
)

// exif has a directory of two entries, the second being the orientation.
func exif(order binary.ByteOrder, mark string, o uint16) []byte {
	tiff, err := binary.Append([]byte(mark), order, struct {
		Magic     uint16
		Directory uint32
		Entries   uint16
		Other     [12]byte
		Tag, Type uint16
		Count     uint32
		Value     [2]uint16
	}{42, 8, 2, [12]byte{1, 1}, 0x0112, 3, 1, [2]uint16{o}})
	must(err)
	return tiff
}

func withChunk(file []byte, at int, tiff []byte) []byte {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(tiff))), append([]byte("eXIf"), tiff...)...)
	return slices.Concat(file[:at], binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])), file[at:])
}

func withSegment(file, tiff []byte) []byte {
	return slices.Concat(file[:2], []byte{0xff, 0xe1, 0, byte(len(tiff) + 8)}, []byte(exifPrefix), tiff, file[2:])
}

// tiles has 3×2 blocks of 8×8 pixels, which JPEG keeps exactly. Their values are 40 times 1 to 6.
func tiles() image.Image {
	canvas := image.NewGray(image.Rect(0, 0, 24, 16))
	for i := range canvas.Pix {
		canvas.Pix[i] = uint8(40 * (1 + i%24/8 + i/24/8*3))
	}
	return canvas
}

func TestOrientations(t *testing.T) {
	asPNG, asJPEG := pngFile(tiles()), jpegFile(tiles())
	for o, want := range []string{
		"123/456", "123/456", "321/654", "654/321", "456/123",
		"14/25/36", "41/52/63", "63/52/41", "36/25/14", "123/456",
	} {
		little, big := exif(binary.LittleEndian, "II", uint16(o)), exif(binary.BigEndian, "MM", uint16(o))
		shape := Shape{Channels: 3, Width: 8 * bytes.IndexByte([]byte(want), '/')}
		shape.Height = 24 * 16 / shape.Width
		for i, file := range [][]byte{
			withSegment(asJPEG, little), withSegment(asJPEG, big),
			withChunk(asPNG, 33, big), withChunk(asPNG, len(asPNG)-12, little),
		} {
			pixels, from, err := newDecoder(shape).decode(t.Context(), bytes.NewReader(file))
			must(err)
			got, blue := "", pixels[2*24*16:]
			for y := 4; y < shape.Height; y += 8 {
				got += "/"
				for x := 4; x < shape.Width; x += 8 {
					got += fmt.Sprint((blue[y*shape.Width+x] + 5) / 40)
				}
			}
			equal(t, fmt.Sprintf("orientation %d of file %d", o, i), got[1:], want)
			equal(t, "its size", from.bounds(), shape.bounds())
		}
	}
}

func TestTurnedPicturesAreNotResized(t *testing.T) {
	turned := withSegment(jpegFile(tiles()), exif(binary.BigEndian, "MM", 6))
	data := files{"a/1.jpg": turned, "b/1.png": greyPNG(16, 24, 0)}.load(t, Options{})
	equal(t, "shape", Shape(data.Train.Shape), Shape{Channels: 1, Width: 16, Height: 24})
	equal(t, "warnings", len(data.Warnings), 0)
}

// boastingJPEG declares a size, in colour at 1.5 samples a pixel, and is padded to a length.
func boastingJPEG(marker byte, width, height uint16, length int) []byte {
	content := jpegFile(painted(image.NewRGBA(image.Rect(0, 0, 1, 1)), color.White))
	frame := content[bytes.Index(content, []byte{0xff, 0xc0}):]
	frame[1] = marker
	binary.BigEndian.PutUint16(frame[5:], height)
	binary.BigEndian.PutUint16(frame[7:], width)
	return append(content, make([]byte, length)...)
}

func TestDeclaredSizes(t *testing.T) {
	for want, file := range map[string][]byte{
		"20000×20000 pixels is outside the limits": boastingPNG(20000),
		"cannot hold the 16000×16000 pixels":       boastingPNG(16000),
		"cannot hold the 16320×12240 pixels":       boastingJPEG(0xc0, 16320, 12240, 0),
		"takes 1428 MiB to unpack":                 boastingJPEG(0xc2, 16320, 12240, 1<<20),
		"<nil>":                                    boastingJPEG(0xc0, 16320, 12240, 1<<20),
	} {
		_, err := measure(bytes.NewReader(file))
		mentions(t, fmt.Sprint(err), want)
	}
	// Nothing compresses better than a blank picture.
	blank := image.NewGray(image.Rect(0, 0, 3000, 3000))
	for _, file := range [][]byte{pngFile(blank), jpegFile(blank)} {
		_, err := measure(bytes.NewReader(file))
		equal(t, "a blank picture", err, nil)
	}
}

func FuzzHeaders(f *testing.F) {
	tiff := exif(binary.BigEndian, "MM", 6)
	f.Add(tiff)
	f.Add(withSegment(jpegFile(tiles()), tiff))
	f.Add(withChunk(pngFile(tiles()), 33, tiff))
	f.Fuzz(func(t *testing.T, file []byte) {
		p, err := measure(bytes.NewReader(file))
		if exifOrientation(file) > 8 || err == nil && (p.orientation > 8 || p.unpackedBytes() < 0) {
			t.Errorf("%+v", p.header)
		}
	})
}
