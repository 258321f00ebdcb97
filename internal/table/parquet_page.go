package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// A pageReader reads a column a page at a time.
type pageReader struct {
	leaf
	file    *parquetFile
	group   int   // the next row group
	left    int64 // values of this one that no page has given yet
	plain   plainPages
	pages   parquet.Pages
	page    parquet.Page
	doubles []float64           // the rest of a page that holds nothing else
	values  parquet.ValueReader // of any other page; nil at its end
	buffer  [512]parquet.Value
}

func (r *pageReader) read(dst []cell) error {
	if r.holds == listColumn {
		return fmt.Errorf("column %s holds lists; explode it to one value a row", quote(r.name))
	}
	return guarded(parquetFormat, func() (err error) {
		for n := 0; len(dst) > 0 && err == nil; dst = dst[n:] {
			if len(r.doubles) > 0 {
				n = r.takeDoubles(dst)
			} else if r.values != nil {
				n, err = r.takeValues(dst)
			} else {
				n, err = 0, r.nextPage()
			}
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", quote(r.name), err)
		}
		return nil
	})
}

func (r *pageReader) takeDoubles(dst []cell) int {
	n := min(len(dst), len(r.doubles))
	for i, v := range r.doubles[:n] {
		dst[i].set(stored(v))
	}
	r.doubles = r.doubles[n:]
	return n
}

func (r *pageReader) takeValues(dst []cell) (int, error) {
	n, err := r.values.ReadValues(r.buffer[:min(len(dst), len(r.buffer))])
	for i := range n {
		if v := &r.buffer[i]; v.IsNull() {
			dst[i] = cell{}
		} else {
			dst[i].set(r.cell(v))
		}
	}
	if errors.Is(err, io.EOF) {
		r.values, err = nil, nil
	} else if n == 0 {
		err = errors.Join(err, io.ErrNoProgress)
	}
	return n, err
}

var errRowCounts = errors.New("the counts of rows disagree")

func (r *pageReader) nextPage() (err error) {
	if r.left == 0 {
		return r.nextChunk()
	}
	parquet.Release(r.page)
	if r.page, err = r.pages.ReadPage(); err != nil {
		return err
	}
	if r.left -= r.page.NumValues(); r.left < 0 {
		return errRowCounts
	}
	if data := r.page.Data(); data.Kind() == encoding.Double && len(data.Double()) == int(r.page.NumValues()) &&
		r.page.NumNulls() == 0 {
		r.doubles = data.Double()
	} else {
		r.values = r.page.Values()
	}
	return nil
}

func (r *pageReader) nextChunk() error {
	group := &r.file.RowGroups[r.group]
	chunk := &group.Columns[r.decoder.Index()]
	m := &chunk.MetaData
	start := m.DataPageOffset
	if 0 < m.DictionaryPageOffset && (m.DictionaryPageOffset < start || start == 0) {
		start = m.DictionaryPageOffset
	}
	switch {
	case chunk.CryptoMetadata.Value != nil:
		return refusef("it is encrypted; write the file again without encryption")
	case m.NumValues != group.NumRows:
		return errRowCounts
	}
	// Some writers understate a chunk's size, so its count of values ends it.
	r.plain.stored = bufio.NewReader(io.NewSectionReader(r.file, start, 1<<62))
	r.plain.codec, r.plain.offset, r.plain.pending = m.Codec, twinOffset, nil
	r.pages, r.group, r.left = r.decoder.PagesFrom(&r.plain), r.group+1, group.NumRows
	return nil
}

// plainPages is a column chunk as it would be without compression. It can be read only in order.
type plainPages struct {
	stored       *bufio.Reader
	codec        format.CompressionCodec
	limit        int // of a page's bytes
	offset       int64
	pending      []byte
	packed, page []byte // reused, as garbage makes the collector scan every block of cells
}

