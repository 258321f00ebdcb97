package table

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const workbookFormat = "an Excel workbook without a password"

// readWorkbook reads a sheet as the text it would be saved as, so that titles,
// headers and numbers stored as text mean the same in both.
func (s *stream) readWorkbook(ctx context.Context, path string) error {
	book, err := openWorkbook(path, s.limits.workbookBytes)
	if err != nil {
		return err
	}
	defer func() { _ = book.Close() }()
	sheet, err := chooseSheet(book, s.Sheet)
	if err != nil {
		return err
	}
	text, err := openSheet(book, sheet)
	if err == nil {
		blocks := &blockReader{text: text, limits: s.limits, line: 1}
		err = s.readRecords(ctx, blocks, 0, func(head []byte) (sample, error) {
			cells := takeSample(head, 0, sheetSeparator)
			cells.sheet = true
			return cells, nil
		})
	}
	if err != nil {
		return fmt.Errorf("sheet %s: %w", quote(sheet), inRows(err))
	}
	return nil
}

func openWorkbook(path string, limit int) (book *excelize.File, err error) {
	file, size, err := openSized(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var archive *zip.Reader
	open := func() (err error) { archive, err = zip.NewReader(file, size); return err }
	if err := guarded(workbookFormat, open); err != nil {
		return nil, err
	}
	room := uint64(limit)
	for _, member := range archive.File {
		if member.UncompressedSize64 > room {
			return nil, fmt.Errorf("the workbook unzips to more than the limit of %d MiB; save the sheet as CSV",
				limit>>20)
		}
		room -= member.UncompressedSize64
	}
	err = guarded(workbookFormat, func() (err error) {
		if err := verifyChecksums(archive); err != nil {
			return err
		}
		// With equal limits nothing is unzipped to a temporary file, which Ctrl-C would leave behind.
		book, err = excelize.OpenReader(file, excelize.Options{
			RawCellValue: true, UnzipSizeLimit: int64(limit), UnzipXMLSizeLimit: int64(limit),
		})
		return err
	})
	return book, err
}

// verifyChecksums finds the damage that excelize would take for the end of a sheet.
func verifyChecksums(archive *zip.Reader) error {
	for _, member := range archive.File {
		r, err := member.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, r)
			err = errors.Join(err, r.Close())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
	}
	return nil
}

func chooseSheet(book *excelize.File, wanted string) (string, error) {
	var sheets []string
	if err := guarded(workbookFormat, func() error { sheets = book.GetSheetList(); return nil }); err != nil {
		return "", err
	}
	switch {
	case len(sheets) == 0:
		return "", errDamaged(workbookFormat, "it has no sheets")
	case wanted == "" && len(sheets) == 1:
		return sheets[0], nil
	case wanted == "":
		return onlyNumericSheet(book, sheets)
	}
	isWanted := func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(wanted)) }
	if i := slices.IndexFunc(sheets, isWanted); i >= 0 {
		return sheets[i], nil
	}
	if position, err := strconv.Atoi(wanted); err == nil && 1 <= position && position <= len(sheets) {
		return sheets[position-1], nil
	}
	return "", fmt.Errorf("there is no sheet %s; pass --sheet with one of %s", quote(wanted), listQuoted(sheets))
}

func onlyNumericSheet(book *excelize.File, sheets []string) (string, error) {
	var numeric []string
	for _, sheet := range sheets {
		if visible, _ := book.GetSheetVisible(sheet); !visible {
			continue
		}
		text, err := openSheet(book, sheet)
		if err != nil {
			return "", fmt.Errorf("sheet %s: %w", quote(sheet), err)
		}
		if text.startsWithNumbers {
			numeric = append(numeric, sheet)
		}
	}
	switch len(numeric) {
	case 0:
		return "", fmt.Errorf("no sheet starts with numbers; check the file, or pass --sheet with one of %s",
			listQuoted(sheets))
	case 1:
		return numeric[0], nil
	}
	return "", fmt.Errorf("there are %d sheets with numbers; pass --sheet with one of %s",
		len(numeric), listQuoted(numeric))
}
