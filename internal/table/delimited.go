package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
)

// readText reads CSV, TSV or a list of numbers.
func (s *stream) readText(ctx context.Context, path string, stdin io.Reader) error {
	src, err := openSource(path, stdin)
	if err != nil {
		return err
	}
	defer src.close()
	blocks := &blockReader{text: src.text, limits: s.limits, line: 1}
	blocks.fill(s.limits.sampleBytes)
	if err := refuseOtherFormat(blocks.pending); err != nil {
		return err
	}
	return s.readRecords(ctx, blocks, src.size, func(head []byte) (sample, error) {
		return detectSeparator(head, s.Options)
	})
}

// refuseOtherFormat reports a format that would be read under another name or flag.
func refuseOtherFormat(head []byte) error {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	name, labels, _ := bytes.Cut(firstLine(head), []byte("{"))
	switch {
	case starts("PK\x03\x04"):
		return errors.New("this is a spreadsheet or a zip archive, not text; " +
			"pass a workbook as a file named .xlsx, and otherwise unzip it or save it as CSV")
	case starts("\xd0\xcf\x11\xe0"):
		return errors.New("this is an old or encrypted Office file; save it as .xlsx with no password, or as CSV")
	case starts("PAR1\x15"):
		return errors.New("this is Parquet, not text; pass it as a file named .parquet")
	case starts("\x93NUMPY"):
		return errors.New("this is a NumPy array, not text; pass it as a file named .npy")
	case starts("# HELP "), starts("# TYPE "),
		bytes.HasSuffix(name, []byte(bucketSuffix)) && bytes.Contains(labels, []byte(`le="`)):
		return errors.New("this is Prometheus text; pass --metric with the name of a histogram")
	}
	return nil
}

// readRecords reads a table of text, of about size bytes if that is not 0. split finds the cells of its head.
func (s *stream) readRecords(
	ctx context.Context, blocks *blockReader, size int64, split func(head []byte) (sample, error),
) error {
	t, err := s.detectTable(blocks, split)
	if err != nil {
		return err
	}
	blocks.start(t.dataStart, t.sep)
	mark, bytesRead := byte(s.Decimal), 0
	var footer error
	begin := func(b block, p *textPart) func() {
		p.mark = mark
		return func() { t.parse(b, p) }
	}
	finish := func(b block, p *textPart) (err error) {
		if errors.Is(p.err, errNeedsDecimal) {
			if mark == 0 {
				if mark, err = detectDecimal(b, t.sep, t.wants, t.isStoredNumber); err != nil {
					return err
				}
			}
			begin(b, p)()
		}
		if p.err != nil {
			return p.err
		}
		if bytesRead += len(b.text); p.Len() > 0 {
			footer, s.expected.rows = p.footer, int(float64(size)*float64(s.rows+p.Len())/float64(bytesRead))
		}
		return s.add(&p.part)
	}
	if err := processBlocks(ctx, blocks, begin, finish); err != nil {
		return err
	}
	return footer
}

// detectTable finds the layout and the roles in the first rows.
func (s *stream) detectTable(blocks *blockReader, split func(head []byte) (sample, error)) (*textTable, error) {
	head, complete, err := blocks.head()
	if err != nil {
		return nil, err
	}
	cells, err := split(head)
	if err != nil {
		return nil, err
	}
	lay, err := cells.layout(head, complete, cmp.Or(s.Column, s.Weights, lowerName))
	if err != nil {
		return nil, err
	}
	for i, name := range lay.names {
		lay.names[i] = unescape(name)
	}
	s.warnings, s.place, s.gaps.countEmptyLines = lay.warnings, placeIn(cells.unit()), lay.width == 1
	if lay.oneLine = lay.oneLine && s.Column == "" && s.Weights == "" && len(s.By) == 0; lay.oneLine {
		s.roles = &roles{schema: &lay.schema, upper: -1, weights: -1}
	} else if err := s.assign(&lay.schema); err != nil {
		return nil, err
	}
	return &textTable{lay, s.roles, cells.sheet}, nil
}
