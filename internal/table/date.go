package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const secondsInDay = 24 * 60 * 60

// A date is as it is written. If unordered, its month and day stand in the order of the text.
type date struct {
	year, month, day int
	seconds          float64
	unordered        bool
}

var (
	clockTime = regexp.MustCompile(`(?i)[t\s,:_]+(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([ap]m)?\s*` +
		`(?:z|utc|gmt|[a-z]{1,3}[sd]t|[cew]et)?\s*(?:[-+]\d\d:?(?:\d\d)?)?(?:\s*utc)?`)
	datePart = regexp.MustCompile(`\d+|\pL+`)
)

// splitDate reads a date in digits or with an English month, perhaps with a time. It ignores the zone.
func splitDate(text []byte) (d date, ok bool) {
	if text = bytes.TrimSpace(text); len(text) > 60 || !bytes.ContainsAny(text, "0123456789") {
		return d, false
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339Nano} { // most dates need no more
		if len(text) == len(layout) || layout == time.RFC3339Nano {
			if t, err := time.Parse(layout, string(text)); err == nil {
				clock := float64(3600*t.Hour()+60*t.Minute()+t.Second()) + float64(t.Nanosecond())/1e9
				return date{year: t.Year(), month: int(t.Month()), day: t.Day(), seconds: clock}, true
			}
		}
	}
	if m := clockTime.FindSubmatch(text); m != nil {
		hour, minute := cell{text: m[1]}.plain(), cell{text: m[2]}.plain()
		second, _ := strconv.ParseFloat(strings.Replace(string(m[3]), ",", ".", 1), 64) // 0 if there is none
		if len(m[4]) > 0 {
			if hour = math.Mod(hour, 12); m[4][0]|0x20 == 'p' {
				hour += 12
			}
		}
		if d.seconds = 3600*hour + 60*minute + second; hour > 24 || minute > 59 {
			return d, false
		}
		text = bytes.Replace(text, m[0], []byte(" "), 1)
	}
	return d, d.setCalendar(text)
}

func (d *date) setCalendar(text []byte) bool {
	var numbers, sizes []int
	for _, part := range datePart.FindAll(text, -1) {
		if v, err := strconv.Atoi(string(part)); err == nil {
			numbers, sizes = append(numbers, v), append(sizes, len(part))
		} else if month := monthNamed(string(part)); month > 0 {
			d.month = month
		} else if !equalsAny(part, "st", "nd", "rd", "th", "of", "年", "月", "日") &&
			!equalsAny(part[:min(3, len(part))], "mon", "tue", "wed", "thu", "fri", "sat", "sun") {
			return false
		}
	}
	year := len(numbers) - 1
	if len(sizes) > 0 && sizes[0] == 4 {
		year = 0
	}
	switch named := d.month > 0; {
	case named && len(numbers) == 2:
		d.day = numbers[1-year]
	case named && len(numbers) == 1 && sizes[0] == 4:
		d.day = 1
	case !named && len(numbers) == 2 && sizes[year] == 4 && bytes.ContainsAny(text, "-/"):
		d.month, d.day = numbers[1-year], 1
	case !named && len(numbers) == 3 && year == 0:
		d.month, d.day = numbers[1], numbers[2]
	case !named && len(numbers) == 3:
		d.month, d.day, d.unordered = numbers[0], numbers[1], true
	default:
		return false
	}
	if d.year = numbers[year]; sizes[year] == 2 {
		d.year = 1930 + (d.year+70)%100 // as Excel reads two digits
	}
	if d.unordered && bytes.Count(text, []byte(".")) >= 2 && d.day <= 12 { // no country writes month.day.year
		d.month, d.day, d.unordered = d.day, d.month, false
	}
	return (sizes[year] == 2 || sizes[year] == 4) && min(d.month, d.day) >= 1 && max(d.month, d.day) <= 31 &&
		(d.month <= 12 || d.unordered && d.day <= 12)
}

func monthNamed(name string) int {
	for month := time.January; month <= time.December && len(name) >= 3; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), strings.ToLower(name)) {
			return int(month)
		}
	}
	return 0
}

// days counts from the start of 1970, and fails for a day that the calendar lacks.
func (d date) days() (float64, bool) {
	t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	return (float64(t.Unix()) + d.seconds) / secondsInDay, t.Day() == d.day && int(t.Month()) == d.month
}

// A timeScale is a way to write a time as a number, known by its range.
type timeScale struct {
	from, to float64
	days     func(v float64) (float64, bool)
}

const excelEpoch = 25569 // the serial number of 1 January 1970

func timeScales() []timeScale {
	since1970 := func(perSecond float64) timeScale {
		return timeScale{1e8 * perSecond, 1e10 * perSecond, func(v float64) (float64, bool) {
			return v / perSecond / secondsInDay, true
		}}
	}
	return []timeScale{
		{500, 3000, func(v float64) (float64, bool) {
			start, _ := date{year: int(v), month: 1, day: 1}.days()
			end, _ := date{year: int(v) + 1, month: 1, day: 1}.days()
			return start + (v-math.Floor(v))*(end-start), true
		}},
		{3000, 80_000, func(v float64) (float64, bool) { return v - excelEpoch, true }},
		{1000_01, 3000_00, func(v float64) (float64, bool) {
			return date{year: int(v) / 100, month: int(v) % 100, day: 1}.days()
		}},
		{1000_01_01, 3000_00_00, func(v float64) (float64, bool) {
			return date{year: int(v) / 1e4, month: int(v) / 100 % 100, day: int(v) % 100}.days()
		}},
		since1970(1), since1970(1e3), since1970(1e6), since1970(1e9),
	}
}

// A calendar reads the times of one column, all in one way.
type calendar struct {
	order string    // "dmy", "mdy", or "" if the sample does not say
	scale timeScale // of numbers
}

func newCalendar(sample []cell, order string) calendar {
	c := calendar{order: order}
	for _, s := range sample {
		if v := s.plain(); c.scale.days == nil && !math.IsNaN(v) {
			for _, scale := range timeScales() {
				if scale.from <= v && v < scale.to {
					c.scale = scale
				}
			}
		} else if d, ok := splitDate(s.text); ok && d.unordered && c.order == "" && d.month > 12 {
			c.order = "dmy"
		} else if ok && d.unordered && c.order == "" && d.day > 12 {
			c.order = "mdy"
		}
	}
	return c
}

var errNoDate = errors.New("is not a date like 2024-03-01 or a year; correct it, or pass --time with another column")

func (c *calendar) days(s cell) (float64, error) {
	if v := s.plain(); !math.IsNaN(v) {
		if c.scale.from <= v && v < c.scale.to {
			if days, ok := c.scale.days(v); ok {
				return days, nil
			}
		}
		return 0, errNoDate
	}
	d, ok := splitDate(s.text)
	if ok && d.unordered && c.order == "" && d.month != d.day {
		return 0, errors.New("may have the day or the month first; pass --date-order dmy or --date-order mdy")
	}
	if d.unordered && c.order == "dmy" {
		d.month, d.day = d.day, d.month
	}
	days, exists := d.days()
	switch {
	case ok && !exists && d.unordered:
		return 0, fmt.Errorf("is not a date in the order %s; correct it, or pass --date-order", c.order)
	case !ok || !exists:
		return 0, errNoDate
	}
	return days, nil
}
