package store

import (
	"crypto/sha256"
	"fmt"
	"time"
)

// Receipt is what [Editor.PutReceipt] keeps.
type Receipt struct {
	// Day is the [ReceiptDay] on which it was stored, and Key is an [Info.ReceiptKey].
	Day        int
	Key, Value []byte
}

// ReceiptDay returns the number of today, in UTC.
func ReceiptDay() int { return int(time.Now().Unix() / (24 * 60 * 60)) }

// OldestReceiptDay returns the first day whose receipts still count. One lasts for the rest of its day and the next.
func OldestReceiptDay() int { return ReceiptDay() - 1 }

// ReceiptKey is a hash of a sender's key, and of the dataset. No two datasets are created at the same instant.
func (i *Info) ReceiptKey(key string) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", i.Created.UnixNano(), key))
	return sum[:]
}
