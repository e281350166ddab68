package sdk

import (
	"errors"
	"fmt"
)

// Code says who can do something about an error.
type Code int

// The codes. Any error that is not an [*Error] counts as CodeInternal.
const (
	// CodeInternal is a fault in the program.
	CodeInternal Code = iota
	// CodeInvalid is input that the user can correct.
	CodeInvalid
	// CodeUnsupported is valid input that this model cannot take.
	CodeUnsupported
	// CodeUnavailable is a plugin or provider that did not answer. A later try may work.
	CodeUnavailable
)

// Error is a failure whose code and field survive the process boundary.
type Error struct {
	Code Code
	// Field names the setting or input at fault, if there is one.
	Field string
	// Message gives the cause and, where there is one, the remedy.
	Message string
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}

// Invalid reports input that the user can correct.
func Invalid(field, format string, args ...any) error {
	return &Error{Code: CodeInvalid, Field: field, Message: fmt.Sprintf(format, args...)}
}

// Unsupported reports valid input that this model cannot take.
func Unsupported(format string, args ...any) error {
	return &Error{Code: CodeUnsupported, Message: fmt.Sprintf(format, args...)}
}

// Unavailable reports a failure that may pass.
func Unavailable(format string, args ...any) error {
	return &Error{Code: CodeUnavailable, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of the first [*Error] that err wraps.
func CodeOf(err error) Code {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Code
	}
	return CodeInternal
}
