package table

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// verifyLZ4 decompresses a column's pages if they are LZ4. parquet-go takes a damaged
// one for a buffer too short, and doubles it until the process runs out of memory.
func verifyLZ4(file *parquet.File, column *parquet.Column) error {
	if codec := column.Compression(); codec == nil || codec.CompressionCodec() != format.Lz4Raw {
		return nil
	}
	for _, group := range file.Metadata().RowGroups {
		chunk := &group.Columns[column.Index()].MetaData
		start := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
		pages := io.NewSectionReader(file, start, chunk.TotalCompressedSize)
		if err := verifyLZ4Pages(bufio.NewReader(pages)); err != nil {
			return err
		}
	}
	return nil
}

func verifyLZ4Pages(pages *bufio.Reader) error {
	const maxRatio = 256 // that LZ4 can reach
	var page, plain []byte
	for decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages)); ; {
		if _, err := pages.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		var header format.PageHeader
		if err := decoder.Decode(&header); err != nil {
			return err
		}
		page = slices.Grow(page[:0], int(header.CompressedPageSize))[:header.CompressedPageSize]
		if _, err := io.ReadFull(pages, page); err != nil {
			return err
		}
		block := page
		if v2 := &header.DataPageHeaderV2.V; header.Type == format.DataPageV2 {
			if v2.IsCompressed.Valid && !v2.IsCompressed.V {
				continue
			}
			block = page[v2.RepetitionLevelsByteLength+v2.DefinitionLevelsByteLength:]
		}
		size := min(int(header.UncompressedPageSize), maxRatio*len(block))
		plain = slices.Grow(plain[:0], size)[:size]
		if _, err := lz4.UncompressBlock(block, plain); err != nil {
			return err
		}
	}
}
