package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

const openCodeDatabase = "opencode.db"

// openCodeTables have the sessions. The others are not copied, as one has the login.
var openCodeTables = []string{"session", "message", "part"}

// multiplyOpenCode makes a database of copies of another's sessions, with at least so many bytes.
func multiplyOpenCode(original, dir string, bytes int64) (err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, openCodeDatabase)
	conn, err := sqlite3.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	// As immutable, it is read with no file made beside it.
	address := url.URL{Scheme: "file", Path: original, RawQuery: "immutable=1"}
	err = conn.Exec(`PRAGMA foreign_keys = off; PRAGMA synchronous = off; ATTACH ` + sqlite3.Quote(address.String()) + ` AS original`)
	if err != nil {
		return err
	}
	insertions, err := makeTables(conn)
	for e := edition(1); err == nil; e++ {
		if info, err := os.Stat(path); err != nil || e > 1 && info.Size() >= bytes {
			return err
		}
		err = conn.Exec(strings.ReplaceAll(insertions, "$EDITION", fmt.Sprintf("%04d", e)))
	}
	return err
}

// makeTables copies the tables and their indexes, empty. It returns the statements that add an $EDITION of the rows.
func makeTables(conn *sqlite3.Conn) (insertions string, err error) {
	// Ids start with ses_, msg_ or prt_, in columns of their own and inside JSON.
	const renamed = `iif(typeof("%w") = 'text', replace(replace(replace("%w", ` +
		`'ses_', 'ses_$EDITION'), 'msg_', 'msg_$EDITION'), 'prt_', 'prt_$EDITION'), "%w")`
	for _, table := range openCodeTables {
		schema, err := queryText(conn, `SELECT group_concat(sql, ';') FROM original.sqlite_schema WHERE tbl_name = `+sqlite3.Quote(table))
		if err != nil {
			return "", err
		}
		columns, err := queryText(conn, fmt.Sprintf(`SELECT group_concat(format(%s, name, name, name)) FROM pragma_table_info(%s, 'original')`,
			sqlite3.Quote(renamed), sqlite3.Quote(table)))
		if err := errors.Join(err, conn.Exec(schema)); err != nil {
			return "", err
		}
		insertions += fmt.Sprintf("INSERT INTO main.%s SELECT %s FROM original.%[1]s;", table, columns)
	}
	return insertions, nil
}

// queryText returns the first column of a query's first row.
func queryText(conn *sqlite3.Conn, query string) (string, error) {
	statement, _, err := conn.Prepare(query)
	if err != nil {
		return "", err
	}
	statement.Step()
	text := statement.ColumnText(0)
	return text, errors.Join(statement.Err(), statement.Close())
}
