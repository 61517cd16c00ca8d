// Package fault is the errors that users see: a cause, a next step, and a code
// that decides the exit status. It imports nothing else of the project.
package fault

import (
	"errors"
	"fmt"
)

// Code is the kind of a failure, as error.code shows it in JSON.
type Code string

// The codes. Scripts depend on them and on their statuses.
const (
	CodeFailed       Code = "failed"
	CodeNotFound     Code = "not_found"
	CodeUsage        Code = "usage"
	CodePrecondition Code = "precondition"
	CodeUntrusted    Code = "untrusted"
	CodeConflict     Code = "conflict"
)

// Status is the exit status that goes with the code.
func (c Code) Status() int {
	switch c {
	case CodeUsage:
		return 2
	case CodePrecondition, CodeUntrusted:
		return 3
	case CodeConflict:
		return 4
	}
	return 1
}

// Error is a failure that a user can act on.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	cause   error
}

// New formats its message as fmt.Errorf does, %w included.
func New(code Code, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: cause.Error(), cause: cause}
}

// Failed says that the work was tried and did not succeed.
func Failed(format string, args ...any) *Error { return New(CodeFailed, format, args...) }

// NotFound says that a name refers to nothing.
func NotFound(format string, args ...any) *Error { return New(CodeNotFound, format, args...) }

// Usage says that the command line cannot be right.
func Usage(format string, args ...any) *Error { return New(CodeUsage, format, args...) }

// Precondition says that something else must happen first.
func Precondition(format string, args ...any) *Error { return New(CodePrecondition, format, args...) }

// Conflict says that someone else's work stands in the way.
func Conflict(format string, args ...any) *Error { return New(CodeConflict, format, args...) }

// Hintf gives the next step in words.
func (e *Error) Hintf(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Try gives the next step as a bashy command line, without the word bashy.
func (e *Error) Try(format string, args ...any) *Error {
	return e.Hintf(`try "bashy %s"`, fmt.Sprintf(format, args...))
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + "; " + e.Hint
}

func (e *Error) Unwrap() error { return e.cause }

// From gives any error the form that users see, keeping what was wrapped around it.
func From(err error) *Error {
	known, ok := errors.AsType[*Error](err)
	if !ok {
		return &Error{Code: CodeFailed, Message: err.Error(), cause: err}
	}
	message := err.Error()
	if n := len(message) - len(known.Error()); n >= 0 && message[n:] == known.Error() {
		return &Error{Code: known.Code, Message: message[:n] + known.Message, Hint: known.Hint, cause: err}
	}
	return &Error{Code: known.Code, Message: message, cause: err}
}

// Is says whether err has the given code.
func Is(err error, code Code) bool { return err != nil && From(err).Code == code }
