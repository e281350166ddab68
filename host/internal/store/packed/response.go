package packed

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
)

// Response is one response as a store holds it: its id (8 bytes), its exercise's number (4), its score (4) and its
// time (7), a byte of flags, and then whichever further fields the flags name. Numbers are little-endian.
// Format 1 had the same 24 bytes with no flag ever set, so its responses are read where they lie.
// The function unpack_responses, in the schema of store/postgres, reads this form too.
type Response []byte

const (
	fixedSize          = 24
	flagsAt            = fixedSize - 1
	millisecondsPerDay = 24 * 60 * 60 * 1000
)

// The flags. Those from hasArrival on each add a field, in this order.
const (
	// atMidnight marks a time of day that would otherwise be taken for a bare date.
	atMidnight = 1 << iota
	// corrects marks an entry of the journal that replaces the response with its id.
	corrects
	hasArrival  // how far it lies below the id, as a varint
	hasMaxScore // 4 bytes
	hasOrder    // a varint
	hasTexts    // the event, the sitting and the choice, each after its length as a varint
)

// pack appends a response, whose exercise has the given number.
func pack(dst []byte, r *dataset.Response, exercise int32, flags byte) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, uint64(r.ID))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(exercise))
	dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(r.Score))
	dst = binary.LittleEndian.AppendUint64(dst, uint64(r.Time))
	flagsPlace := len(dst) - 1
	if r.HasTimeOfDay() && r.Time%millisecondsPerDay == 0 {
		flags |= atMidnight
	}
	if r.Arrival != 0 {
		flags |= hasArrival
		dst = binary.AppendUvarint(dst, uint64(r.ID-r.Arrival))
	}
	if r.MaxScore != 0 {
		flags |= hasMaxScore
		dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(r.MaxScore))
	}
	if r.Order != 0 {
		flags |= hasOrder
		dst = binary.AppendUvarint(dst, uint64(r.Order))
	}
	if r.Event != "" || r.Sitting != "" || r.Choice != "" {
		flags |= hasTexts
		for _, text := range [...]string{r.Event, r.Sitting, r.Choice} {
			dst = binary.AppendUvarint(dst, uint64(len(text)))
			dst = append(dst, text...)
		}
	}
	dst[flagsPlace] = flags
	return dst
}

// ID returns the response's id.
func (p Response) ID() int64 { return int64(binary.LittleEndian.Uint64(p)) }

// IsCorrection reports whether this is an entry of a journal that replaces the response with its id.
func (p Response) IsCorrection() bool { return p.has(corrects) }

// AppendTo adds the response to a run, where it is no longer a correction.
func (p Response) AppendTo(run []byte) []byte {
	start := len(run)
	run = append(run, p...)
	run[start+flagsAt] &^= corrects
	return run
}

func (p Response) exercise() int32    { return int32(binary.LittleEndian.Uint32(p[8:])) }
func (p Response) has(flag byte) bool { return p[flagsAt]&flag != 0 }

// textsAt returns where the texts begin, or would.
func (p Response) textsAt() int {
	at := fixedSize
	if p.has(hasArrival) {
		at = afterVarint(p, at)
	}
	if p.has(hasMaxScore) {
		at += 4
	}
	if p.has(hasOrder) {
		at = afterVarint(p, at)
	}
	return at
}

func afterVarint(bytes []byte, at int) int {
	for bytes[at] >= 0x80 {
		at++
	}
	return at + 1
}

// cutText returns the text at the start of some bytes, and those that follow it.
func cutText(bytes []byte) (text, rest []byte) {
	length, size := binary.Uvarint(bytes)
	return bytes[size:][:length], bytes[size:][length:]
}

// Event returns the response's event, which is empty if it has none.
func (p Response) Event() []byte {
	if !p.has(hasTexts) {
		return nil
	}
	event, _ := cutText(p[p.textsAt():])
	return event
}

// sitting returns the response's sitting, which is empty if it has none.
func (p Response) sitting() []byte {
	if !p.has(hasTexts) {
		return nil
	}
	_, rest := cutText(p[p.textsAt():])
	sitting, _ := cutText(rest)
	return sitting
}

// Cut returns the response at the start of some bytes, and those that follow it.
func Cut(bytes []byte) (first Response, rest []byte) {
	first = bytes
	rest = bytes[first.textsAt():]
	if first.has(hasTexts) {
		for range 3 {
			_, rest = cutText(rest)
		}
	}
	return first[:len(bytes)-len(rest)], rest
}

// Split appends the responses that lie end to end in a run. They share its memory.
func Split(dst []Response, run []byte) []Response {
	for len(run) > 0 {
		var p Response
		p, run = Cut(run)
		dst = append(dst, p)
	}
	return dst
}

// Find returns the place of a response in a history, which is in order of id.
func Find(history []Response, id int64) (place int, found bool) {
	return slices.BinarySearchFunc(history, id, func(p Response, id int64) int { return cmp.Compare(p.ID(), id) })
}

// Each yields the responses that lie end to end in a run.
func Each(run []byte) iter.Seq[Response] {
	return func(yield func(Response) bool) {
		for len(run) > 0 {
			var p Response
			p, run = Cut(run)
			if !yield(p) {
				return
			}
		}
	}
}

// unpack overwrites r with the response, which is by that student. A sitting that r has already is not copied again.
func (p Response) unpack(r *dataset.Response, student string, from *Bank) {
	const timeBits = 1<<56 - 1
	sitting := r.Sitting
	*r = dataset.Response{
		ID:       p.ID(),
		Student:  student,
		Exercise: from.ids[p.exercise()],
		Score:    math.Float32frombits(binary.LittleEndian.Uint32(p[12:])),
		Time:     int64(binary.LittleEndian.Uint64(p[16:]) & timeBits),
	}
	r.DateOnly = r.Time != 0 && r.Time%millisecondsPerDay == 0 && !p.has(atMidnight)
	rest := []byte(p[fixedSize:])
	if p.has(hasArrival) {
		below, size := binary.Uvarint(rest)
		r.Arrival, rest = r.ID-int64(below), rest[size:]
	}
	if p.has(hasMaxScore) {
		r.MaxScore, rest = math.Float32frombits(binary.LittleEndian.Uint32(rest)), rest[4:]
	}
	if p.has(hasOrder) {
		order, size := binary.Uvarint(rest)
		r.Order, rest = int64(order), rest[size:]
	}
	if p.has(hasTexts) {
		for _, field := range [...]*string{&r.Event, &r.Sitting, &r.Choice} {
			var text []byte
			text, rest = cutText(rest)
			*field = sitting
			if sitting != string(text) {
				*field = string(text)
			}
		}
	}
}
