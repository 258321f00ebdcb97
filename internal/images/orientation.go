package images

import (
	"bytes"
	"encoding/binary"
)

// An orientation is EXIF's tag of that name, from 1 to 8, or 0 if there is none.
// It says on which sides of the scene the first stored row and column lie.
type orientation uint16

// exifOrientation finds the tag in the first directory of TIFF data. As in viewers, damaged data have none.
func exifOrientation(tiff []byte) orientation {
	const tag, short, long, entryBytes = 0x0112, 3, 4, 12
	var order binary.ByteOrder = binary.BigEndian
	if bytes.HasPrefix(tiff, []byte("II")) {
		order = binary.LittleEndian
	}
	if len(tiff) < 8 || order.Uint16(tiff[2:]) != 42 || int64(order.Uint32(tiff[4:])) > int64(len(tiff)-2) {
		return 0
	}
	directory := tiff[order.Uint32(tiff[4:]):]
	entries := directory[2:]
	for range min(int(order.Uint16(directory)), len(entries)/entryBytes) {
		kind, value := order.Uint16(entries[2:]), uint32(order.Uint16(entries[8:]))
		if kind == long {
			value = order.Uint32(entries[8:])
		}
		if order.Uint16(entries) == tag && (kind == short || kind == long) && value <= 8 {
			return orientation(value)
		}
		entries = entries[entryBytes:]
	}
	return 0
}

func (o orientation) transposed() bool { return o >= 5 }

// turned is the upright shape of a stored one, or the other way round.
func (o orientation) turned(s Shape) Shape {
	if o.transposed() {
		s.Width, s.Height = s.Height, s.Width
	}
	return s
}

// upright rearranges stored pixels into the shape s.
func (o orientation) upright(stored []uint8, s Shape) []uint8 {
	if o <= 1 {
		return stored
	}
	fromRight, fromBottom := o == 2 || o == 3 || o == 6 || o == 7, o == 3 || o == 4 || o == 7 || o == 8
	pixels, area := make([]uint8, len(stored)), s.Width*s.Height
	for i := range pixels {
		x, y := i%s.Width, i%area/s.Width
		if fromRight {
			x = s.Width - 1 - x
		}
		if fromBottom {
			y = s.Height - 1 - y
		}
		at := y*s.Width + x
		if o.transposed() {
			at = x*s.Height + y
		}
		pixels[i] = stored[i-i%area+at]
	}
	return pixels
}
