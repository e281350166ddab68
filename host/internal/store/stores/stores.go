// Package stores opens a store of either kind by its location, which is a folder or the URL of a database.
package stores

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/bolt"
	"cogdiag/host/internal/store/postgres"
)

// Variable is the environment variable that may hold a location.
const Variable = "COGDIAG_STORE"

// meantForADatabase matches what must not become the name of a folder, nor be quoted, as it may have a password.
var meantForADatabase = regexp.MustCompile(`(?i)://|^\W*postgres(ql)?:|\b(password|host|dbname)\s*=|^[^/]*:.*@`)

var errNoLocation = errors.New("the store is neither a folder nor a URL that can be read; " +
	"write a database as postgres://USER:PASSWORD@HOST:PORT/DATABASE")

// IsFolder reports whether a location is that of a store in a folder.
func IsFolder(location string) bool { return !meantForADatabase.MatchString(location) }

// passwords matches what comes before a password in a URL or an option, and the password.
var passwords = regexp.MustCompile(`(?i)(postgres(?:ql)?:/+[^:/\s]*:)\S*(@)|(password=)[^&\s]+`)

// HidePasswords is for text that may quote a URL which was typed in the wrong place.
func HidePasswords(text string) string {
	return passwords.ReplaceAllString(text, "${1}${3}PASSWORD${2}")
}

// IsSecret reports whether a variable of the environment may hold a database's password.
func IsSecret(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	// All of PostgreSQL's own start with PG. The URL may also be in one that was used to set --store.
	return name == Variable || strings.HasPrefix(name, "PG") || strings.HasPrefix(name, "POSTGRES") ||
		postgres.IsURL(value)
}

// Open opens a store, and makes it if need be.
func Open(ctx context.Context, location string) (store.Store, error) {
	switch {
	case IsFolder(location):
		return asStore(bolt.Open(location))
	case postgres.IsURL(location):
		return asStore(postgres.Open(ctx, location))
	default:
		return nil, errNoLocation
	}
}

// OpenToBackUp opens a store that exists, and never migrates it: an earlier release may still need it.
func OpenToBackUp(ctx context.Context, location string) (store.BackupSource, error) {
	switch {
	case IsFolder(location):
		return bolt.OpenToBackUp(location)
	case postgres.IsURL(location):
		return postgres.OpenToBackUp(ctx, location)
	default:
		return nil, errNoLocation
	}
}

// Describe says where a store is, for a log. It gives no password.
func Describe(location string) string {
	if !IsFolder(location) {
		return postgres.Describe(location)
	}
	if absolute, err := filepath.Abs(location); err == nil {
		return absolute
	}
	return location
}

// asStore keeps a nil pointer out of the interface.
func asStore(opened store.Store, err error) (store.Store, error) {
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// Exists reports whether there is a store at a location. It makes none.
func Exists(ctx context.Context, location string) (bool, error) {
	switch {
	case IsFolder(location):
		return bolt.Exists(location), nil
	case postgres.IsURL(location):
		return postgres.Exists(ctx, location)
	default:
		return false, errNoLocation
	}
}

// Restore makes a store from the backup of one of either kind. It never replaces a store.
func Restore(ctx context.Context, location string, backup io.Reader) error {
	switch {
	case IsFolder(location):
		return bolt.Restore(location, backup)
	case postgres.IsURL(location):
		return postgres.Restore(ctx, location, backup)
	default:
		return errNoLocation
	}
}
