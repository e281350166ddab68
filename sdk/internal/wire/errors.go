package wire

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"cogdiag/sdk"
)

// ErrNotLoaded answers a call on a handle that this process never had, or has dropped.
var ErrNotLoaded = errors.New("the model is not loaded")

const fieldTrailer = "field-bin"

var statuses = map[sdk.Code]codes.Code{
	sdk.CodeInvalid:     codes.InvalidArgument,
	sdk.CodeUnsupported: codes.Unimplemented,
	sdk.CodeUnavailable: codes.Aborted,
}

// EncodeError turns a handler's error into a status, and puts its field in the trailer of the call that ctx belongs to.
func EncodeError(ctx context.Context, err error) error {
	if errors.Is(err, ErrNotLoaded) {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	code, message := codes.Internal, err.Error()
	if known, ok := errors.AsType[*sdk.Error](err); ok {
		if mapped, ok := statuses[known.Code]; ok {
			code = mapped
		}
		if known.Field != "" && grpc.SetTrailer(ctx, metadata.Pairs(fieldTrailer, known.Field)) == nil {
			message = strings.Replace(message, known.Error(), known.Message, 1)
		}
	}
	return status.Error(code, message)
}

// DecodeError returns [ErrNotLoaded] or an [*sdk.Error].
func DecodeError(failure *status.Status, trailer metadata.MD) error {
	if failure.Code() == codes.FailedPrecondition {
		return ErrNotLoaded
	}
	field := strings.Join(trailer.Get(fieldTrailer), " ")
	decoded := &sdk.Error{Field: OneLine(field), Message: OneLine(failure.Message())}
	for code, mapped := range statuses {
		if mapped == failure.Code() {
			decoded.Code = code
		}
	}
	return decoded
}

// OneLine makes a plugin's words safe for a log or a terminal.
func OneLine(text string) string {
	isBreak := func(r rune) bool { return r == ' ' || unicode.IsControl(r) }
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "?"), isBreak)
	return strings.Join(words, " ")
}
