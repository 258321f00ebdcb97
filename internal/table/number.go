package table

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"unicode/utf8"
)

// parseNumber reads a cell written with the given decimal mark, to the same bits
// as strconv.ParseFloat. Overflow gives ±Inf. With mark 0 it accepts only cells
// that hold neither a point nor a comma.
func parseNumber(cell []byte, mark byte) (float64, bool) {
	if v, n := parsePrefix(cell, mark); n > 0 && n == len(cell) {
		return v, true
	}
	var buf [48]byte
	plain := respell(buf[:0], cell, mark)
	v, n := parsePrefix(plain, mark)
	return v, n > 0 && n == len(plain)
}

// respell appends cell without Unicode padding, Unicode minus signs and thousands
// marks. It returns nil if the marks do not make groups of three.
func respell(dst, cell []byte, mark byte) []byte {
	var groupMark rune
	digits, inFraction := 0, false // digits counts from the last thousands mark
	for cell = bytes.TrimSpace(cell); len(cell) > 0; {
		r, size := utf8.DecodeRune(cell)
		cell = cell[size:]
		switch {
		case '0' <= r && r <= '9':
			if dst = append(dst, byte(r)); !inFraction {
				digits++
			}
		case r == '-' || r == '−':
			dst = append(dst, '-')
		case r == '+' || r == rune(mark) || (r == 'e' || r == 'E') && groupMark == 0:
			dst, inFraction = append(dst, byte(r)), inFraction || r != '+'
		case inFraction || !groupsThousands(r, mark):
			return nil
		case groupMark == 0 && 1 <= digits && digits <= 3 && dst[len(dst)-digits] != '0', r == groupMark && digits == 3:
			groupMark, digits = r, 0
		default:
			return nil
		}
	}
	if groupMark != 0 && digits != 3 {
		return nil
	}
	return dst
}

func groupsThousands(r rune, mark byte) bool {
	switch r {
	case '.', ',':
		return mark != 0
	case ' ', '\u00a0', '\u2009', '\u202f', '\'', '’':
		return true
	}
	return false
}

// parsePrefix reads [sign] digits [mark digits] [exponent] from the start of text
// and returns its length, 0 if there is no number.
func parsePrefix(text []byte, mark byte) (v float64, n int) {
	negative, start := scanSign(text, 0)
	var mantissa uint64
	for n = start; n < len(text) && text[n]-'0' <= 9; n++ { // few digits come before the mark
		mantissa = mantissa*10 + uint64(text[n]-'0')
	}
	digits, exponent := n-start, 0
	if n < len(text) && text[n] == mark && mark != 0 {
		n++
		if mantissa == 0 && digits == 1 { // the zeros of 0.00123 cannot overflow the mantissa
			for ; n < len(text) && text[n] == '0'; n++ {
				exponent--
			}
		}
		from := n
		mantissa, n = scanDigits(text, from, mantissa)
		digits, exponent = digits+n-from, exponent-(n-from)
	}
	if digits == 0 {
		return 0, 0
	}
	fits := digits <= 19
	if n < len(text) && text[n]|0x20 == 'e' {
		down, from := scanSign(text, n+1)
		if power, end := scanDigits(text, from, 0); end > from {
			if down {
				power = -power
			}
			n, exponent, fits = end, exponent+int(power), fits && end-from <= 4
		}
	}
	if !fits || exponent < -maxExactPower || exponent > maxExactPower {
		return parseWithStrconv(text[:n], mark), n
	}
	var sign uint64
	if negative { // without a branch, which signs would often mispredict
		sign = 1 << 63
	}
	return math.Float64frombits(math.Float64bits(scaleByPowerOfTen(mantissa, exponent)) | sign), n
}

func scanSign(text []byte, i int) (negative bool, next int) {
	if i < len(text) && (text[i] == '-' || text[i] == '+') {
		return text[i] == '-', i + 1
	}
	return false, i
}

// scanDigits appends the digits at text[i:] to value, eight at a time while it can.
func scanDigits(text []byte, i int, value uint64) (_ uint64, next int) {
	const ones = 0x0101010101010101
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:]) - '0'*ones
		if (word|(word+(0x80-10)*ones))&(0x80*ones) != 0 { // some byte is not 0 to 9
			break
		}
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		value = value*1e8 + (word*10000+word>>32)&0xffffffff
	}
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		value = value*10 + uint64(text[i]-'0')
	}
	return value, i
}

const maxExactPower = 27 // 5^27 is the last power of five below 2^64

var powersOfFive = func() (powers [maxExactPower + 1]uint64) {
	powers[0] = 1
	for i := range maxExactPower {
		powers[i+1] = 5 * powers[i]
	}
	return powers
}()

// scaleByPowerOfTen returns m·10^e = m·5^e·2^e, correctly rounded. The product or
// quotient is exact in integers. Its lowest bit records whether anything was cut
// off, so the conversion to float64 is the only rounding.
func scaleByPowerOfTen(m uint64, e int) float64 {
	if m == 0 {
		return 0
	}
	if m < 1<<53 && -22 <= e && e <= 0 { // both operands are exact floats
		return float64(m) / math.Pow10(-e)
	}
	five := powersOfFive[max(e, -e)]
	mShift, fiveShift := bits.LeadingZeros64(m), bits.LeadingZeros64(five)
	m, five = m<<mShift, five<<fiveShift
	var top, cut uint64
	if e >= 0 {
		top, cut = bits.Mul64(m, five)
		top, cut, e = top>>1, cut|top&1, e+65-mShift-fiveShift
	} else {
		top, cut = bits.Div64(m>>2, m<<62, five)
		e += fiveShift - mShift - 62
	}
	if cut != 0 {
		top |= 1
	}
	return float64(int64(top)) * math.Float64frombits(uint64(1023+e)<<52)
}

func parseWithStrconv(number []byte, mark byte) float64 {
	var buf [32]byte
	number = append(buf[:0], number...)
	if i := bytes.IndexByte(number, mark); i >= 0 {
		number[i] = '.'
	}
	v, _ := strconv.ParseFloat(string(number), 64) // the syntax is checked, and overflow gives ±Inf
	return v
}

// appendNumber spells a float of so many bits as a group's key: whole numbers in
// full, as identifiers often are, and a missing value as nothing.
func appendNumber(dst []byte, v float64, bitSize int) []byte {
	switch {
	case math.IsNaN(v):
		return dst
	case v == math.Trunc(v) && math.Abs(v) < 1e21:
		return strconv.AppendFloat(dst, v+0, 'f', -1, bitSize) // −0 becomes 0
	}
	return strconv.AppendFloat(dst, v, 'g', -1, bitSize)
}
