package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"cogdiag/host/internal/peers"
)

// Peers returns the servers that share the database.
func (s *Store) Peers() *peers.Group { return s.peers }

// sharing implements [peers.Database].
type sharing struct{ *Store }

// Stamps takes one statement, and so sees one moment. A row's xmin changes whenever the row does.
// Every stamp starts with the era, since the same xmin or revision may mean something else in the next.
func (s sharing) Stamps(ctx context.Context) (map[peers.Topic]map[string]string, error) {
	// Keys has a stamp even before a key has been stored.
	stamps := map[peers.Topic]map[string]string{peers.Eras: {"": ""}, peers.Keys: {"": ""}}
	err := s.use(ctx, func(db *session) error {
		query := db.queue(`
			SELECT topic, name, stamp::text FROM signals
			UNION ALL SELECT $1, name, xmin::text FROM models
			UNION ALL SELECT topic, name, stamp FROM datasets, LATERAL (VALUES
				($2::bytea, id::text),
				($3, header->>'bank_revision'),
				($4, header->>'content_revision'),
				($5, nullif(header->>'erasure_revision', '0'))
			) AS stamps (topic, stamp) WHERE stamp IS NOT NULL`,
			string(peers.Models),
			string(peers.Datasets), string(peers.Banks), string(peers.Edits), string(peers.Erasures))
		forEachRow(query, func(row pgx.Rows) error {
			values := row.RawValues()
			topic := peers.Topic(values[0])
			if stamps[topic] == nil {
				stamps[topic] = map[string]string{}
			}
			stamps[topic][string(values[1])] = string(values[2])
			return nil
		})
		era, err := db.sendInEra()
		if err != nil {
			return err
		}
		for _, ofTopic := range stamps {
			for name, stamp := range ofTopic {
				ofTopic[name] = era.id + stamp
			}
		}
		return nil
	})
	return stamps, err
}

func (s sharing) Signal(ctx context.Context, topic peers.Topic, name string) error {
	return s.write(ctx, func(tx *session) error {
		return tx.exec(`
			INSERT INTO signals (topic, name) VALUES ($1, $2)
			ON CONFLICT (topic, name) DO UPDATE SET stamp = excluded.stamp`, string(topic), name)
	})
}

// Listen hears the triggers, whose channel is named like the store's schema.
func (s sharing) Listen(ctx context.Context, heard func()) error {
	l := s.link.Load()
	ctx, cancel := l.within(ctx)
	defer cancel(nil)
	conn, err := connect(ctx, l.host)
	if err != nil {
		return err
	}
	defer hangUp(conn)
	_, err = conn.Exec(ctx, `DO $$ BEGIN EXECUTE format('LISTEN %I', current_schema()); END $$`)
	for err == nil {
		heard() // The first time, this is for what has changed while nobody listened.
		_, err = conn.WaitForNotification(ctx)
	}
	return err
}

func (s sharing) PutNote(ctx context.Context, name string, note []byte) error {
	return s.use(ctx, func(db *session) error {
		if note == nil {
			return db.exec(`DELETE FROM notes WHERE name = $1`, name)
		}
		return db.exec(`INSERT INTO notes VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2`, name, note)
	})
}

func (s sharing) Note(ctx context.Context, name string) (note []byte, err error) {
	err = s.use(ctx, func(db *session) error {
		note, err = one[[]byte](db, `SELECT value FROM notes WHERE name = $1`, name)
		return err
	})
	return note, err
}
