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

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// A pageReader reads a column a page at a time.
type pageReader struct {
	leaf
	file   *parquetFile
	limit  int   // of a page's bytes
	group  int   // the next row group
	left   int64 // values of this one that no page has given yet
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader // nil at the end of a page
	buffer [512]parquet.Value
}

func (r *pageReader) read(dst []cell) error {
	if r.holds == listColumn {
		return fmt.Errorf("column %s holds lists; explode it to one value a row", quote(r.name))
	}
	return guarded(parquetFormat, func() error {
		for len(dst) > 0 {
			if r.values == nil {
				if err := r.nextPage(); err != nil {
					return fmt.Errorf("column %s: %w", quote(r.name), err)
				}
				continue
			}
			n, err := r.values.ReadValues(r.buffer[:min(len(dst), len(r.buffer))])
			for i, v := range r.buffer[:n] {
				if dst[i] = (cell{}); !v.IsNull() {
					dst[i] = r.cell(v)
				}
			}
			if dst = dst[n:]; errors.Is(err, io.EOF) {
				r.values = nil
			} else if err != nil || n == 0 {
				return errors.Join(err, io.ErrNoProgress)
			}
		}
		return nil
	})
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
	if r.values, r.left = r.page.Values(), r.left-r.page.NumValues(); r.left < 0 {
		return errRowCounts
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
	stored := bufio.NewReader(io.NewSectionReader(r.file, start, 1<<62))
	r.pages = r.decoder.PagesFrom(&plainPages{stored: stored, codec: m.Codec, limit: r.limit, offset: twinOffset})
	r.group, r.left = r.group+1, group.NumRows
	return nil
}

// plainPages is a column chunk as it would be without compression. It can be read only in order.
type plainPages struct {
	stored  *bufio.Reader
	codec   format.CompressionCodec
	limit   int
	offset  int64
	pending []byte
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
	data := make([]byte, h.CompressedPageSize)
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
	page := append(append(make([]byte, 0, len(header)+int(h.UncompressedPageSize)), header...), data[:levels]...)
	if err == nil && levels < len(data) {
		err = decompress(p.codec, page[len(page):cap(page)], data[levels:])
	}
	if err != nil {
		return nil, err
	}
	return page[:cap(page)], nil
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
