package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"cogdiag/host/internal/store"
)

// PostgreSQL's codes for the errors that are told apart here.
const (
	codeWrongPassword = "28P01"
	codeNotAdmitted   = "28000"
	codeNoDatabase    = "3D000"
	codeNoRight       = "42501"
	codeNoTable       = "42P01"
	codeTableExists   = "42P07"
	codeReadOnly      = "25006"
	codeDiskFull      = "53100"
	codeTooManyUsers  = "53300"
	codeLockTimeout   = "55P03"
	codeStartingUp    = "57P03"
)

// codeOf returns PostgreSQL's code for an error, or "" if the error is not from it.
func codeOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// wordsOf returns an error's cause in one line.
func wordsOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Message
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		err = failure.Err
	}
	if failure, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		err = failure.Unwrap()
	}
	first, _, _ := strings.Cut(err.Error(), "\n")
	return first
}

// explainRefusal says in one line why a host gave no connection, and what to do.
func explainRefusal(host *pgx.ConnConfig, err error) string {
	cause, remedy := wordsOf(err), "check the host, the port and the options in the URL, and that PostgreSQL is running"
	switch code := codeOf(err); {
	case code == codeWrongPassword && host.Password == "":
		remedy = "give the password in the URL, in PGPASSWORD or in ~/.pgpass"
	case code == codeWrongPassword:
		remedy = "correct the user or the password"
	case code == codeNotAdmitted:
		remedy = "correct the user in the URL, or admit them in pg_hba.conf"
	case code == codeNoDatabase:
		remedy = "correct the name in the URL, or run CREATE DATABASE with this user as its OWNER"
	case code == codeNoRight:
		remedy = fmt.Sprintf("run GRANT CONNECT ON DATABASE %s TO %s", quoted(host.Database), quoted(host.User))
	case code == codeTooManyUsers:
		remedy = "raise max_connections, or lower pool_max_conns in the URL"
	case code == codeStartingUp:
		remedy = "try again when it is running"
	case errors.Is(err, pgconn.ErrReadOnlyConnection):
		cause, remedy = "it takes no writes", "name the primary in the URL, alone or with its standbys"
	case errors.Is(err, context.DeadlineExceeded):
		cause = fmt.Sprint("it did not answer in ", host.ConnectTimeout)
	}
	return fmt.Sprintf("the database at %s cannot be used: %s; %s", addressOf(host), cause, remedy)
}

func quoted(name string) string { return pgx.Identifier{name}.Sanitize() }

func unavailable(cause error) error { return fmt.Errorf("%w: %w", store.ErrUnavailable, cause) }

// explainFailure gives the failure of a statement the kind that callers know it by.
func explainFailure(conn *pgx.Conn, err error) error {
	switch code := codeOf(err); {
	case conn.IsClosed(), code == codeReadOnly:
		return unavailable(err)
	case code == codeDiskFull:
		return fmt.Errorf("%w: %w", err, syscall.ENOSPC)
	case code == codeNoRight:
		return fmt.Errorf("%w; make %s the owner of the store's schema and of all that is in it",
			err, quoted(conn.Config().User))
	default:
		return err
	}
}
