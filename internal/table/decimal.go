package table

import "bytes"

// detectDecimal finds the decimal mark in the first block that needs one. A cell
// like 1,5 or 1.234,5 in the wanted columns decides. If all are like 1,234, the
// other columns do, provided that they agree. ignored may be nil.
func detectDecimal(b block, sep byte, wanted func(column int) bool, ignored func(cell []byte) bool) (byte, error) {
	var doubtful []byte
	var line int
	var pointNearby, commaNearby bool
	for records := newSplitter(b, sep); records.next(); {
		for i, cell := range records.cells {
			if !bytes.ContainsAny(cell, ".,") || ignored != nil && ignored(cell) {
				continue
			}
			point, comma := readsWith(cell, '.'), readsWith(cell, ',')
			switch {
			case !wanted(i): // only a written mark counts: 192.168.100.200 says nothing
				pointNearby = pointNearby || point && !comma && bytes.IndexByte(cell, '.') >= 0
				commaNearby = commaNearby || comma && !point && bytes.IndexByte(cell, ',') >= 0
			case point && !comma:
				return '.', nil
			case comma && !point:
				return ',', nil
			case point && doubtful == nil:
				doubtful, line = cell, records.line
			}
		}
	}
	// 1.234 is nearly always a fraction, except where semicolons hint at decimal commas.
	if sep != ';' && bytes.IndexByte(doubtful, '.') >= 0 {
		pointNearby, commaNearby = true, commaNearby && sep != ','
	}
	switch {
	case pointNearby && !commaNearby:
		return '.', nil
	case commaNearby && !pointNearby:
		return ',', nil
	}
	withPoint, _ := parseNumber(doubtful, '.')
	withComma, _ := parseNumber(doubtful, ',')
	return 0, lineErrorf(line, "%s is ambiguous; pass --decimal . to read it as %g, or --decimal , to read it as %g",
		quote(doubtful), withPoint, withComma)
}
