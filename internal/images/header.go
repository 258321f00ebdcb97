package images

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"image/color"
	"io"
)

// A header is what a picture declares beyond what image.DecodeConfig tells. Damage is left for the decoder to name.
type header struct {
	orientation orientation
	unpacked    float64 // bytes a pixel that the decoder allocates
	leastPacked float64 // bytes a pixel below which the format cannot compress
}

const exifPrefix = "Exif\x00\x00"

// pngHeader reads all chunks, because some writers put eXIf after the pixels.
func pngHeader(r *bufio.Reader) (h header) {
	const grey, palette, deflateRatio, maxKept = 0, 3, 1032, 1 << 20
	var depth, colourType, interlaced byte
	var transparent bool
	_, err := r.Discard(8)
	for kind := ""; err == nil && kind != "IEND"; {
		var start [8]byte
		if _, err = io.ReadFull(r, start[:]); err != nil {
			break
		}
		length := int64(binary.BigEndian.Uint32(start[:]))
		var data []byte
		if kind = string(start[4:]); kind == "IHDR" || kind == "eXIf" {
			data, _ = io.ReadAll(io.LimitReader(r, min(length, maxKept)))
		}
		switch {
		case kind == "IHDR" && len(data) == 13 && depth == 0:
			depth, colourType, interlaced = data[8], data[9], data[12]
		case kind == "eXIf" && h.orientation == 0:
			h.orientation = exifOrientation(bytes.TrimPrefix(data, []byte(exifPrefix)))
		case kind == "tRNS":
			transparent = true
		}
		_, err = io.CopyN(io.Discard, r, length-int64(len(data))+4) // and the checksum
	}
	h.unpacked = 4
	if colourType == palette || colourType == grey && !transparent {
		h.unpacked = 1
	}
	h.unpacked *= float64(max(depth/8, 1) * (1 + interlaced)) // the passes are unpacked apart, and then merged
	channels := map[byte]float64{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[colourType]
	h.leastPacked = channels * float64(depth) / 8 / deflateRatio
	return h
}

// jpegHeader reads the segments before the pixels.
func jpegHeader(r *bufio.Reader, model color.Model) (h header) {
	const baseline, progressive, startOfScan, app1 = 0xc0, 0xc2, 0xda, 0xe1
	h.leastPacked = 1.0 / 8 / 64 // a bit for each block of 8×8
	for marker, data := jpegSegment(r); marker != 0 && marker != startOfScan; marker, data = jpegSegment(r) {
		if exif, ok := bytes.CutPrefix(data, []byte(exifPrefix)); ok && marker == app1 && h.orientation == 0 {
			h.orientation = exifOrientation(exif)
		}
		if marker < baseline || marker > progressive || h.unpacked > 0 {
			continue
		}
		var blocks, most float64
		for i := 7; i < len(data); i += 3 { // each component's sampling factors
			n := float64(data[i]>>4) * float64(data[i]&15)
			blocks, most = blocks+n, max(most, n)
		}
		if h.unpacked = blocks / max(most, 1); marker == progressive {
			h.unpacked *= 5 // every coefficient is kept, in 4 bytes
		}
	}
	if model == color.RGBAModel || model == color.CMYKModel {
		h.unpacked += 4 // a converted copy
	}
	return h
}

// jpegSegment returns the next segment that has data, or the marker 0 at the end. Like the decoder, it passes
// over stray bytes.
func jpegSegment(r *bufio.Reader) (marker byte, data []byte) {
	for last := byte(0); ; last = marker {
		var err error
		if marker, err = r.ReadByte(); err != nil {
			return 0, nil
		}
		if bare := marker == 0 || marker == 0xff || marker >= 0xd0 && marker <= 0xd9; last == 0xff && !bare {
			break
		}
	}
	var length uint16
	if binary.Read(r, binary.BigEndian, &length) != nil || length < 2 {
		return 0, nil
	}
	data = make([]byte, length-2)
	if _, err := io.ReadFull(r, data); err != nil {
		return 0, nil
	}
	return marker, data
}
