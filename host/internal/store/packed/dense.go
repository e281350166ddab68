package packed

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A row of a gradebook is many responses that differ only in their exercises and marks, so a run of those is kept in
// about two bytes each. Such a dense run has eight zeros, which are no response's id, and the first response in full.
// Each of the others then has the step from the exercise before it as a varint, and its mark as a byte: the mark's
// place among those so far. If that place is a new one, the score and any full marks follow.

const (
	idSize     = 8
	exerciseAt = idSize
	scoreAt    = exerciseAt + 4
	timeAt     = scoreAt + 4
)

// RunBytes is the size at which a run that is to be condensed ends.
const RunBytes = 64 * fixedSize

var denseStart = make([]byte, idSize)

// denseMark is a score and its full marks, as they are packed.
type denseMark [8]byte

// denseParts is a response in a sitting, cut up.
type denseParts struct {
	// moment has the time and the flags, and rest has the order and the texts.
	moment, rest []byte
	arrival      int64
	mark         denseMark
}

func partsOf(p Response) (parts denseParts) {
	parts.moment, parts.rest = p[timeAt:fixedSize], p[fixedSize:]
	copy(parts.mark[:4], p[scoreAt:])
	if p.has(hasArrival) {
		below, size := binary.Uvarint(parts.rest)
		parts.arrival, parts.rest = p.ID()-int64(below), parts.rest[size:]
	}
	if p.has(hasMaxScore) {
		copy(parts.mark[4:], parts.rest)
		parts.rest = parts.rest[4:]
	}
	return parts
}

func markSize(p Response) int {
	if p.has(hasMaxScore) {
		return 8
	}
	return 4
}

// Condense returns a run as it is stored. It keeps nothing of the one that it is given.
func Condense(run []byte) []byte {
	first, rest := Cut(run)
	if !first.has(hasTexts) || len(rest) == 0 {
		return append(make([]byte, 0, len(run)), run...)
	}
	common := partsOf(first)
	marks := append(make([]denseMark, 0, 16), common.mark)
	dense := append(append(make([]byte, 0, 512), denseStart...), first...)
	previous := first
	for p := range Each(rest) {
		parts := partsOf(p)
		if p.ID() != previous.ID()+1 || parts.arrival != common.arrival ||
			!bytes.Equal(parts.moment, common.moment) || !bytes.Equal(parts.rest, common.rest) {
			return append(make([]byte, 0, len(run)), run...)
		}
		dense = binary.AppendVarint(dense, int64(p.exercise()-previous.exercise()))
		// A run has far fewer responses than a byte has values.
		if place := slices.Index(marks, parts.mark); place >= 0 {
			dense = append(dense, byte(place))
		} else {
			dense = append(append(dense, byte(len(marks))), parts.mark[:markSize(p)]...)
			marks = append(marks, parts.mark)
		}
		previous = p
	}
	return append(make([]byte, 0, len(dense)), dense...)
}

// Expand returns a stored run with its responses end to end.
func Expand(stored []byte) []byte {
	if !bytes.HasPrefix(stored, denseStart) {
		return stored
	}
	first, dense := Cut(stored[idSize:])
	common := partsOf(first)
	marks := append(make([]denseMark, 0, 16), common.mark)
	mostResponses := 1 + len(dense)/2 // Each after the first takes two bytes or more.
	room := min(RunBytes+len(first)+2, mostResponses*(len(first)+1))
	run := append(make([]byte, 0, room), first...)
	id, exercise := first.ID(), first.exercise()
	for len(dense) > 0 {
		step, size := binary.Varint(dense)
		place := int(dense[size])
		dense = dense[size+1:]
		id++
		exercise += int32(step)
		if place == len(marks) {
			var mark denseMark
			dense = dense[copy(mark[:markSize(first)], dense):]
			marks = append(marks, mark)
		}
		run = binary.LittleEndian.AppendUint64(run, uint64(id))
		run = binary.LittleEndian.AppendUint32(run, uint32(exercise))
		score, fullMarks := marks[place][:4], marks[place][4:markSize(first)]
		run = append(run, score...)
		run = append(run, common.moment...)
		if first.has(hasArrival) {
			run = binary.AppendUvarint(run, uint64(id-common.arrival))
		}
		run = append(run, fullMarks...)
		run = append(run, common.rest...)
	}
	return run
}
