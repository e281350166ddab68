package message

import (
	"errors"
	"maps"
	"strings"

	"cogdiag/sdk"
)

// The kinds of error that have no [sdk.Code], since a plugin never meets them. Test for them with [errors.Is].
var (
	ErrNotFound  = errors.New("not found")
	ErrConflict  = errors.New("conflict")
	ErrForbidden = errors.New("forbidden")
	ErrBusy      = errors.New("busy")
)

// Error is a failure that a user can understand. It wraps an [sdk.Error], or one of this package's kinds.
type Error struct {
	Message
	// Only one of these two is set.
	sdkCode sdk.Code
	kind    error
}

func (e *Error) Error() string { return e.String() }

// Unwrap gives the error its kind.
func (e *Error) Unwrap() error {
	if e.kind != nil {
		return e.kind
	}
	return &sdk.Error{Code: e.sdkCode, Field: e.Field, Message: e.About("").String()}
}

// Invalid reports input that the user can correct. field may be empty.
func Invalid(field, code, text string, values ...any) error {
	return &Error{Message: New(code, text, values...).About(field), sdkCode: sdk.CodeInvalid}
}

// Unsupported reports valid input that the model cannot take.
func Unsupported(code, text string, values ...any) error {
	return &Error{Message: New(code, text, values...), sdkCode: sdk.CodeUnsupported}
}

// Unavailable reports a failure that may pass.
func Unavailable(code, text string, values ...any) error {
	return &Error{Message: New(code, text, values...), sdkCode: sdk.CodeUnavailable}
}

// NotFound reports a name or id that nothing has.
func NotFound(code, text string, values ...any) error {
	return &Error{Message: New(code, text, values...), kind: ErrNotFound}
}

// Conflict reports a change that what is stored rules out.
func Conflict(code, text string, values ...any) error {
	return &Error{Message: New(code, text, values...), kind: ErrConflict}
}

// Forbidden reports something that whoever is asking may not do.
func Forbidden(code, text string, values ...any) error {
	return &Error{Message: New(code, text, values...), kind: ErrForbidden}
}

// Busy reports work that is refused only because there is too much at present.
func Busy(code, text string, values ...any) error {
	return &Error{Message: New(code, text, values...), kind: ErrBusy}
}

// WithCode rebuilds an error from its sdk code and its message, such as after they have come from another process.
func WithCode(code sdk.Code, m Message) error { return &Error{Message: m, sdkCode: code} }

// Rename returns an error like err, with its field passed through rename. An error that is not a user's to correct is
// returned as it is.
func Rename(err error, rename func(field string) string) error {
	if faults, ok := errors.AsType[Faults](err); ok {
		return faults.each(func(fault error) error { return Rename(fault, rename) })
	}
	if known, ok := errors.AsType[*Error](err); ok {
		renamed := *known
		renamed.Field = rename(known.Field)
		return &renamed
	}
	if fromSDK, ok := errors.AsType[*sdk.Error](err); ok && fromSDK.Code == sdk.CodeInvalid {
		return Invalid(rename(fromSDK.Field), "invalid", "{text}", fromSDK.Message)
	}
	return err
}

// At reports any error as bad input at a place, such as a file's row. It keeps the code and the arguments.
func At(place string, err error) error {
	if faults, ok := errors.AsType[Faults](err); ok {
		return faults.each(func(fault error) error { return At(place, fault) })
	}
	cause := Of(err)
	if cause.Field != "" {
		cause = cause.between(cause.Field+": ", "")
	}
	return &Error{Message: cause.About(place), sdkCode: sdk.CodeInvalid}
}

// The arguments that hold the words around a message, whichever sentence a voice has for it.
const before, after = "_before", "_after"

// within returns an error's message as part of the words of an error that wraps it.
func (m Message) within(outerWords, ownWords string) Message {
	start, end, found := strings.Cut(outerWords, ownWords)
	if !found || start+end == "" {
		return m
	}
	if m.Field != "" {
		start += m.Field + ": "
	}
	return m.between(start, end).About("")
}

// between returns the message with more words on either side.
func (m Message) between(start, end string) Message {
	arguments := map[string]Argument{}
	maps.Copy(arguments, m.Arguments)
	arguments[before] = Argument{Text: start + arguments[before].Text}
	arguments[after] = Argument{Text: arguments[after].Text + end}
	m.Arguments = arguments
	return m
}

// Faults is several errors that are reported together, so that a user can mend them all before trying again.
type Faults []error

func (f Faults) Error() string { return errors.Join(f...).Error() }

// Unwrap gives the list the kind of its first error.
func (f Faults) Unwrap() []error { return f }

// Err returns nil if there is no fault, and the fault itself if there is one.
func (f Faults) Err() error {
	switch len(f) {
	case 0:
		return nil
	case 1:
		return f[0]
	default:
		return f
	}
}

func (f Faults) each(change func(error) error) Faults {
	changed := make(Faults, len(f))
	for i, fault := range f {
		changed[i] = change(fault)
	}
	return changed
}

// Split returns each of an error's [Faults], or else the error alone.
func Split(err error) []error {
	faults, ok := errors.AsType[Faults](err)
	if !ok {
		return []error{err}
	}
	var all []error
	for _, fault := range faults {
		all = append(all, Split(fault)...)
	}
	return all
}
