package bolt

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// formatOne is a store that release 0.1.0 wrote. The command's own tests compare all of it with what that release said.
const formatOne = "../../../cmd/cogdiag/testdata/formats/0.1.0-times/cogdiag.db.gz"

// victimVariable names the file that a copy of this test is killed while migrating.
const victimVariable = "COGDIAG_TEST_VICTIM"

func TestAMigrationSurvivesAKillHalfway(t *testing.T) {
	if path := os.Getenv(victimVariable); path != "" {
		_ = must(openFile(path)).Update(func(tx *bbolt.Tx) error {
			must(0, migrate(tx))
			must(0, must(os.FindProcess(os.Getpid())).Kill())
			select {}
		})
	}
	dir := t.TempDir()
	path := filepath.Join(dir, fileName)
	released := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(formatOne)))))))
	must(0, os.WriteFile(path, released, 0o600))

	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	victim.Env = append(os.Environ(), victimVariable+"="+path)
	wantError(t, victim.Run(), "killed")
	if !bytes.Equal(must(os.ReadFile(path)), released) {
		t.Error("the kill left a file that the earlier release did not write")
	}

	s := open(t, dir)
	var got string
	must(0, s.Read(t.Context(), "school", func(r store.Reader) error {
		return r.Histories([]string{"twice"}, func(_ int, history []dataset.Response) error {
			for _, response := range history {
				got += fmt.Sprint(response.Exercise, "=", response.Score, ",", response.HasTimeOfDay(), " ")
			}
			return nil
		})
	}))
	// Each pair of attempts is still a pair, and the last three were in the journal.
	want := "e1=0,true e1=1,true e2=0,false e2=1,false e3=1,false e3=0,false e4=0,true e4=1,true e5=0.5,false "
	if got != want || must(s.DeletedAt(t.Context(), "gone")).IsZero() {
		t.Errorf("the migrated store has\n%s\nwant\n%s\nor it has forgotten a deleted dataset", got, want)
	}
}

func TestAStoreOfFormatTwoGainsTheBucketsThatItLacks(t *testing.T) {
	dir := t.TempDir()
	db := must(openFile(filepath.Join(dir, fileName)))
	must(0, db.Update(func(tx *bbolt.Tx) error {
		must(0, migrate(tx))
		must(0, tx.DeleteBucket(itemsBucket))
		return tx.Bucket(metaBucket).Put(formatKey, []byte("2"))
	}))
	must(0, db.Close())

	must(0, open(t, dir).db.View(func(tx *bbolt.Tx) error {
		if tx.Bucket(itemsBucket) == nil || must(formatOf(tx)) != formatVersion {
			t.Error("the store was opened as it was")
		}
		return nil
	}))
}

func TestABackupLeavesAnOlderStoreInItsFormatAndHasThatFormat(t *testing.T) {
	original, restored := t.TempDir(), t.TempDir()
	must(0, Restore(original, bytes.NewReader(must(os.ReadFile(formatOne)))))

	var backup bytes.Buffer
	source := must(OpenToBackUp(original))
	must(0, store.BackUp(t.Context(), source, "operator", &backup))
	must(0, source.Close())
	must(0, Restore(restored, &backup))

	for _, dir := range []string{original, restored} {
		db := must(openFile(filepath.Join(dir, fileName)))
		format := must(formatOfFile(db))
		must(0, db.Close())
		latest := must(open(t, dir).EventsBefore(t.Context(), math.MaxInt32, 1))
		if format != 1 || latest[0].Action != "back-up" {
			t.Errorf("the store has format %d, and its trail ends with %v", format, latest)
		}
	}
}