func (p *plainPages) ReadAt(dst []byte, offset int64) (n int, err error) {
	if offset != p.offset {
		return 0, errors.New("a page has no dictionary")
	}
	if len(p.pending) == 0 {
		p.pending, err = p.nextPage()
	}
	n = copy(dst, p.pending)
	p.pending, p.offset = p.pending[n:], offset+int64(n)
	return n, err
}

func (p *plainPages) nextPage() ([]byte, error) {
	var h format.PageHeader
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(p.stored)).Decode(&h); err != nil {
		return nil, err
	}
	v2 := &h.DataPageHeaderV2.V
	count := int(max(h.DataPageHeader.V.NumValues, v2.NumValues, h.DictionaryPageHeader.V.NumValues))
	if int(max(h.CompressedPageSize, h.UncompressedPageSize)) > p.limit || count > p.limit/8 {
		return nil, refusef("a page is larger than the limit of %d MiB or %d values; write smaller pages",
			p.limit>>20, p.limit/8)
	}
	p.packed = resized(p.packed, int(h.CompressedPageSize))
	data := p.packed
	if _, err := io.ReadFull(p.stored, data); err != nil {
		return nil, err
	}
	if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(data) {
		return nil, errors.New("a page fails its checksum")
	}
	levels := int(v2.RepetitionLevelsByteLength + v2.DefinitionLevelsByteLength) // which are not compressed
	if p.codec == format.Uncompressed || v2.IsCompressed.Valid && !v2.IsCompressed.V || len(data) == levels {
		levels, h.UncompressedPageSize = len(data), h.CompressedPageSize
	}
	h.CRC, h.CompressedPageSize = 0, h.UncompressedPageSize
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &h)
	p.page = resized(p.page, len(header)+int(h.UncompressedPageSize))
	body := p.page[copy(p.page, header):]
	if copy(body, data[:levels]); err == nil && levels < len(data) {
		err = decompress(p.codec, slices.Clip(body[levels:]), data[levels:])
	}
	if err != nil {
		return nil, err
	}
	return p.page, nil
}

// decompress fills dst, and never makes more than that.
func decompress(codec format.CompressionCodec, dst, src []byte) (err error) {
	var n int
	switch codec {
	case format.Snappy:
		if n, err = snappy.DecodedLen(src); n == len(dst) {
			_, err = snappy.Decode(dst, src)
		}
	case format.Gzip:
		var r io.Reader
		if r, err = gzip.NewReader(bytes.NewReader(src)); err == nil {
			n, err = io.ReadFull(r, dst)
		}
	case format.Brotli:
		n, err = io.ReadFull(brotli.NewReader(bytes.NewReader(src)), dst)
	case format.Zstd:
		var r *zstd.Decoder
		if r, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err == nil {
			defer r.Close()
			src, err = r.DecodeAll(src, dst[:0])
			n = copy(dst, src)
		}
	case format.Lz4, format.Lz4Raw:
		if codec == format.Lz4 && decompressHadoop(dst, src) {
			return nil
		}
		n, err = lz4.UncompressBlock(src, dst)
	default:
		return refusef("the compression %v is not read; write the file with Snappy or Zstandard", codec)
	}
	if err == nil && n != len(dst) {
		return errors.New("a page is not of its declared size")
	}
	return err
}

// decompressHadoop reads LZ4 blocks that each follow their two sizes. Other writers gave the same
// name to one bare block.
func decompressHadoop(dst, src []byte) bool {
	for len(src) >= 8 {
		plain, packed := int(binary.BigEndian.Uint32(src)), int(binary.BigEndian.Uint32(src[4:]))
		if plain > len(dst) || packed > len(src)-8 {
			return false
		}
		if n, err := lz4.UncompressBlock(src[8:8+packed], dst[:plain]); err != nil || n != plain {
			return false
		}
		dst, src = dst[plain:], src[8+packed:]
	}
	return len(dst)+len(src) == 0
}
