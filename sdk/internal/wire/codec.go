package wire

import (
	"fmt"
	"math/bits"
	"sync"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// pool lends buffers whose capacity is a power of two. gRPC's own pool zeroes each one, a whole megabyte for any
// message over 32 KiB, although every byte lent is overwritten before it is read.
type pool struct{ classes [bits.UintSize]sync.Pool }

var buffers = new(pool)

func (p *pool) Get(length int) *[]byte {
	class := bits.Len(uint(max(length, 1) - 1))
	if buffer, ok := p.classes[class].Get().(*[]byte); ok {
		*buffer = (*buffer)[:length]
		return buffer
	}
	return new(make([]byte, length, 1<<class))
}

func (p *pool) Put(buffer *[]byte) {
	if size := cap(*buffer); size > 0 {
		p.classes[bits.Len(uint(size))-1].Put(buffer)
	}
}

// codec is ordinary protobuf on the wire. It differs from gRPC's only in using our pool.
type codec struct{}

func (codec) Name() string { return "proto" }

func (codec) Marshal(value any) (mem.BufferSlice, error) {
	message, ok := value.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("cannot marshal a %T", value)
	}
	buffer := buffers.Get(proto.Size(message))
	if _, err := (proto.MarshalOptions{UseCachedSize: true}).MarshalAppend((*buffer)[:0], message); err != nil {
		return nil, err
	}
	return mem.BufferSlice{mem.NewBuffer(buffer, buffers)}, nil
}

func (codec) Unmarshal(data mem.BufferSlice, value any) error {
	message, ok := value.(proto.Message)
	if !ok {
		return fmt.Errorf("cannot unmarshal into a %T", value)
	}
	buffer := data.MaterializeToBuffer(buffers)
	defer buffer.Free()
	return proto.Unmarshal(buffer.ReadOnlyData(), message)
}
